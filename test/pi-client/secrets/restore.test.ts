import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SecretKey } from "../../../daemon/secrets/key.ts";
import { Masker } from "../../../daemon/secrets/masker.ts";
import { secretValue } from "../../../e2e/support/secrets.ts";
import { restoreCall } from "../../../pi-client/secrets/restore.ts";
import { SEEDED } from "../../support/properties.ts";

function hiding(text: string, restoreIn?: string[]) {
  const secrets = [{ name: "A_KEY", source: "env", text }];
  const masker = Masker.of(new SecretKey("one"), { settings: { restoreIn }, secrets, remembered: [] });
  const hidden = masker.mask(text).text;
  const call = (tool: string, input: Record<string, unknown>, target?: string): any =>
    restoreCall(masker, tool, input, target);
  return { hidden, call, bash: (command: string) => call("bash", { command: command.replaceAll("§", hidden) }) };
}

test("bash gets any value as text, bare or in either kind of quotes", () => {
  const property = fc.property(secretValue, (value) => {
    const { command } = hiding(value).bash(`printf '%s|' § "a §" 'b §' && printf %s §`).input;
    expect(execFileSync("bash", ["-c", command], { encoding: "utf8" })).toBe(`${value}|a ${value}|b ${value}|${value}`);
  });
  fc.assert(property, { ...SEEDED, numRuns: 40 });
});

test.for([
  "sh -c 'echo §'",
  "echo '§' | sh",
  "eval echo §",
  "echo $(echo §)",
  'echo "`echo §`"',
  "cat <<END\nKEY=§\nEND",
  "echo $'§'",
  "echo a # §",
  "printf §",
  "ssh host echo §",
  "sh -c 'A=§ true'",
])("a value with shell syntax in it is not put into %j", (command) => {
  expect(hiding("two words; $(x)").bash(command).refusal).toContain(
    "Use a file tool, or let the command read the variable",
  );
});

test("a plain value goes wherever it is an argument", () => {
  const { bash } = hiding("amber/0042");
  expect(bash("sh -c 'deploy --key=§' $(date)").input.command).toBe("sh -c 'deploy --key=amber/0042' $(date)");
  for (const command of ["§ now", "true && '§'", "echo $USER§", "echo \\§", "sed s/old/§/ file"])
    expect(bash(command), command).toHaveProperty("refusal");
  expect(hiding("a b'c d e").bash("A_KEY=§ npm test").input.command).toBe(String.raw`A_KEY='a b'\''c d e' npm test`);
});

test("grep searches for the value itself", () => {
  const { hidden, call } = hiding("amber+0042");
  expect(call("grep", { pattern: `^${hidden}` }).input.pattern).toBe("^amber\\+0042");
  expect(call("grep", { pattern: hidden, literal: true }).input.pattern).toBe("amber+0042");
});

test("another tool gets a value only if restoreIn names it", () => {
  const { hidden, call } = hiding("amber-0042", ["db_*"]);
  expect(call("db_query", { login: [{ key: hidden }] })).toEqual({ input: { login: [{ key: "amber-0042" }] } });
  expect(call("web_fetch", { url: hidden }).refusal).toContain("secrets.restoreIn");
  expect(call("codemode", { code: hidden })).toEqual({ input: { code: hidden } });
});

test("a damaged placeholder is refused, unless it is the file's own text", () => {
  const { hidden, call } = hiding("amber-0042");
  const damaged = [hidden.slice(0, -1), hidden.slice(1), hidden.slice(0, 16), hidden.toUpperCase(), "[secret:A_KEY]"];
  for (const content of [...damaged, hidden.replace("A_KEY", "B_KEY"), "[secret:NEW:0123456789ab]"]) {
    expect(call("write", { content }).refusal, content).toContain("damaged");
    expect(call("write", { content }, `Such as ${content}.`)).toEqual({ input: { content } });
  }
});
