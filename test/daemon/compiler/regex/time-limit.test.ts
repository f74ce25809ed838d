import { expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "../../../../shared/limits.ts";
import { compile } from "../../../support/compile.ts";
import { user } from "../../../support/conversation.ts";
import { rule } from "../../../support/stacks.ts";

test.each([
  ["(a+)+$", `${"a".repeat(50)}!`],
  ["\\s*\\(OOC:[^)]+\\)", " ".repeat(1_000_000)],
])("a rule that backtracks, such as /%s/, stops the compile and is named", async (pattern, text) => {
  const rules = [rule(pattern, "", { id: "slow" }), rule("!", "?")];
  await expect(compile({ regex: { rules } }, { conversation: [user(text)] })).rejects.toMatchObject({
    code: "TIMEOUT",
    message: expect.stringMatching(/^Regex rule "slow" ran past its time limit of 1\.\d s/),
  });
});

test("the limit is a second, and a tenth more for each megabyte", async () => {
  const limits = { ...LIMITS };
  expect(limits).toMatchObject({ ruleMs: 1000, ruleMsPerMb: 100 });
  onTestFinished(() => void Object.assign(LIMITS, limits));
  Object.assign(LIMITS, { ruleMs: 100, ruleMsPerMb: 20 });
  const conversation = [user(" ".repeat(5_000_000))];
  await expect(compile({ regex: { rules: [rule("\\s*b", "")] } }, { conversation })).rejects.toThrow("limit of 0.2 s");
});

test("a rule that is interrupted on time that another used up runs again, and counts once", async () => {
  const edits = vi.spyOn(String.prototype, "matchAll");
  onTestFinished(() => edits.mockRestore());
  let interrupted = false;
  edits.mockImplementation(function (this: string, regex) {
    if (regex.source === "b" && !interrupted) {
      interrupted = true;
      throw Object.assign(new Error("interrupted"), { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
    }
    return regex[Symbol.matchAll](this) as RegExpStringIterator<RegExpExecArray>;
  });
  const rules = [rule("a", "ab"), rule("b", "c")];
  const { messages, ruleCounts } = await compile({ regex: { rules } }, { conversation: [user("a")] });
  expect({ interrupted, messages }).toEqual({ interrupted: true, messages: ["user: ac"] });
  expect(ruleCounts.map(({ matches }) => matches)).toEqual([1, 1]);
});
