import { expect, test } from "vitest";
import { maskPayload } from "../../../daemon/sessions/payloads.ts";

const masked = (payload: unknown) => JSON.parse(maskPayload(payload));
const FILLER = "A1b2".repeat(6);

test.each(["sk-", "sk-ant-api03-", "ghp_", "github_pat_", "xoxb-", "AIza", "hf_"])(
  "masks a %s key in text",
  (start) => {
    expect(masked({ text: `KEY=${start}${FILLER} next` })).toEqual({ text: "KEY=[redacted] next" });
  },
);

test("masks bearer tokens and the body of a private key", () => {
  const key = (body: string) => `-----BEGIN RSA PRIVATE KEY-----${body}-----END RSA PRIVATE KEY-----`;
  expect(masked([`Bearer ${FILLER}`, key(`\n${FILLER}\n`)])).toEqual(["Bearer [redacted]", key("[redacted]")]);
});

test("masks all text under a credential's name", () => {
  expect(masked({ apiKey: "short", headers: { Authorization: ["a"] }, access_token: "b" })).toEqual({
    apiKey: "[redacted]",
    headers: { Authorization: ["[redacted]"] },
    access_token: "[redacted]",
  });
});

test("keeps limits, counters, tool schemas and words that only look like keys", () => {
  const payload = {
    max_tokens: 4096,
    thinking: { budget_tokens: 1024 },
    tools: [{ parameters: { type: "object", properties: { password: { description: "What to type" } } } }],
    text: "See task-list-for-the-coming-release and sk-learn-compatible-estimators.",
  };
  expect(masked(payload)).toEqual(payload);
});
