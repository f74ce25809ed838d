export interface Policy {
  allow?: string[];
  deny?: string[];
  initial?: string[];
  /** The `allow` lists of layers. A name must be on each, and none of them switches a tool on. */
  $within?: string[][];
}

export interface CatalogTool {
  name: string;
  description: string;
  /** Active when no stack restricts the tools. */
  baseline: boolean;
  /** No policy switches it on: another extension switched it off, or providers would refuse its schema. */
  withheld?: boolean;
}

/** Exact match, with `*` for any text. Scans once, where a regular expression could backtrack. */
export function matchesPattern(pattern: string, name: string): boolean {
  const [head = "", ...middle] = pattern.split("*");
  const tail = middle.pop();
  if (tail === undefined) return pattern === name;
  if (!name.startsWith(head)) return false;
  let position = head.length;
  for (const part of middle) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.length - position >= tail.length && name.endsWith(tail);
}

function selectiveAllow(policy: Policy | undefined): string[] | undefined {
  return policy?.allow?.length && !policy.allow.includes("*") ? policy.allow : undefined;
}

export function restricts(policy: Policy | undefined): boolean {
  return Boolean(selectiveAllow(policy) ?? (policy?.deny?.length || policy?.initial || policy?.$within?.length));
}

/** A policy that permits only what both do. */
export function narrowed(policy: Policy | undefined, layer: Policy | undefined): Policy | undefined {
  const allow = selectiveAllow(layer);
  if (!allow && !layer?.deny?.length) return policy;
  const deny = [...new Set([...(policy?.deny ?? []), ...(layer?.deny ?? [])])];
  return { ...policy, ...(deny.length && { deny }), ...(allow && { $within: [...(policy?.$within ?? []), allow] }) };
}

export interface Verdict {
  permitted: boolean;
  reason: "allowed" | "not-allowed" | "denied" | "unrestricted";
  pattern?: string;
}

export function judge(policy: Policy | undefined, name: string): Verdict {
  const matching = (pattern: string): boolean => matchesPattern(pattern, name);
  const denial = policy?.deny?.find(matching);
  if (denial !== undefined) return { permitted: false, reason: "denied", pattern: denial };
  if (policy?.$within?.some((list) => !list.some(matching))) return { permitted: false, reason: "not-allowed" };
  const allow = selectiveAllow(policy);
  if (!allow) return { permitted: true, reason: "unrestricted" };
  const pattern = allow.find(matching);
  return pattern === undefined
    ? { permitted: false, reason: "not-allowed" }
    : { permitted: true, reason: "allowed", pattern };
}

export function permits(policy: Policy | undefined, name: string): boolean {
  return judge(policy, name).permitted;
}

/** The tools that are active under a policy. `allow` and `initial` pick from the whole catalogue. */
export function selectTools(policy: Policy | undefined, catalog: CatalogTool[]): string[] {
  const picksFromAll = selectiveAllow(policy) !== undefined;
  return catalog
    .filter(({ withheld }) => !withheld)
    .filter(({ name, baseline }) => policy?.initial?.includes(name) ?? (picksFromAll || baseline))
    .map(({ name }) => name)
    .filter((name) => permits(policy, name));
}
