import type { ExtensionCommandContext, InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent";
import { withDeadline } from "../../shared/deadline.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { ownValue, sameJson, type Variables } from "../../shared/json.ts";
import { isGreeting } from "../../shared/kept.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { ActiveStack, Interlude } from "../../shared/pi-protocol.ts";
import { Queue } from "../../shared/queue.ts";
import { countOf, mayHoldMacros } from "../../shared/text.ts";
import type { DaemonLink } from "../daemon-link.ts";
import { hasEnded, type Host } from "../host.ts";
import type { Output } from "../output.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { type BranchState, typedIn } from "./branch.ts";
import type { Selection } from "./selection.ts";

interface Parts {
  host: Host;
  link: DaemonLink;
  branch: BranchState;
  selection: Selection;
  secrets: Secrets;
  output: Output;
}

function changesOf(before: Variables, after: Variables): Variables {
  const changed = Object.keys({ ...before, ...after }).filter(
    (name) => !sameJson(ownValue(before, name), ownValue(after, name)),
  );
  return Object.fromEntries(changed.map((name) => [name, ownValue(after, name) ?? null]));
}

/** What role-play needs between turns: the greeting, the macros that the user types, and another try at a reply. */
export class Story {
  /** The conversation is being moved back for a swipe. */
  isSwiping = false;
  private readonly greetings = new Queue();
  private onSwipeStart?: () => void;
  /** What the message that is on its way has set. It is stored after that message, and so leaves the branch with it. */
  private typed: Variables = {};

  constructor(private readonly parts: Parts) {}

  /** Nothing has been said on this branch. */
  get isUnopened(): boolean {
    const { ctx } = this.parts.host;
    const isSaid = (entry: { type: string; message?: { role: string } }): boolean =>
      entry.type === "message" ? entry.message?.role !== "system" : entry.type === "branch_summary";
    return ctx.isIdle() && !ctx.sessionManager.getBranch().some(isSaid);
  }

  /** Keeps an empty conversation's greeting that of the stack in force. Without a screen, the first turn makes it. */
  greetSoon(): void {
    const { host, branch, selection, output } = this.parts;
    const greetIfDue = async (): Promise<void> => {
      const { stack } = selection;
      const hasCopy = !stack?.greetings.length || branch.kept.some(isGreeting);
      const isCurrent = branch.greeting?.revision === (stack?.greetings.length ? stack.revision : undefined) && hasCopy;
      if (host.ctx.hasUI && selection.isKnown && !isCurrent && this.isUnopened) await this.show(stack);
    };
    this.greetings
      .run(greetIfDue)
      .catch((error: unknown) => hasEnded(host) || output.warnOnce(`No greeting is shown. ${errorText(error)}`));
  }

  /** Runs the greeting's macros again, or those of the one with that number. */
  greet(number?: number): Promise<void> {
    return this.greetings.run(async () => {
      const stack = await this.parts.selection.resolve();
      const count = stack?.greetings.length ?? 0;
      if (!count) throw new ForgeError("BAD_REQUEST", "The active stack has no greeting.");
      if (number !== undefined && !(Number.isInteger(number) && number >= 1 && number <= count))
        throw new ForgeError(
          "BAD_REQUEST",
          `The stack has ${countOf(count, "greeting")}. Give a number from 1 to ${count}.`,
        );
      if (!this.isUnopened)
        throw new ForgeError(
          "BAD_REQUEST",
          "The greeting is fixed once the conversation has begun. /new starts afresh.",
        );
      await this.show(stack, number);
    });
  }

  /** A message is stored with its macros expanded, so they run once. */
  async expandTyped({ text, source, streamingBehavior }: InputEvent): Promise<InputEventResult | undefined> {
    const { branch, selection, output } = this.parts;
    await this.greetings.idle();
    if (source === "extension") return undefined;
    if (!streamingBehavior) this.typed = {};
    if (!mayHoldMacros(text)) return undefined;
    // If there is no answer, the request's own hook stops the turn and says why.
    const stack = await selection.resolve().catch(() => undefined);
    if (!stack?.expandsTyped) return undefined;
    try {
      const { text: expanded, greeted, variables } = await this.run(stack, { typed: text });
      selection.remember(stack);
      branch.keep(greeted);
      const typed = changesOf(branch.variables, variables);
      if (expanded.trim() && !streamingBehavior) this.typed = typed;
      else branch.setTyped(typed);
      if (expanded.trim()) return { action: "transform", text: expanded };
      // SillyTavern does not answer such a message either.
      await output.show("The message held only macros. They have run, and nothing is sent.");
      return { action: "handled" };
    } catch (error) {
      output.warn(`Your message is sent with its macros as you typed them. ${errorText(error)}`);
      return undefined;
    }
  }

  /** Sends the last message again from where it stood. Variables and timers go back; the user's own settings come along. */
  async swipe(ctx: ExtensionCommandContext): Promise<void> {
    const { host, branch, selection, secrets, output } = this.parts;
    if (!ctx.isIdle()) throw new ForgeError("CONFLICT", "Wait for the reply to end, or stop it with Escape.");
    const entries = ctx.sessionManager.getBranch();
    const entry = entries.findLast((it) => it.type === "message" && it.message.role === "user");
    if (entry?.type !== "message" || entry.message.role !== "user")
      throw new ForgeError(
        "BAD_REQUEST",
        "There is no reply to ask for again. /preset greeting picks another greeting.",
      );
    const [{ scene, choice }, { isLifted }, later] = [branch, secrets, entries.slice(entries.indexOf(entry))];
    const draft = ctx.hasUI ? ctx.ui.getEditorText() : "";
    this.isSwiping = true;
    const { cancelled } = await ctx.navigateTree(entry.id).finally(() => (this.isSwiping = false));
    if (cancelled) return;
    if (!isLifted) secrets.resume();
    if (later.some(({ type }) => type === "compaction"))
      output.warn("The summary was made after that reply, so this branch is without it. /compact makes another.");
    this.typed = typedIn(later);
    branch.setScene(scene);
    if (choice !== undefined && choice !== branch.choice) await selection.use(choice);

    const { promise: started, resolve } = Promise.withResolvers<void>();
    this.onSwipeStart = resolve;
    host.pi.sendUserMessage(entry.message.content);
    await withDeadline(() => started, LIMITS.daemonAnswerMs, "Pi did not send the message again").finally(
      () => (this.onSwipeStart = undefined),
    );
    // Pi has put the message in the editor, where it is of use only if it could not be sent.
    if (ctx.hasUI) ctx.ui.setEditorText(draft);
    else await ctx.waitForIdle();
  }

  beforeRequest(): void {
    this.parts.branch.setTyped(this.typed);
    this.typed = {};
  }

  /** Says whether the run that starts now is a swipe's. */
  noteRun(): { isSwipe: boolean } {
    this.onSwipeStart?.();
    return { isSwipe: this.onSwipeStart !== undefined };
  }

  private run(stack: ActiveStack, what: { typed?: string; greeting?: number }): Promise<Interlude> {
    return this.parts.link.call((api) => api.pi.interlude.mutate({ stack, ...what }));
  }

  private async show(stack: ActiveStack | undefined, number?: number): Promise<void> {
    const { host, branch, selection, output } = this.parts;
    const variablesBefore = branch.greeting?.variablesBefore ?? branch.variables;
    const none = { text: "", greeted: [], variables: variablesBefore };
    const { text, greeted, variables } = stack?.greetings.length ? await this.run(stack, { greeting: number }) : none;
    if (!this.isUnopened || selection.stack?.revision !== stack?.revision) return;
    if (!greeted.length && !branch.greeting?.text) return;
    if (greeted.length) selection.remember(stack);
    branch.keep(greeted);
    branch.setVariables(variables);
    branch.setGreeting({ text, variablesBefore, revision: greeted.length ? stack?.revision : undefined });
    // Only Pi's terminal draws entries.
    if (text && host.ctx.mode !== "tui") await output.show(text);
  }
}
