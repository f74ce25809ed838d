import { MESSAGE_ROLES } from "../../../shared/conversation.ts";
import type { Finding, Level } from "../../../shared/diagnostics.ts";
import type { JsonPath } from "../../../shared/json.ts";
import type { Rule, Stack } from "../../../shared/stack-schema.ts";
import { listOf, quote } from "../../../shared/text.ts";
import { patternFault } from "../regex/replacer.ts";
import { canReach, LORE_ROLE, targets } from "../regex/selection.ts";

function patternProblem({ pattern, flags, macros = "replace" }: Rule): [field: string, message: string] | undefined {
  if (!/^[gimsu]*$/.test(flags) || new Set(flags).size < flags.length) {
    return ["flags", `${quote(flags)} are not valid flags. Use g, i, m, s and u, each at most once.`];
  }
  const fault = patternFault(macros === "replace" ? pattern : pattern.replace(/\{\{[^{}]*\}\}/g, "_"), flags);
  return fault ? ["pattern", `is not a valid regular expression: ${fault}.`] : undefined;
}

/** A pattern that compiles, and will never match what its author had in mind. */
function patternSlip(pattern: string): string | undefined {
  if (pattern.includes("\b"))
    return String.raw`holds a backspace, which is what JSON makes of \b. Write \\b for a word boundary.`;
  if (/^\/.+\/(?=[imsu]*g)[gimsu]{1,5}$/s.test(pattern))
    return 'is searched for with its slashes. Remove them, and put the letters after the last one in "flags".';
  if (/[\r\n]$/.test(pattern))
    return String.raw`ends in a line break, so it misses a match that none follows. Remove it, or write \\n if you mean it.`;
  return undefined;
}

export function checkRule(rule: Rule, base: JsonPath, schemaVersion: Stack["schemaVersion"]): Finding[] {
  const findings: Finding[] = [];
  const report = (level: Level, code: string, field: string, message: string): void => {
    findings.push({ level, code, message, path: [...base, field] });
  };
  const problem = patternProblem(rule);
  if (problem) report("error", "invalid-regex", ...problem);
  const slip = patternSlip(rule.pattern);
  if (slip) report("warning", "pattern-slip", "pattern", slip);
  if ((rule.minDepth ?? 0) > (rule.maxDepth ?? Infinity)) {
    report("error", "invalid-depth", "maxDepth", "is below minDepth, so no message can match. Swap the two.");
  }
  if (rule.effect === "display" || rule.effect === "both") {
    const [level, outcome] =
      schemaVersion === 2 ? (["error", ""] as const) : (["warning", ", so the rule is ignored"] as const);
    report(
      level,
      "unsupported-effect",
      "effect",
      `"${rule.effect}" is not supported${outcome}. Use outgoing or finalize.`,
    );
  }
  const finalizes = rule.effect === "finalize";
  if (rule.macros && (finalizes || rule.frequency === "request"))
    report(
      "error",
      "invalid-macros",
      "macros",
      "needs a turn to expand in. Remove it from finalize and request rules.",
    );
  if (finalizes && rule.stage !== "compiled")
    report("error", "invalid-finalize", "stage", 'must be "compiled" for a finalize rule.');
  if (finalizes && !targets(rule, "messages")) {
    report(
      "warning",
      "rule-matches-nothing",
      "targets",
      'must include "messages", or this finalize rule does nothing.',
    );
  } else if (!targets(rule, "messages") && !targets(rule, "system")) {
    report(
      "warning",
      "rule-matches-nothing",
      "targets",
      "is empty, so the rule does nothing. Remove it to cover both.",
    );
  }
  if (finalizes && rule.minDepth) {
    report("warning", "rule-matches-nothing", "minDepth", "skips the only message that a finalize rule sees.");
  }
  if (rule.frequency && (finalizes || (rule.frequency === "request" && !targets(rule, "messages")))) {
    report(
      "warning",
      "frequency-unused",
      "frequency",
      `has no effect on a ${finalizes ? "finalize" : "system-only"} rule.`,
    );
  }
  if (rule.roles?.length === 0 && targets(rule, "messages")) {
    report(
      "warning",
      "rule-matches-nothing",
      "roles",
      "is empty, so no message matches. Remove it to cover all roles.",
    );
  }
  const usable = MESSAGE_ROLES.filter((role) => canReach(rule, role));
  if (rule.stage === "history" && rule.effect === "outgoing") usable.push(LORE_ROLE);
  for (const role of rule.roles?.filter((name) => !usable.includes(name)) ?? []) {
    report(
      "warning",
      "unsupported-role",
      "roles",
      `This rule never sees ${quote(role)} messages. Use ${listOf(usable)}.`,
    );
  }
  return findings;
}
