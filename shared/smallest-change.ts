export function sharedStartLength(a: string, b: string): number {
  const shorter = Math.min(a.length, b.length);
  let length = 0;
  while (length < shorter && a[length] === b[length]) length++;
  return length;
}

/** The one replacement that turns `before` into `after` and leaves their common start and end alone. */
export function smallestChange(before: string, after: string): { from: number; to: number; insert: string } {
  const head = sharedStartLength(before, after);
  const room = Math.min(before.length, after.length) - head;
  let tail = 0;
  while (tail < room && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
