import { type CatalogTool, judge, type Policy, selectTools } from "../../shared/policy.ts";

export interface Explained {
  name: string;
  description: string;
  /** The model gets it. */
  granted: boolean;
  reason: "allowed" | "not-allowed" | "denied" | "unrestricted" | "inactive" | "initial" | "not-initial";
  pattern?: string;
}

export function explainSkills(
  policy: Policy | undefined,
  skills: { name: string; description: string }[],
): Explained[] {
  return skills.map(({ name, description }) => {
    const { permitted, ...why } = judge(policy, name);
    return { name, description, granted: permitted, ...why };
  });
}

/** A tool that the policy permits may still be off: in Pi, or because `initial` leaves it out. */
export function explainTools(policy: Policy | undefined, tools: CatalogTool[]): Explained[] {
  const active = new Set(selectTools(policy, tools));
  return explainSkills(policy, tools).map((tool) => {
    if (!tool.granted) return tool;
    const granted = active.has(tool.name);
    if (policy?.initial) return { ...tool, granted, reason: granted ? "initial" : "not-initial" };
    return granted ? tool : { ...tool, granted, reason: "inactive" };
  });
}
