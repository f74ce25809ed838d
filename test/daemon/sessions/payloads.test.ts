import { expect, test } from "vitest";
import { maskPayload } from "../../../daemon/sessions/payloads.ts";

const masked = async (payload: unknown) => JSON.parse(await maskPayload(payload));
const FILLER = "A1b2".repeat(6);

test.each(["sk-", "sk-ant-api03-", "ghp_", "github_pat_", "xoxb-", "AIza", "hf_"])(
  "masks a %s key in text",
  async (start) => {
    expect(await masked({ text: `KEY=${start}${FILLER} next` })).toEqual({ text: "KEY=[redacted] next" });
  },
);

test("masks bearer tokens and the body of a private key", async () => {
  const key = (body: string) => `-----BEGIN RSA PRIVATE KEY-----${body}-----END RSA PRIVATE KEY-----`;
  expect(await masked([`Bearer ${FILLER}`, key(`\n${FILLER}\n`)])).toEqual(["Bearer [redacted]", key("[redacted]")]);
});

test("masks all text under a credential's name", async () => {
  expect(await masked({ apiKey: "short", headers: { Authorization: ["a"] }, access_token: "b" })).toEqual({
    apiKey: "[redacted]",
    headers: { Authorization: ["[redacted]"] },
    access_token: "[redacted]",
  });
});

test("keeps limits, counters, tool schemas and words that only look like keys", async () => {
  const payload = {
    max_tokens: 4096,
    thinking: { budget_tokens: 1024 },
    tools: [{ parameters: { type: "object", properties: { password: { description: "What to type" } } } }],
    text: "See task-list-for-the-coming-release and sk-learn-compatible-estimators.",
  };
  expect(await masked(payload)).toEqual(payload);
});

test("masks inside tool arguments that are a JSON string, and leaves clean ones byte for byte", async () => {
  const call = (text: string) => ({ function: { name: "login", arguments: text } });
  const secret = JSON.stringify({ password: "hunter2", note: `one\nsk-${FILLER}` });
  expect(await masked([call(secret), call('{ "path":  "a" }')])).toEqual([
    call(JSON.stringify({ password: "[redacted]", note: "one\n[redacted]" })),
    call('{ "path":  "a" }'),
  ]);
});
