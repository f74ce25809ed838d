import type { Finding } from "../../../shared/diagnostics.ts";
import type { Facts } from "../../../shared/facts.ts";
import { matchesPattern, permits, restricts } from "../../../shared/policy.ts";
import type { Stack } from "../../../shared/stack-schema.ts";
import { didYouMean } from "../../../shared/suggest.ts";
import { quote } from "../../../shared/text.ts";

const RESOURCES = ["tools", "skills"] as const;
const PI_TOOLS = ["read", "bash", "powershell", "edit", "write", "grep", "find", "ls", "codemode", "tool_search"];

type Resource = (typeof RESOURCES)[number];

function warning(code: string, path: Finding["path"], message: string): Finding {
  return { level: "warning", code, path, message };
}

/** What to say of a pattern that would match one of `names` but for its case. */
function caseSlip(pattern: string, names: string[]): string | undefined {
  if (names.some((name) => matchesPattern(pattern, name))) return undefined;
  const meant = names.find((name) => matchesPattern(pattern.toLowerCase(), name.toLowerCase()));
  return meant && `does not match ${quote(meant)}, because case counts.`;
}

/** Why a pattern cannot match what its author had in mind, in any Pi. */
function patternSlip(resource: Resource, pattern: string): string | undefined {
  if (pattern !== pattern.trim() || !pattern)
    return "matches nothing. Write the name with no space or line break around it.";
  if (/[,;|]/.test(pattern) && !pattern.includes("("))
    return "matches nothing. Give each name its own entry in the list.";
  if (/[()[\]^$?\\]/.test(pattern))
    return "matches nothing. A pattern is a whole name with * for any text, and cannot look at arguments.";
  if (resource === "skills") return undefined;
  return /\s/.test(pattern) ? "matches nothing, since no tool's name has a space." : caseSlip(pattern, PI_TOOLS);
}

export function checkPolicies(stack: Stack): Finding[] {
  const findings = RESOURCES.flatMap((resource): Finding[] => {
    const policy = stack[resource];
    if (policy?.allow?.length && policy.deny?.length) {
      const message = "has both an allow and a deny list. Keep one of them.";
      return [{ level: "error", code: "mixed-policy", path: [resource], message }];
    }
    const lists = {
      allow: policy?.allow,
      deny: policy?.deny,
      initial: resource === "tools" ? stack.tools?.initial : [],
    };
    return Object.entries(lists).flatMap(([list, patterns = []]) =>
      patterns.flatMap((pattern, index) => {
        const slip = patternSlip(resource, pattern);
        if (slip) return [warning("pattern-slip", [resource, list, index], `${quote(pattern)} ${slip}`)];
        if (list !== "initial" || (!pattern.includes("*") && permits(policy, pattern))) return [];
        const message = `${quote(pattern)} must be the exact name of a tool that the policy permits.`;
        return [warning("initial-tool", [resource, list, index], message)];
      }),
    );
  });
  if (!restricts(stack.skills) || stack.mode === "replace") return findings;
  const message = `In ${stack.mode} mode, skill text that another extension puts in Pi's prompt is not filtered. Use replace mode to control it all.`;
  return [...findings, warning("skills-in-base-prompt", ["skills"], message)];
}

/** Patterns that match nothing in a Pi. A deny pattern may well name what is not installed, so only its case is checked. */
export function checkPatterns(stack: Stack, facts: Facts): Finding[] {
  const available = { tools: facts.toolCatalog, skills: facts.skills };
  return RESOURCES.flatMap((resource) => {
    const names = available[resource].map(({ name }) => name);
    const unmatched = (pattern: string): string | undefined =>
      pattern === "*" || names.some((name) => matchesPattern(pattern, name))
        ? undefined
        : `matches none of this Pi's ${resource}.${didYouMean(pattern, names)}`;
    return (["allow", "deny"] as const).flatMap((list) =>
      (stack[resource]?.[list] ?? []).flatMap((pattern, index) => {
        if (patternSlip(resource, pattern)) return [];
        const problem = list === "allow" ? unmatched(pattern) : caseSlip(pattern, names);
        return problem ? [warning("unmatched-pattern", [resource, list, index], `${quote(pattern)} ${problem}`)] : [];
      }),
    );
  });
}
