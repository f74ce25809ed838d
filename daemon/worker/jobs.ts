import { LRUCache } from "lru-cache";
import type { ModuleReport, Registrations } from "../../shared/catalog.ts";
import { type HistoryMessage, textMessage, textOf } from "../../shared/conversation.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type { Facts } from "../../shared/facts.ts";
import type { Variables } from "../../shared/json.ts";
import type { PackageRender, PlanAnswer, PlanRequest, Sync } from "../../shared/pi-protocol.ts";
import type { Patch, RenderedTurn, RuleCount } from "../../shared/plan.ts";
import type { Preview } from "../../shared/preview.ts";
import type { Rule, Stack } from "../../shared/stack-schema.ts";
import { viewsOf } from "../compiler/history.ts";
import { layOut, untouchedPlan } from "../compiler/layout.ts";
import { checkPatterns } from "../compiler/lint/content.ts";
import { viewPlan } from "../compiler/preview.ts";
import { type BenchResult, tryRule } from "../compiler/regex/bench.ts";
import { RuleRunner } from "../compiler/regex/runner.ts";
import { finalizeRules, redactionRules, selectMessages } from "../compiler/regex/selection.ts";
import { renderTurn } from "../compiler/render.ts";
import { PLACEHOLDER_MESSAGE, sampleConversation, sampleFacts, sampleToolTraffic } from "../compiler/samples.ts";
import { packageMacro, packageSlot, type RenderInPi } from "../compiler/user-renderers.ts";
import { Conversation } from "./conversation.ts";
import { traceRequest } from "./request-trace.ts";
import type { LogEntry } from "../sessions/request-log.ts";
import type { Modules } from "./modules/modules.ts";

/** What the worker asks of the main thread. */
export interface Host {
  moduleNumbered(number: number, file: string): void;
  renderInPi(clientId: string, request: PackageRender): ReturnType<RenderInPi>;
  logRequest(entry: LogEntry): void;
}

/** Whose macros and slots a compile may use. */
export interface Audience {
  projectCode: boolean;
  pi?: { clientId: string; sessionId: string; packages: Registrations };
}

export interface Versioned {
  revision: string;
  stack: Stack;
}

/** A Pi's own conversation and variables, brought up to date for a preview. */
export interface Snapshot {
  clientId: string;
  sync: Sync;
  variables: Variables;
}

export interface Trial {
  message?: string;
  followUp?: boolean;
  sampleHistory?: boolean;
}

/** What the main thread asks of the worker. */
export class Jobs {
  private readonly conversations = new Map<string, Conversation>();
  /** Parsed templates hang on a stack's objects, so the first copy of each revision is the one to use. */
  private readonly stacks = new LRUCache<string, Stack>({ max: 16 });

  constructor(
    private readonly project: string,
    private readonly modules: Modules,
    private readonly host: Pick<Host, "renderInPi" | "logRequest">,
  ) {}

  async moduleReport(projectCode: boolean): Promise<ModuleReport> {
    await this.modules.load(projectCode);
    return this.modules.report(projectCode);
  }

  async plan(
    request: PlanRequest,
    source: Versioned | undefined,
    audience: Required<Audience>,
  ): Promise<PlanAnswer & { findings: Finding[] }> {
    const { clientId, sessionId } = audience.pi;
    const conversation = this.conversation(clientId);
    const { facts, messages } = conversation.update(request.sync);
    const stack = source && this.intern(source);
    const isFirst = request.kind === "first";
    const rendered =
      stack && isFirst ? await this.render(stack, audience, facts, messages, request.variables ?? {}) : undefined;
    const { plan, findings } = stack
      ? layOut({
          stack,
          facts,
          conversation: messages,
          turnEnd: request.turnEnd,
          turn: conversation.turn(
            rendered?.turn ?? (request.turn ? (JSON.parse(request.turn) as RenderedTurn) : undefined),
          ),
        })
      : { plan: untouchedPlan(facts, messages), findings: [] };
    // Explaining the request is for later readers, so the Pi does not wait for it.
    setImmediate(() =>
      this.host.logRequest(traceRequest(conversation, { request, sessionId, stack, plan, facts, messages })),
    );
    const variablesChanged = rendered && JSON.stringify(rendered.variables) !== JSON.stringify(request.variables ?? {});
    return {
      ...conversation.encode(plan),
      turn: rendered && JSON.stringify(rendered.turn),
      variables: variablesChanged ? rendered.variables : undefined,
      findings: stack ? [...findings, ...checkPatterns(stack, facts)] : [],
      diagnostics: this.modules.diagnostics(audience.projectCode),
    };
  }

