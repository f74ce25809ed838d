import { expect, test } from "vitest";
import { checkPatterns } from "../../../../daemon/compiler/lint/policy.ts";
import { sampleFacts } from "../../../../daemon/compiler/samples.ts";
import { block, brief, history, load, rule, slot, validate } from "../../../support/stacks.ts";

const FINALIZE = { stage: "compiled", effect: "finalize" };
const TWO_HISTORIES = [history(), { ...history(), id: "again" }];

test.each([
  [{ id: "none" }, "error reserved-id id"],
  [{ id: "off" }, "error reserved-id id"],
  [{ id: "../../x" }, "error invalid-id id"],
  [{ id: "a/b" }, "error invalid-id id"],
  [{ id: "我的 stack" }, "warning invalid-id id"],
  [{ id: "我的 stack", schemaVersion: 2 }, "error invalid-id id"],
  [{ parameters: {} }, "warning wrong-schema-field parameters"],
  [{ variables: {}, schemaVersion: 2 }, "warning wrong-schema-field variables"],
  [{ capabilities: {} }, "warning no-effect capabilities"],
  [{ tools: { allow: ["a"], deny: ["b"] } }, "error mixed-policy tools"],
  [{ skills: { allow: ["*"], deny: ["b"] } }, "error mixed-policy skills"],
  [{ tools: { deny: ["bash"], initial: ["bash"] } }, "warning initial-tool tools.initial[0]"],
  [{ tools: { deny: ["Bash"] } }, "warning pattern-slip tools.deny[0]"],
  [{ tools: { deny: ["read", "Wri*"] } }, "warning pattern-slip tools.deny[1]"],
  [{ tools: { deny: ["bash(git push*)"] } }, "warning pattern-slip tools.deny[0]"],
  [{ tools: { deny: ["bash, edit"] } }, "warning pattern-slip tools.deny[0]"],
  [{ tools: { deny: ["bash edit"] } }, "warning pattern-slip tools.deny[0]"],
  [{ tools: { deny: ["bash\n"] } }, "warning pattern-slip tools.deny[0]"],
  [{ tools: { allow: ["^read$"] } }, "warning pattern-slip tools.allow[0]"],
  [{ tools: { initial: ["Read"] } }, "warning pattern-slip tools.initial[0]"],
  [{ skills: { deny: ["deploy,release"] } }, "warning pattern-slip skills.deny[0]"],
  [{ schemaVersion: null }, "warning schema-version schemaVersion"],
  [{ items: [{ ...history(), enabled: false }] }, "warning history-still-sent items[0].enabled"],
  [{ tools: { initial: ["r*"] } }, "warning initial-tool tools.initial[0]"],
  [{ skills: { deny: ["a"] }, mode: "append" }, "warning skills-in-base-prompt skills"],
  [{ skills: { allow: ["a"] }, mode: "prepend" }, "warning skills-in-base-prompt skills"],
  [{ regex: { rules: [rule("a", ""), rule("a", "")] } }, "error duplicate-id regex.rules[1].id"],
])("the stack %j gives %s", (stack, expected) => {
  expect(brief(validate(stack))).toEqual([expected]);
});

test.each([
  [[block("a", ""), block("a", "")], "error duplicate-id items[1].id"],
  [[{ kind: "block", id: "a", role: "user" }], "error missing-field items[0]"],
  [[{ kind: "slot", id: "a", role: "user" }], "error missing-field items[0]"],
  [[{ kind: "block", id: "a", content: "" }], "warning missing-role items[0]"],
  [TWO_HISTORIES, "warning duplicate-history items[1]"],
  [[slot("chat-history")], "warning history-role items[0].role"],
  [[block("a", "", "user"), block("b", "")], "warning late-system-item items[1].role"],
  [[history(), block("b", "")], "warning late-system-item items[1].role"],
  [[{ ...block("a", ""), depth: 1 }], "warning depth-unused items[0].depth"],
  [[slot("tickets")], "warning unknown-slot items[0].slot"],
  [[slot("pi-section", { name: "project-context" })], "warning unknown-section items[0].options.name"],
  [[slot("tools", { format: "json" })], "warning invalid-option items[0].options.format"],
  [[slot("date", { includeTime: 0 })], "error invalid-option items[0].options.includeTime"],
  [[history({ maxMessage: 3 })], "warning unknown-key items[0].options.maxMessage"],
  [[history({ maxMessages: 0 })], "error invalid-option items[0].options.maxMessages"],
  [[history({ maxChars: 1.5 })], "error invalid-option items[0].options.maxChars"],
  [[history({ toolMode: "Drop" })], "error invalid-option items[0].options.toolMode"],
  [[history({ roles: "user" })], "error invalid-option items[0].options.roles"],
  [[history({ roles: ["tool"] })], "warning invalid-option items[0].options.roles"],
  [[block("a", "{{ runtime.time }}")], "advice breaks-cache items[0].content"],
  [[block("a", "{{lastUserMessage}}", "user"), history()], "advice breaks-cache items[0].content"],
  [[slot("date-cwd", { includeTime: true })], "advice breaks-cache items[0].options"],
])("the items %j give %s", (items, expected) => {
  const found = validate({ schemaVersion: 2, items }).filter(({ code }) => expected.includes(code));
  expect(brief(found)).toEqual([expected]);
});

