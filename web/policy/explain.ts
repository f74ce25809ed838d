import { type CatalogTool, judge, type Policy, selectTools, type Verdict } from "../../shared/policy.ts";
import type { Preview } from "../../shared/preview.ts";

export interface Explained {
  name: string;
  description: string;
  /** The model gets it. */
  granted: boolean;
  reason:
    Verdict["reason"] | "inactive" | "withheld" | "initial" | "not-initial" | "activated" | "unreadable" | "unlisted";
  pattern?: string;
}

function byPatterns(
  policy: Policy | undefined,
  { name, description }: Pick<CatalogTool, "name" | "description">,
): Explained {
  const { permitted, ...why } = judge(policy, name);
  return { name, description, granted: permitted, ...why };
}

/** A skill that the policy permits may still be missing from the request. */
export function explainSkills(
  policy: Policy | undefined,
  skills: Preview["available"]["skills"],
  request?: Preview,
): Explained[] {
  const canRead = request?.tools.some((name) => name === "read" || name === "bash");
  return skills.map((skill) => {
    const explained = byPatterns(policy, skill);
    if (!explained.granted || !request || skill.listed) return explained;
    return { ...explained, granted: false, reason: canRead ? "unlisted" : "unreadable" };
  });
}

/** A tool that the policy permits may still be off: in Pi, or because `initial` leaves it out. */
export function explainTools(
  policy: Policy | undefined,
  tools: CatalogTool[],
  sent = selectTools(policy, tools),
): Explained[] {
  return tools.map((tool) => {
    const explained = byPatterns(policy, tool);
    const granted = sent.includes(tool.name);
    if (!explained.granted) return explained;
    if (!granted && tool.withheld) return { ...explained, granted, reason: "withheld" };
    if (policy?.initial?.includes(tool.name) && granted) return { ...explained, reason: "initial" };
    if (policy?.initial) return { ...explained, granted, reason: granted ? "activated" : "not-initial" };
    return granted ? explained : { ...explained, granted, reason: "inactive" };
  });
}
