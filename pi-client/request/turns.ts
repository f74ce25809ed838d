import { randomUUID } from "node:crypto";
import type { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent";
import { errorCode } from "../../daemon/client/index.ts";
import type { TurnPlace } from "../../shared/conversation.ts";
import { unlessAborted, withDeadline } from "../../shared/deadline.ts";
import type { ActiveStack } from "../../shared/pi-protocol.ts";
import type { DaemonLink } from "../daemon-link.ts";
import { type Host, type Message, storedMessages } from "../host.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { BranchState } from "../state/branch.ts";
import type { ModelSwitch } from "../state/model.ts";
import type { ProtectionWatch } from "../state/protection.ts";
import type { Selection } from "../state/selection.ts";
import type { ToolServers } from "../state/tool-servers.ts";
import type { ToolPolicy } from "../state/tools.ts";
import { applyPlan } from "./apply-plan.ts";
import { isSent } from "./outline.ts";
import { PiPrompt } from "./pi-prompt.ts";
import { usageOf } from "./bill.ts";
import type { Planner, Subject } from "./planner.ts";
import type { Report } from "./report.ts";
import type { Settings } from "./settings.ts";
import { touchedFiles } from "./touched-files.ts";
import { Turn } from "./turn.ts";

/** Escape cannot interrupt the hook that starts a run, so any longer wait is left to the request's hook. */
const PATIENCE_MS = 1500;
const LONG_HISTORY = 100;

interface Parts {
  host: Host;
  project: string;
  link: DaemonLink;
  branch: BranchState;
  selection: Selection;
  tools: ToolPolicy;
  models: ModelSwitch;
  servers: ToolServers;
  protection: ProtectionWatch;
  planner: Planner;
  report: Report;
  secrets: Secrets;
}

/** Takes each request from Pi's hook to the daemon's plan and back. */
export class Turns {
  isRunning = false;
  /** Of the latest run. */
  prompt?: PiPrompt;
  /** The request that the daemon last planned, until the run ends. */
  latest?: { id: string; subject: Subject; place: TurnPlace; turn: Turn };
  /** Of the last request. They outlast its run, since Pi repeats that request to keep the cache warm. */
  settings?: Settings;
  private turn?: Turn;
  private preparedFor?: string;

  constructor(private readonly parts: Parts) {}

  get stack(): ActiveStack | undefined {
    return this.turn ? this.turn.stack : this.parts.selection.stack;
  }

  /** The stack of the turn that is under way, or of one that would start now. Never one that is only presumed. */
  async confirmedStack(signal: AbortSignal): Promise<ActiveStack | undefined> {
    return this.turn?.hasBegun && !this.turn.isPresumed ? this.stack : this.parts.selection.resolve(signal);
  }

  /** Applies the policies now, so that Pi builds its own sections for the tools and skills that are left. */
  async startRun(event: BeforeAgentStartEvent, { isSwipe = false } = {}): Promise<void> {
    const { host, tools, models, servers, selection, report } = this.parts;
    const prompt = (this.prompt = PiPrompt.ofRun(host, tools, event));
    this.isRunning = true;
    report.startRun();
    const { resolving } = (this.turn = Object.assign(this.newTurn(), { isSwipe }));
    try {
      const stack = await (selection.isKnown ? withDeadline(() => resolving, PATIENCE_MS, "") : resolving);
      await models.follow(stack);
      // Ahead of the user's message, so that a fork from that message has it too.
      selection.remember(stack);
      await servers.ready(stack?.tools);
      tools.enforce(stack?.tools);
      prompt.filterSkills(stack?.skills);
      if (stack && selection.needsConsent) await selection.askConsent();
    } catch {
      // The request's hook waits for the same answer, and stops the request if there is none.
    }
  }

  async noteMessage(message: Message): Promise<void> {
    // A steering or queued message starts a turn of its own.
    const next = message.role === "user" && this.turn?.hasBegun ? (this.turn = this.newTurn()) : undefined;
    this.turn?.note(message);
    // Pi picks the request's model right after this hook. A failure is reported by the request's own.
    if (next) {
      await withDeadline(() => next.resolving, PATIENCE_MS, "")
        .then((stack) => this.parts.models.follow(stack))
        .catch(() => undefined);
    }
    if (message.role !== "assistant" || !this.latest) return;
    const usage = message.usage.totalTokens ? usageOf(message) : undefined;
    const error = isSent(message)
      ? undefined
      : this.parts.secrets.maskKnown(message.errorMessage ?? message.stopReason);
    const outcome = { requestId: this.latest.id, usage, error, route: `${message.provider}/${message.model}` };
    this.parts.link.tell((api) => api.pi.outcome.mutate(outcome));
  }

  endRun(): void {
    const { tools, models, selection } = this.parts;
    this.turn = this.latest = undefined;
    this.isRunning = false;
    if (!selection.isKnown) return;
    tools.enforce(selection.stack?.tools);
    models.followSoon(selection.stack);
  }

  /** Between turns, a long history is sent ahead. A Pi that prints one answer has no time between. */
  workAhead(stack: ActiveStack | undefined): void {
    const { host, link, planner } = this.parts;
    if (!stack?.needsText || !host.ctx.hasUI || this.preparedFor === stack.revision) return;
    this.preparedFor = stack.revision;
    const messages = storedMessages(host).filter(isSent);
    if (messages.length >= LONG_HISTORY)
      link.tell((api) => (this.isRunning ? Promise.resolve() : planner.prepare(api, messages, stack)));
  }

  /** The messages to send, or nothing to leave Pi's alone. Masking comes last, with or without a stack. */
  async shape(all: Message[], signal?: AbortSignal): Promise<Message[] | undefined> {
    const shaped = await this.underStack(all, signal);
    const masked = await this.parts.secrets.maskRequest(shaped ?? all, all, this.stack);
    if (masked === (shaped ?? all)) return shaped;
    if (this.settings) this.settings.messages = [...masked];
    return masked;
  }

  private async underStack(all: Message[], signal?: AbortSignal): Promise<Message[] | undefined> {
    const { host, project, link, branch, selection, tools, models, protection, planner, report, secrets } = this.parts;
    const { prompt } = this;
    this.latest = this.settings = undefined;
    const turn = (this.turn ??= this.newTurn());
    const stack = (turn.stack = await unlessAborted(turn.resolving, signal));
    if (!turn.hasBegun) {
      await models.confirm(stack);
      selection.remember(stack);
      tools.enforce(stack?.tools);
    }
    const kind = turn.nextRequest();
    if (!stack) protection.noteRequest(undefined);
    const masking = secrets.maskingUnder(stack);
    if (masking) prompt?.takeOverForced(true);
    if (!stack && !(prompt && link.isAttached)) return prompt?.asPiWouldSend(all);
    if (!prompt) throw new Error("Pi made a request without starting a run.");

    prompt.takeOverForced(stack !== undefined);
    const messages = all.filter(isSent);
    const subject = {
      messages,
      kept: branch.kept,
      facts: { ...prompt.ofRequest(messages, stack ?? {}), ...branch.story },
      masking,
      withText: stack?.needsText ?? false,
    };
    const request = {
      requestId: randomUUID(),
      sessionName: secrets.maskKnown(host.pi.getSessionName()),
      kind,
      stack: stack && { selector: stack.selector, revision: stack.revision },
      status: turn.isPresumed ? selection.status() : undefined,
      place: {
        ...turn.placeIn(messages, host.ctx.sessionManager),
        files: touchedFiles(messages, host, project),
        isSwipe: turn.isSwipe,
      },
      variables: kind === "first" ? branch.variables : undefined,
      turn: turn.rendered,
    };
    const latest = { id: request.requestId, subject, place: request.place, turn };
    if (!stack) {
      // The request is only logged, so it does not wait.
      link.tell((api) => planner.plan(api, subject, request));
      this.latest = latest;
      return prompt.asPiWouldSend(all);
    }
    try {
      if (masking) secrets.maskAhead(all);
      const answer = await link.call((api) => planner.plan(api, subject, request), { signal });
      [this.latest, turn.isPresumed] = [latest, false];
      turn.rendered ??= answer.turn;
      if (answer.variables) branch.setVariables(answer.variables);
      if (answer.timers) branch.setTimers(answer.timers);
      branch.keep(answer.kept);
      protection.noteRequest(stack, answer.plan.ruleCounts);
      report.noteRequest(stack, answer.diagnostics, answer.plan.ruleCounts);
      this.settings = {
        cacheMarks: answer.plan.cacheMarks,
        sampling: answer.plan.sampling,
        messages: applyPlan(answer.plan, messages, stack),
      };
      return [...this.settings.messages];
    } catch (error) {
      if (!turn.isPresumed || errorCode(error) !== "CONFLICT") throw error;
      this.turn = turn.again(selection.resolve());
      return this.underStack(all, signal);
    }
  }

  private newTurn(): Turn {
    const { selection } = this.parts;
    const { isPresumable } = selection;
    return new Turn(isPresumable ? Promise.resolve(selection.stack) : selection.resolve(), isPresumable, this.stack);
  }
}
