/** In order of precedence. */
export const SCOPES = ["project", "global", "package"] as const;
export type Scope = (typeof SCOPES)[number];

export const NO_STACK = "none";
/** No stack, and no layers either. */
export const NOTHING = "none:all";
export const WITHOUT_LAYERS = `/preset off --all, or --stack ${NOTHING}, goes on without any layer or stack.`;
export const PORTABLE_ID = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;

/** An agent profile is a stack whose id begins so, since it often has the name of the stack that it goes on. */
export const PROFILE_PREFIX = "profile:";

export function meansNoStack(selector: string): boolean {
  return [NO_STACK, NOTHING, "off"].includes(selector);
}

/** What is in force, unless that is only layers on Pi's own prompt. */
export function ownStack<Active extends { selector: string }>(active: Active | undefined): Active | undefined {
  return active?.selector === NO_STACK ? undefined : active;
}

/** `project:id`, `global:id`, `package:id`, or a bare id that may be in any scope. */
export function parseSelector(selector: string): { scope?: Scope; id: string } {
  const scope = SCOPES.find((name) => selector.startsWith(`${name}:`));
  return scope ? { scope, id: selector.slice(scope.length + 1) } : { id: selector };
}

/** The stack's selector for a profile's. */
export function profileSelector(selector: string): string {
  const { scope, id } = parseSelector(selector.trim());
  return `${scope ? `${scope}:` : ""}${id.startsWith(PROFILE_PREFIX) ? "" : PROFILE_PREFIX}${id}`;
}
