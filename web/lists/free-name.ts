/** `name`, or the first of `name-2`, `name-3` and so on that is not taken. */
export function freeName(name: string, taken: Iterable<string>): string {
  const used = taken instanceof Set ? taken : new Set(taken);
  let candidate = name;
  for (let copy = 2; used.has(candidate); copy++) candidate = `${name}-${copy}`;
  return candidate;
}