test.each([
  [{ pattern: "(" }, "error invalid-regex pattern"],
  [{ pattern: "(", enabled: false }, "error invalid-regex pattern"],
  [{ pattern: "\bsk-" }, "warning pattern-slip pattern"],
  [{ pattern: "/sk-.+/gi" }, "warning pattern-slip pattern"],
  [{ pattern: "sk-.+\n" }, "warning pattern-slip pattern"],
  [{ flags: "y" }, "error invalid-regex flags"],
  [{ flags: "gg" }, "error invalid-regex flags"],
  [{ stage: undefined }, "error invalid-value stage"],
  [{ minDepth: 2, maxDepth: 1 }, "error invalid-depth maxDepth"],
  [{ effect: "display" }, "warning unsupported-effect effect"],
  [{ effect: "both" }, "warning unsupported-effect effect"],
  [{ effect: "finalize" }, "error invalid-finalize stage"],
  [{ ...FINALIZE, targets: ["system"] }, "warning rule-matches-nothing targets"],
  [{ ...FINALIZE, minDepth: 1 }, "warning rule-matches-nothing minDepth"],
  [{ ...FINALIZE, frequency: "request" }, "warning frequency-unused frequency"],
  [{ ...FINALIZE, roles: ["assistant", "user"] }, "warning unsupported-role roles"],
  [{ stage: "compiled", targets: ["system"], frequency: "request" }, "warning frequency-unused frequency"],
  [{ stage: "compiled", targets: [] }, "warning rule-matches-nothing targets"],
  [{ roles: [] }, "warning rule-matches-nothing roles"],
  [{ roles: ["system"] }, "warning unsupported-role roles"],
  [{ roles: ["bashExecution"] }, "warning unsupported-role roles"],
])("a rule with %j gives %s", (more, expected) => {
  const found = validate({ regex: { rules: [rule("a", "", { id: "mine", ...more })] } });
  expect(brief(found).join().replace("regex.rules[0].", "")).toBe(expected);
  expect(found[0]?.ruleId).toBe("mine");
});

test.each(["display", "both"])("schema 2 refuses the effect %s", (effect) => {
  expect(load({ schemaVersion: 2, regex: { rules: [rule("a", "", { effect })] } }).stack).toBeUndefined();
});

test.each([
  { tools: { allow: [], deny: ["bash"] } },
  { skills: { allow: ["*"] }, mode: "append" },
  { tools: { deny: ["mcp__Docs__*", "web-search", "*"] }, skills: { deny: ["Release notes"] } },
  { items: [{ ...history(), enabled: false }], syntax: "sillytavern" },
  { items: [{ ...history(), id: "spare", enabled: false }, history()] },
  { regex: { rules: [rule("^note\\n", "")] } },
  { items: TWO_HISTORIES, context: { allowDuplicateChatHistory: true } },
  { items: [{ ...block("a", "{{oops}}", "user"), enabled: false }, block("b", "")] },
  { items: [history(), block("a", "{{time}} {{lastUserMessage}}", "user")] },
  { items: [slot("pi-section", { name: "mcp_servers" }), slot("tools", { note: "mine" })] },
  { regex: { rules: [rule("\\bsk-", ""), rule("/home/", ""), rule("/src/ui", "")] } },
  { regex: { rules: [rule("a", "", { roles: ["bashExecution"], frequency: "request" })] } },
])("the stack %j has nothing to report", (stack) => {
  expect(validate(stack)).toEqual([]);
});

test("allow patterns that match nothing in a Pi are reported", () => {
  const stack = load({ tools: { allow: ["raed", "g*", "mcp_*"] }, skills: { deny: ["absent"] } }).require();
  expect(checkPatterns(stack, sampleFacts(stack, "/")).map(({ message }) => message)).toEqual([
    `"raed" matches none of this Pi's tools. Did you mean "read"?`,
    `"mcp_*" matches none of this Pi's tools.`,
  ]);
});

test("a deny pattern is reported only if its case keeps it from matching", () => {
  const stack = load({ tools: { deny: ["MCP__docs__*", "absent"] } }).require();
  const toolCatalog = [{ name: "mcp__docs__find", description: "", baseline: true }];
  expect(checkPatterns(stack, { ...sampleFacts(stack, "/"), toolCatalog }).map(({ message }) => message)).toEqual([
    `"MCP__docs__*" does not match "mcp__docs__find", because case counts.`,
  ]);
});
