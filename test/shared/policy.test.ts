import * as fc from "fast-check";
import { expect, test } from "vitest";
import { matchesPattern, type Policy, restricts, selectTools } from "../../shared/policy.ts";
import { SEEDED } from "../support/properties.ts";

const BASELINE = ["read", "bash", "edit"];
const CATALOG = [...BASELINE, "grep", "mcp__docs__find"].map((name) => ({
  name,
  description: "",
  baseline: BASELINE.includes(name),
}));

test.each<[Policy, string[]]>([
  [{ allow: ["read", "grep"] }, ["read", "grep"]],
  [{ allow: ["mcp__*__find", "Read", "rea", "b.sh"] }, ["mcp__docs__find"]],
  [{ deny: ["ba*"] }, ["read", "edit"]],
  [{ deny: ["*"] }, []],
  [{ initial: ["grep"] }, ["grep"]],
  [{ initial: [] }, []],
  [{ allow: ["read", "grep"], initial: ["grep", "bash"] }, ["grep"]],
])("the policy %j activates %j", (policy, tools) => {
  expect(restricts(policy)).toBe(true);
  expect(selectTools(policy, CATALOG)).toEqual(tools);
});

test.each<Policy>([{}, { allow: [] }, { deny: [] }, { allow: ["grep", "*"] }])(
  "the policy %j changes nothing",
  (policy) => {
    expect(restricts(policy)).toBe(false);
    expect(selectTools(policy, CATALOG)).toEqual(BASELINE);
  },
);

test("a pattern matches what the same regular expression does", async () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  const agrees = (pattern: string, name: string) =>
    matchesPattern(pattern, name) === new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name);
  await fc.assert(fc.property(text("a", "b", "*"), text("a", "b"), agrees), SEEDED);
});
