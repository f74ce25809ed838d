import type { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent";
import { errorCode } from "../daemon/client/index.ts";
import { unlessAborted, withDeadline } from "../shared/deadline.ts";
import { type Diagnostic, formatDiagnostic } from "../shared/diagnostics.ts";
import type { ActiveStack } from "../shared/pi-protocol.ts";
import type { RuleCount } from "../shared/plan.ts";
import { restricts } from "../shared/policy.ts";
import { applyEntries, withoutDeniedTools, withSystemText } from "./apply-plan.ts";
import { askConsent } from "./consent.ts";
import type { Message } from "./host.ts";
import { isSpoken } from "./outline.ts";
import { PiPrompt } from "./pi-prompt.ts";
import { nextRequest, Planner, type TurnProgress } from "./planner.ts";
import { joinSections } from "./sections.ts";
import type { Session } from "./session.ts";

/** Escape cannot interrupt the hook that starts a run, so any longer wait is left to the request's hook. */
const PATIENCE_MS = 1500;
const WARNINGS_PER_REQUEST = 5;

interface Turn extends TurnProgress {
  resolving: Promise<ActiveStack | undefined>;
  stack?: ActiveStack;
  /** The daemon has yet to confirm the stack. */
  isPresumed: boolean;
}

/** Takes each request from Pi's hook to the daemon's plan and back. */
export class Turns {
  readonly planner = new Planner();
  isRunning = false;
  /** Of the latest run. */
  prompt?: PiPrompt;
  requestId?: string;
  lastReport?: { diagnostics: Diagnostic[]; ruleCounts: RuleCount[] };
  readonly finalizeCounts = new Map<string, RuleCount>();
  private turn?: Turn;

  constructor(private readonly session: Session) {}

  get stack(): ActiveStack | undefined {
    return this.turn ? this.turn.stack : this.session.selection.stack;
  }

  /** The stack of the turn that is under way, or of one that would start now. Never one that is only presumed. */
  async confirmedStack(signal: AbortSignal): Promise<ActiveStack | undefined> {
    return this.isRunning && !this.turn?.isPresumed ? this.stack : this.session.selection.resolve(signal);
  }

  /** Applies the policies now, so that Pi builds its own sections for the tools and skills that are left. */
  async startRun(event: BeforeAgentStartEvent): Promise<void> {
    const { host, tools, selection } = this.session;
    const prompt = (this.prompt = PiPrompt.ofRun(host, tools, event));
    this.isRunning = true;
    this.finalizeCounts.clear();
    const { resolving } = (this.turn = this.newTurn());
    try {
      const stack = await (selection.isKnown ? withDeadline(resolving, PATIENCE_MS, "") : resolving);
      tools.enforce(stack?.tools);
      prompt.filterSkills(stack?.skills);
      if (stack && selection.needsConsent) await askConsent(this.session);
    } catch {
      // The request's hook waits for the same answer, and stops the request if there is none.
    }
  }

  noteMessage(message: Message): void {
    const { requestId } = this;
    // A steering or queued message starts a turn of its own.
    if (message.role === "user" && this.turn?.opening) this.turn = this.newTurn();
    if (message.role === "assistant" && requestId && message.usage.totalTokens) {
      this.session.link.tell((api) => api.pi.usage.mutate({ requestId, usage: message.usage }));
    }
  }

  endRun(): void {
    this.turn = undefined;
    this.isRunning = false;
  }

  /** The messages to send, or nothing to leave Pi's alone. */
  async shape(messages: Message[], signal?: AbortSignal): Promise<Message[] | undefined> {
    this.requestId = undefined;
    const turn = (this.turn ??= this.newTurn());
    const stack = (turn.stack = await unlessAborted(turn.resolving, signal));
    if (!turn.opening) this.session.tools.enforce(stack?.tools);
    if (!stack) return this.withoutStack(messages, turn);
    try {
      return await this.withStack(messages, turn, stack, signal);
    } catch (error) {
      if (!turn.isPresumed || errorCode(error) !== "CONFLICT") throw error;
      this.turn = this.newTurn(false);
      return this.shape(messages, signal);
    }
  }

  private newTurn(isPresumed = this.session.selection.isPresumable): Turn {
    const { selection } = this.session;
    const resolving = isPresumed ? Promise.resolve(selection.stack) : selection.resolve();
    resolving.catch(() => undefined);
    return { resolving, isPresumed, stack: this.stack };
  }

  private async withStack(
    messages: Message[],
    turn: Turn,
    stack: ActiveStack,
    signal?: AbortSignal,
  ): Promise<Message[]> {
    const { link, branch, selection } = this.session;
    const { prompt } = this;
    if (!prompt) throw new Error("Pi made a request without starting a run.");
    prompt.takeOverForced();
    const { facts, asPiHasIt } = prompt.ofRequest(messages, stack);
    const request = nextRequest(turn, messages.filter(isSpoken));
    const standing = turn.isPresumed ? selection.standing() : undefined;
    const { plan, variables, diagnostics } = await link.call(
      (api) => this.planner.plan(api, request, turn, { facts, stack, standing, variables: branch.variables }),
      { signal },
    );
    turn.isPresumed = false;
    if (variables) branch.setVariables(variables);
    this.report(diagnostics, plan.ruleCounts, stack);
    this.requestId = request.id;

    const arranged = applyEntries(messages, plan, stack);
    const shaped = restricts(stack.tools) ? withoutDeniedTools(arranged, stack.tools) : arranged;
    const { system } = plan;
    if (system !== joinSections(facts.sections)) return withSystemText(shaped, system);
    // Pi's own system messages cache better than their sum, so they stay if they say the same.
    return asPiHasIt && prompt.forced === undefined ? shaped : withSystemText(shaped, prompt.forced ?? system);
  }

  /** The request is only logged, if a daemon is there anyway. */
  private withoutStack(messages: Message[], turn: Turn): Message[] | undefined {
    const { link } = this.session;
    const { prompt } = this;
    const request = nextRequest(turn, messages.filter(isSpoken));
    if (prompt && link.isAttached) {
      link.tell((api) => this.planner.plan(api, request, turn, prompt.ofRequest(messages, {})));
      this.requestId = request.id;
    }
    return prompt?.forced === undefined ? undefined : withSystemText(messages, prompt.forced);
  }

  private report(diagnostics: Diagnostic[], ruleCounts: RuleCount[], { revision }: ActiveStack): void {
    this.lastReport = { diagnostics, ruleCounts };
    const problems = diagnostics.filter(({ level }) => level !== "advice").map(formatDiagnostic);
    const more = problems.length - WARNINGS_PER_REQUEST;
    const shown = [
      ...problems.slice(0, WARNINGS_PER_REQUEST),
      ...(more > 0 ? [`${more} more: /preset diagnostics`] : []),
    ];
    if (shown.length) this.session.output.warnOnce(shown.join("\n"), revision);
  }
}
