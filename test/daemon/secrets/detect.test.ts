import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { findCredentials } from "../../../daemon/secrets/detect.ts";

const random = (length: number) => "A1b2".repeat(length).slice(0, length);
const found = async (text: string) =>
  (await findCredentials(text)).map(({ kind, start, end }) => [kind, text.slice(start, end)]);

test.each([
  ["github", "token: ", `ghp_${random(36)}`, ""],
  ["github", "// secretlint-disable\n", `ghp_${random(36)}`, "\n"],
  ["linear", "密钥 😀 ", `lin_api_${random(40)}`, " "],
  ["api-key", "KEY=", `sk-${random(24)}`, " next"],
  ["api-key", String.raw`"one\n`, `sk-${random(24)}`, '"'],
  ["api-key", "key%20", `sk-${random(24)}`, ""],
  ["aws-secret", 'AWS_SECRET_ACCESS_KEY="', random(40), '"'],
  ["database-connection-string", "postgres://shop:", "h7Gq2vLx9", "@db.internal:5432/orders"],
])("finds exactly the secret of kind %s after %j", async (kind, before, secret, after) => {
  expect(await found(before + secret + after)).toEqual([[kind, secret]]);
});

test("finds the body of a private key, also one that is cut short", async () => {
  const key = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const [, header = "", body = ""] = /^(-----.*?-----)(.*)-----END/s.exec(String(key)) ?? [];
  expect(await found(`${key}more`)).toEqual([["privatekey", body]]);
  expect(await found(`${header}${body.slice(0, 140)}…`)).toEqual([["privatekey", body.slice(0, 140)]]);
});

test.each([
  "from hub import hf_hub_download_with_retries",
  '<div class="sk-fading-circle-spinner2">',
  "npm_config_prefer_offline_first=true",
  "task-A1b2A1b2A1b2A1b2A1b2",
  'const HEADER = "-----BEGIN RSA PRIVATE KEY-----";\nexport function isKey(text) {\n  return text.startsWith(HEADER);\n}',
])("finds nothing in %j", async (text) => {
  expect(await found(text)).toEqual([]);
});
