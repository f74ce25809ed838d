import type { SessionBeforeCompactEvent, SessionBeforeTreeEvent, SessionEntry } from "@earendil-works/pi-coding-agent";
import { errorText } from "../shared/errors.ts";
import type { ActiveStack } from "../shared/pi-protocol.ts";
import { addCounts } from "../shared/plan.ts";
import type { Message } from "./host.ts";
import { outline, patched } from "./outline.ts";
import type { Session } from "./session.ts";

type Rewrite = (messages: Message[]) => Promise<Message[]>;

function rewriter(
  { link, turns }: Session,
  stack: ActiveStack,
  purpose: "finalize" | "redact",
  signal?: AbortSignal,
): Rewrite {
  return async (originals) => {
    const messages = originals.map(outline);
    const { patches, ruleCounts } = await link.call((api) => api.pi.rewrite.mutate({ stack, purpose, messages }), {
      signal,
    });
    if (purpose === "finalize") addCounts(turns.finalizeCounts, ruleCounts);
    const byIndex = new Map(patches.map((patch) => [patch.index, patch]));
    return originals.map((message, index) => {
      const patch = byIndex.get(index);
      return patch ? patched(message, patch) : message;
    });
  };
}

/** The message to store in place of one that has just ended, if a finalize rule applies to it. */
export async function finalize(session: Session, message: Message): Promise<Message | undefined> {
  const { stack } = session.turns;
  if (!stack?.finalizedRoles.includes(message.role)) return undefined;
  try {
    return (await rewriter(session, stack, "finalize")([message]))[0];
  } catch (error) {
    session.host.ctx.abort();
    session.output.fail(`A message is stored without its finalize rules, so the run is stopped. ${errorText(error)}`);
    return undefined;
  }
}

/** Summary requests skip every request hook, so what they are made from is redacted here. */
async function beforeSummary(
  session: Session,
  signal: AbortSignal,
  redactSources: (redact: Rewrite) => Promise<void>,
): Promise<{ cancel: boolean } | undefined> {
  try {
    const stack = await session.turns.confirmedStack(signal);
    if (stack?.redacts) await redactSources(rewriter(session, stack, "redact", signal));
    return undefined;
  } catch (error) {
    if (!signal.aborted)
      session.output.fail(`No summary is made, as the stack's rules cannot run. ${errorText(error)}`);
    return { cancel: true };
  }
}

export function redactCompaction(
  session: Session,
  { preparation, signal }: SessionBeforeCompactEvent,
): ReturnType<typeof beforeSummary> {
  return beforeSummary(session, signal, async (redact) => {
    preparation.messagesToSummarize = await redact(preparation.messagesToSummarize);
    preparation.turnPrefixMessages = await redact(preparation.turnPrefixMessages);
    const summary = preparation.previousSummary;
    if (summary === undefined) return;
    const [redacted] = await redact([{ role: "compactionSummary", summary, tokensBefore: 0, timestamp: 0 }]);
    if (redacted?.role === "compactionSummary") preparation.previousSummary = redacted.summary;
  });
}

/** The message that an entry holds. Some kinds have its fields as their own. */
function messageIn(entry: SessionEntry): object | undefined {
  if (entry.type === "message") return entry.message;
  if (entry.type === "context_edit") return entry.replacement ? { ...entry.replacement, role: "user" } : undefined;
  const role = { custom_message: "custom", branch_summary: "branchSummary", compaction: "compactionSummary" }[
    entry.type as string
  ];
  return role ? { ...entry, role } : undefined;
}

export async function redactBranch(
  session: Session,
  { preparation: { entriesToSummarize: entries, userWantsSummary }, signal }: SessionBeforeTreeEvent,
): ReturnType<typeof beforeSummary> {
  if (!userWantsSummary) return undefined;
  return beforeSummary(session, signal, async (redact) => {
    const sources = entries.filter(messageIn);
    const redacted = await redact(sources.map(messageIn) as Message[]);
    const replacements = new Map(sources.map((entry, index) => [entry, redacted[index]]));
    // Pi goes on with this very array. The entries in it are the stored ones, so they are replaced by copies.
    for (const [index, entry] of entries.entries()) {
      const message = replacements.get(entry);
      const fields = { message: { message }, context_edit: { replacement: message } }[entry.type as string] ?? message;
      if (message) entries[index] = { ...entry, ...fields } as SessionEntry;
    }
  });
}
