import type { CacheBreak, RemedyKind } from "../../shared/requests.ts";

/** Each either ends its break, or says what remains. */
const REMEDIES = {
  once: "This costs one request. The next can use the cache again.",
  sameTools: "Keep the same tools active for the whole session.",
  keepLayout: 'Set context.followUps to "keep-layout".',
  keep: 'Set "keep": true on it. Each copy then stays where it was sent, and every request extends the last.',
  keepNearer:
    'Set "keep": true on it, and a depth of 2 or less. Until then, the messages after it are read again at each turn.',
  moveAndKeep: 'Move what changes to a user item after chat-history, with "keep": true.',
  noDepth: 'Remove its depth and message limits, and set its frequency to "request".',
  step: 'Set "step" on it, to about half of its limit. The break remains, but comes only once in that many.',
  stepping:
    "This is how a step works: the requests until the next step use the cache. A larger step breaks it less often.",
  lastTurn: "Only the last turn is read again, once. Remove the item's filters to end that too.",
  sameSections: "It follows Pi's tools, skills and context files. Keep them as they are in a session.",
  none: "No change to the stack can help.",
} satisfies Record<RemedyKind, string>;

export function cacheBreak(
  kind: CacheBreak["kind"],
  message: string,
  remedyKind: RemedyKind,
  subject: Pick<CacheBreak, "itemId" | "macro" | "ruleId" | "section"> = {},
): CacheBreak {
  return { kind, ...subject, message, remedy: REMEDIES[remedyKind], remedyKind };
}
