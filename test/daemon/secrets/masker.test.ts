import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Masker } from "../../../daemon/secrets/masker.ts";
import { SecretKey } from "../../../daemon/secrets/key.ts";
import { secretsIn } from "../../../daemon/secrets/values.ts";
import { secretValue, TOKEN, writtenForms } from "../../../e2e/support/secrets.ts";
import { restoreCall } from "../../../pi-client/secrets/restore.ts";
import type { SecretSettings } from "../../../shared/secrets-schema.ts";
import { SEEDED } from "../../support/properties.ts";

const KEY = new SecretKey("one");

function maskerOf(variables: Record<string, string>, settings: SecretSettings = {}, key = KEY) {
  const secrets = Object.entries(variables).flatMap(([name, value]) => secretsIn(name, value, "env"));
  return Masker.of(key, { settings, secrets, remembered: [] });
}

async function masked(masker: Masker, text: string) {
  await masker.search([text]);
  return masker.mask(text).text;
}

const named = async (masker: Masker, text: string) =>
  (await masked(masker, text)).replace(/\[secret:([\w.-]+):\w+\]/g, "<$1>");

const filler = fc.string({
  unit: fc.constantFrom("\n", " ", "=", '"', "\\", "$&", "[", "]", ":", "@", "a", "😀", ` ${TOKEN} `),
});
const cases = fc.array(secretValue, { minLength: 1, maxLength: 4 }).chain((values) =>
  fc.record({
    values: fc.constant(values),
    text: fc.array(fc.oneof(filler, fc.constantFrom(...values.flatMap(writtenForms)))).map((parts) => parts.join("")),
  }),
);
const variablesOf = (values: string[]) => Object.fromEntries(values.map((value, index) => [`KEY_${index}`, value]));

test("a masked text holds no value, stays as it is when masked again, and is restored byte for byte", async () => {
  const property = fc.asyncProperty(cases, async ({ values, text }) => {
    const masker = maskerOf(variablesOf(values));
    const content = await masked(masker, text);
    for (const form of values.flatMap(writtenForms)) expect(content).not.toContain(form);
    expect(await masked(masker, content)).toBe(content);
    expect(restoreCall(masker, "write", { content })).toEqual({ input: { content: text } });
  });
  await fc.assert(property, SEEDED);
});

test("fingerprints and the key alone mask a text as the values did", async () => {
  const property = fc.asyncProperty(cases, async ({ values, text }) => {
    const first = maskerOf(variablesOf(values));
    const expected = await masked(first, text);
    const remembered = first.mask(text).hits.map(({ secret }) => secret);
    expect(JSON.stringify(remembered)).not.toContain("Qx");
    expect(await masked(new Masker(KEY, { detect: false }, remembered), text)).toBe(expected);
  });
  await fc.assert(property, SEEDED);
});

test("a placeholder depends on the user's key", async () => {
  const under = (key: string) => masked(maskerOf({ A_KEY: "amber-0042" }, {}, new SecretKey(key)), "amber-0042");
  expect(await under("one")).toBe(await under("one"));
  expect(await under("one")).not.toBe(await under("two"));
});

test.for([
  ["STRIPE_SECRET_KEY", true],
  ["apiKey", true],
  ["PGPASSWORD", true],
  ["SMTP_PASS", true],
  ["MYSQL_PWD", true],
  ["npm_config__auth", true],
  ["NODE_ENV", false],
  ["PWD", false],
  ["SSH_AUTH_SOCK", false],
  ["GIT_AUTHOR_NAME", false],
  ["KEYBOARD_LAYOUT", false],
  ["TOKEN_URL", false],
  ["SSH_KEY_PATH", false],
] as const)("%s is telling: %s", ([name, isTelling]) => {
  expect(secretsIn(name, "amber-0042", "env")).toHaveLength(Number(isTelling));
});

test("a URL loses only its secrets, and an ordinary word stays readable outside of it", async () => {
  const urls = { DB: "postgres://postgres:postgres@db/app", MQ: "amqp://u:s%40lt-Marsh@mq/?token=amber-0042&v=1" };
  expect(
    await named(maskerOf({ ...urls, SHORT_KEY: "1234567" }), `${urls.DB} ${urls.MQ} s@lt-Marsh postgres 1234567`),
  ).toBe("postgres://postgres:<DB>@db/app amqp://u:<MQ>@mq/?token=<MQ>&v=1 <MQ> postgres 1234567");
});

test("single lines of a long value are masked", async () => {
  const masker = maskerOf({ SIGNING_KEY: "first-line-of-the-key\nsecond-line-of-the-key" });
  expect(await named(masker, "4:second-line-of-the-key")).toBe("4:<SIGNING_KEY.line>");
});

test("ordinary code stays, and a pasted token does not", async () => {
  const code = '.sk-fading-circle {} const head = "-----BEGIN RSA PRIVATE KEY-----"; map: { [secret:string]: 1 }';
  const masker = maskerOf({});
  expect(await named(masker, `${code} ${TOKEN}`)).toBe(`${code} <github>`);
  expect(restoreCall(masker, "write", { content: code })).toEqual({ input: { content: code } });
  expect(await named(maskerOf({}, { detect: false }), TOKEN)).toBe(TOKEN);
});

test("patterns add secrets, and allow exempts names, kinds and values", async () => {
  const patterns = ["PIN (?<pin>\\d{4})", "ACME-\\d+"];
  expect(await named(maskerOf({}, { patterns }), "4711, PIN 4711, ACME-12")).toBe("<pin>, PIN <pin>, <pattern>");
  const variables = { PUBLIC_TOKEN: TOKEN, A_KEY: "amber-0042", B_KEY: "birch-0043" };
  const text = Object.values(variables).join(" ");
  expect(await named(maskerOf(variables, { allow: ["PUBLIC_*", "amber-0042"] }), text)).toBe(
    `${TOKEN} amber-0042 <B_KEY>`,
  );
  expect(await named(maskerOf({}, { allow: ["github"] }), TOKEN)).toBe(TOKEN);
});

test("a pattern that never ends is stopped", async () => {
  await expect(masked(maskerOf({}, { patterns: ["(a+)+$"] }), `${"a".repeat(60)}!`)).rejects.toThrow("time limit");
});

test("a stock password is masked as a value, and stays a word in code", async () => {
  const code = 'import pg from "postgres"; <input type="password"> user.password_hash';
  const masker = maskerOf({ POSTGRES_PASSWORD: "postgres", DB_PASSWORD: "password" });
  expect(await named(masker, `${code}\nPOSTGRES_PASSWORD=postgres\nDB_PASSWORD: "password"`)).toBe(
    `${code}\nPOSTGRES_PASSWORD=<POSTGRES_PASSWORD>\nDB_PASSWORD: "<DB_PASSWORD>"`,
  );
});

test("the start and the end of a value that was cut or changed are masked, and restored", async () => {
  const masker = maskerOf({ A_KEY: "Tr0ub4dor--horse-Battery9", B_KEY: "my-database-password" });
  const text = "Tr0ub4dor—horse-Battery9, xTr0ub4dor--hor... my-database";
  expect(await named(masker, text)).toBe("<A_KEY.part>—<A_KEY.part>, x<A_KEY.part>... my-database");
  expect(restoreCall(masker, "write", { content: await masked(masker, text) })).toEqual({ input: { content: text } });
});
