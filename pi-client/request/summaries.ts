import type {
  CompactionResult,
  SessionBeforeCompactEvent,
  SessionBeforeTreeEvent,
  SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { errorText } from "../../shared/errors.ts";
import type { DaemonLink } from "../daemon-link.ts";
import type { Host, Message } from "../host.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { mapJson, mapQuotedMessages } from "../secrets/texts.ts";
import type { Report } from "./report.ts";
import { Rewriter } from "./rewrites.ts";
import type { Turns } from "./turns.ts";

interface Parts {
  host: Host;
  link: DaemonLink;
  turns: Turns;
  report: Report;
  secrets: Secrets;
}

/** Runs the stack's rules, and then masks. */
type Redactor = Pick<Rewriter, "messages" | "texts">;

type Outcome<Result> = Promise<Result | { cancel: true } | undefined>;

/** Summary requests skip every request hook, so what they are made from is redacted here. `focus` adds the stack's instructions. */
async function beforeSummary<Result>(
  { link, turns, report, secrets }: Parts,
  signal: AbortSignal,
  redact: (rewriter: Redactor, focus: (typed?: string) => Promise<string | undefined>) => Promise<Result | undefined>,
): Outcome<Result> {
  try {
    const stack = await turns.confirmedStack(signal);
    const rules = stack?.requestRules.length ? new Rewriter(link, stack, "redact", signal) : undefined;
    const own = stack?.summaryInstructions;
    if (!rules && !own && !secrets.settingsUnder(stack)) return undefined;
    const rewriter: Redactor = {
      messages: async (messages) =>
        secrets.mask(rules ? await rules.messages(messages) : messages, mapQuotedMessages, stack),
      texts: async (value, role) => secrets.mask(rules ? await rules.texts(value, role) : value, mapJson, stack),
    };
    return await redact(rewriter, (typed) =>
      rewriter.texts(own && typed ? `${own}\n\n${typed}` : (own ?? typed), "user"),
    );
  } catch (error) {
    if (!signal.aborted)
      report.noteFailure(`No summary is made, as it cannot be made under the stack's rules. ${errorText(error)}`);
    return { cancel: true };
  }
}

export function redactCompaction(
  parts: Parts,
  event: SessionBeforeCompactEvent,
): Outcome<{ compaction: CompactionResult }> {
  const { preparation, signal, customInstructions: typed } = event;
  return beforeSummary(parts, signal, async (rewriter, focus) => {
    preparation.messagesToSummarize = await rewriter.messages(preparation.messagesToSummarize);
    preparation.turnPrefixMessages = await rewriter.messages(preparation.turnPrefixMessages);
    preparation.previousSummary = await rewriter.texts(preparation.previousSummary, "compactionSummary");
    const instructions = (event.customInstructions = await focus(typed));
    if (instructions === typed) return undefined;

    // Pi would send the instructions as they were typed, so its compaction is run from here.
    const { pi, ctx, lib } = parts.host;
    if (!ctx.model) throw new Error("No model is selected.");
    const stream = ctx.modelRegistry.streamSimple.bind(ctx.modelRegistry);
    const level = pi.getThinkingLevel();
    return {
      compaction: await lib.agent.compact(
        preparation,
        ctx.model,
        undefined,
        undefined,
        instructions,
        signal,
        level,
        stream,
      ),
    };
  });
}

/** The message that an entry holds. Some kinds have its fields as their own. */
function messageIn(entry: SessionEntry): object | undefined {
  if (entry.type === "message") return entry.message.role === "system" ? undefined : entry.message;
  if (entry.type === "context_edit") return entry.replacement ? { ...entry.replacement, role: "user" } : undefined;
  const role = { custom_message: "custom", branch_summary: "branchSummary", compaction: "compactionSummary" }[
    entry.type as string
  ];
  return role ? { ...entry, role } : undefined;
}

export async function redactBranch(
  parts: Parts,
  { preparation, signal }: SessionBeforeTreeEvent,
): Outcome<{ customInstructions?: string }> {
  const { entriesToSummarize: entries, userWantsSummary, customInstructions: typed } = preparation;
  if (!userWantsSummary) return undefined;
  return beforeSummary(parts, signal, async (rewriter, focus) => {
    const sources = entries.filter(messageIn);
    const redacted = await rewriter.messages(sources.map(messageIn) as Message[]);
    const replacements = new Map(sources.map((entry, index) => [entry, redacted[index]]));
    // Pi goes on with this very array. The entries in it are the stored ones, so they are replaced by copies.
    for (const [index, entry] of entries.entries()) {
      const message = replacements.get(entry);
      const fields = { message: { message }, context_edit: { replacement: message } }[entry.type as string] ?? message;
      if (message) entries[index] = { ...entry, ...fields } as SessionEntry;
    }
    const customInstructions = (preparation.customInstructions = await focus(typed));
    return customInstructions === typed ? undefined : { customInstructions };
  });
}