  /** The request that the next turn would make, by the same steps as `plan`. */
  async preview(
    source: Versioned,
    audience: Audience,
    trial: Trial,
    snapshot?: Snapshot,
  ): Promise<Preview & { findings: Finding[] }> {
    const stack = this.intern(source);
    const { facts, messages } = snapshot
      ? this.conversation(`${snapshot.clientId} preview`).update(snapshot.sync)
      : { facts: sampleFacts(stack, this.project), messages: trial.sampleHistory ? sampleConversation() : [] };
    const asked = [...messages, textMessage(0, "user", trial.message || PLACEHOLDER_MESSAGE)];
    const { turn } = await this.render(stack, audience, facts, asked, snapshot?.variables ?? {});
    const conversation = trial.followUp ? [...asked, ...sampleToolTraffic()] : asked;
    const { plan, findings } = layOut({ stack, facts, conversation, turn, turnEnd: asked.length });
    return {
      ...viewPlan(plan, conversation, facts),
      sample: !snapshot,
      contextWindow: facts.model?.contextWindow,
      available: {
        tools: facts.toolCatalog,
        skills: facts.skills.map(({ name, description }) => ({ name, description })),
      },
      findings: snapshot ? [...findings, ...checkPatterns(stack, facts)] : findings,
      diagnostics: [],
    };
  }

  unmatchedPatterns(stack: Stack, snapshot: Snapshot): Finding[] {
    return checkPatterns(stack, this.conversation(`${snapshot.clientId} preview`).update(snapshot.sync).facts);
  }

  /** Runs the rules that act outside a request's layout: on a finished message, or on what a summary is made from. */
  rewrite(
    stack: Stack,
    purpose: "finalize" | "redact",
    messages: HistoryMessage[],
  ): { patches: Patch[]; ruleCounts: RuleCount[] } {
    const views = viewsOf(messages);
    const runner = new RuleRunner();
    runner.run(purpose === "finalize" ? finalizeRules(stack) : redactionRules(stack), { messages: views });
    const patches = views
      .filter((view) => view.parts !== view.original.parts)
      .map(({ index, parts, rules }) => ({ index, parts, rules }));
    return { patches, ruleCounts: runner.counts() };
  }

  tryRule(rule: Rule, subject: string | Snapshot): BenchResult[] {
    if (typeof subject === "string") return tryRule(rule, [{ role: "sample", text: subject }]);
    const { messages } = this.conversation(`${subject.clientId} preview`).update(subject.sync);
    const texts = selectMessages(rule, messages).flatMap(({ role, parts }) =>
      parts.filter((part) => part.type === "text").map((part) => ({ role, text: textOf([part]) })),
    );
    return tryRule(rule, texts).filter((result) => result.matchCount);
  }

  forget(clientId: string): void {
    this.conversations.delete(clientId);
    this.conversations.delete(`${clientId} preview`);
    // With no Pi left, the pause delays nobody.
    if (!this.conversations.size) globalThis.gc?.({ type: "major", execution: "sync", flavor: "last-resort" });
  }

  cleanUp(): Promise<void> {
    return this.modules.cleanUp();
  }

  private async render(
    stack: Stack,
    { projectCode, pi }: Audience,
    facts: Facts,
    conversation: HistoryMessage[],
    sessionVariables: Variables,
  ): ReturnType<typeof renderTurn> {
    await this.modules.load(projectCode);
    const renderInPi: RenderInPi = (request) => this.host.renderInPi(pi?.clientId ?? "", request);
    const registry = this.modules.registry(projectCode, {
      macros: pi?.packages.macros.map((info) => packageMacro(info, renderInPi)) ?? [],
      slots: pi?.packages.slots.map((info) => packageSlot(info, renderInPi)) ?? [],
    });
    return renderTurn({ stack, facts, registry, conversation, sessionVariables, now: Date.now(), random: Math.random });
  }

  private intern({ revision, stack }: Versioned): Stack {
    const key = `${revision} ${stack.id}`;
    if (!this.stacks.has(key)) this.stacks.set(key, stack);
    return this.stacks.get(key) ?? stack;
  }

  private conversation(key: string): Conversation {
    const conversation = this.conversations.get(key) ?? new Conversation();
    this.conversations.set(key, conversation);
    return conversation;
  }
}
