export type Scope = "project" | "global";

export const NO_STACK = "none";
export const PORTABLE_ID = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;

export function meansNoStack(selector: string): boolean {
  return selector === NO_STACK || selector === "off";
}

/** `project:id`, `global:id`, or a bare id that may be in either scope. */
export function parseSelector(selector: string): { scope?: Scope; id: string } {
  const scope = (["project", "global"] as const).find((name) => selector.startsWith(`${name}:`));
  return scope ? { scope, id: selector.slice(scope.length + 1) } : { id: selector };
}
