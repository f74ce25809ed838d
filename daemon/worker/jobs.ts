import { LRUCache } from "lru-cache";
import type { BenchSample } from "../../shared/bench.ts";
import type { ModuleReport, Registrations } from "../../shared/catalog.ts";
import { type HistoryMessage, placeOfNewTurn, textMessage, textOf } from "../../shared/conversation.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type { Facts } from "../../shared/facts.ts";
import type { Variables } from "../../shared/json.ts";
import type {
  EarlierCopy,
  FileChange,
  PackageRender,
  PlanAnswer,
  PlanRequest,
  SentPatch,
  Snapshot,
  Sync,
} from "../../shared/pi-protocol.ts";
import type { RenderedTurn, RuleCount } from "../../shared/plan.ts";
import { permits } from "../../shared/policy.ts";
import type { Preview, PreviewNote, RequestView } from "../../shared/preview.ts";
import type { Rule, Stack } from "../../shared/stack-schema.ts";
import { viewsOf } from "../compiler/history.ts";
import { layOut, type RequestInput, untouchedPlan } from "../compiler/layout.ts";
import { checkPatterns } from "../compiler/lint/content.ts";
import { describe, requestView } from "../compiler/describe.ts";
import { isSlot, stopsRequest } from "../compiler/items.ts";
import { markerWrittenBy } from "../compiler/regex/markers.ts";
import { type BenchResult, tryRule } from "../compiler/regex/bench.ts";
import { RuleRunner } from "../compiler/regex/runner.ts";
import { finalizeRules, redactionRules, selectMessages } from "../compiler/regex/selection.ts";
import { type RuleTrial, type TrialInput, tryInStack } from "../compiler/regex/trial.ts";
import { renderTurn } from "../compiler/render.ts";
import { PLACEHOLDER_MESSAGE, sampleConversation, sampleFacts, sampleToolTraffic } from "../compiler/samples.ts";
import { packageMacro, packageSlot, type RenderInPi } from "../compiler/user-renderers.ts";
import { type Conversation, Conversations, encodePatch } from "./conversation.ts";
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
export interface PiSnapshot extends Snapshot {
  clientId: string;
}

export interface Trial {
  message?: string;
  followUp?: boolean;
  sampleHistory?: boolean;
  running?: boolean;
}

function parseTurn(json: string | undefined): RenderedTurn | undefined {
  return json === undefined ? undefined : (JSON.parse(json) as RenderedTurn);
}

function notesOn({ messages }: RequestView, { traits }: Facts, isStopped: boolean): PreviewNote[] {
  const notes: PreviewNote[] = [];
  if (traits?.takesImages === false && messages.some(({ images }) => images)) {
    notes.push({ code: "images", message: "This model takes no images, so Pi sends a short notice in their place." });
  }
  if (isStopped) notes.push({ code: "stopped", message: "This request would not be sent, because of the errors." });
  return notes;
}

/** Pi leaves its section out when no tool could read a skill, and a stack need not place it. */
function listsSkills({ items }: Stack, { systemPieces, messages }: RequestView): boolean {
  const slots = items.filter((item) => isSlot(item, "skills")).map(({ id }) => id);
  const pieces = [...systemPieces, ...messages.flatMap((message) => message.pieces)];
  return pieces.some(({ text, section, itemId = "" }) => text && (section === "skills" || slots.includes(itemId)));
}

/** What the main thread asks of the worker. */
export class Jobs {
  private readonly conversations = new Conversations();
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

  /** There is no answer if the findings stop the request. */
  async plan(
    request: PlanRequest,
    source: Versioned | undefined,
    audience: Required<Audience>,
  ): Promise<{ answer?: PlanAnswer; findings: Finding[] }> {
    const conversation = this.conversations.of(audience.pi.clientId);
    const { facts, messages, kept } = conversation.update(request.sync);
    const { place, variables = {} } = request;
    const stack = source && this.intern(source);
    const situation = { facts, conversation: messages, place, kept };
    const rendered =
      stack && request.kind === "first" ? await this.render(stack, audience, situation, variables) : undefined;
    const failures = stack && rendered?.turn.findings.filter((finding) => stopsRequest(stack, finding));
    if (failures?.length) return { findings: failures };

    const { plan, findings } = stack
      ? layOut({ ...situation, stack, turn: conversation.turn(rendered?.turn ?? parseTurn(request.turn)) })
      : { plan: untouchedPlan(facts, messages), findings: [] };
    // Explaining the request is for later readers, so the Pi does not wait for it.
    setImmediate(() =>
      this.host.logRequest(conversation.trace.entryFor(request, audience.pi.sessionId, { plan, facts, stack })),
    );
    const variablesChanged = rendered && JSON.stringify(rendered.variables) !== JSON.stringify(variables);
    const answer = {
      ...conversation.encode(plan),
      turn: rendered && JSON.stringify(rendered.turn),
      kept: rendered && plan.kept,
      variables: variablesChanged ? rendered.variables : undefined,
      diagnostics: this.modules.diagnostics(audience.projectCode),
    };
    return { answer, findings: stack ? [...findings, ...checkPatterns(stack, facts)] : [] };
  }

  /** The request that the next turn would make, by the same steps as `plan`. */
  async preview(
    source: Versioned,
    audience: Audience,
    trial: Trial,
    snapshot?: PiSnapshot,
  ): Promise<Preview & { findings: Finding[] }> {
    const stack = this.intern(source);
    const { facts, messages, kept } = snapshot
      ? this.previewed(snapshot)
      : {
          facts: sampleFacts(stack, this.project),
          messages: trial.sampleHistory ? sampleConversation() : [],
          kept: [],
        };
    const { running, message = trial.message, variables = {}, notes = [] } = snapshot ?? {};
    const asked = running ? messages : [...messages, textMessage(0, "user", message || PLACEHOLDER_MESSAGE)];
    const situation = { facts, conversation: asked, place: running?.place ?? placeOfNewTurn(asked) };
    const turn = parseTurn(running?.turn) ?? (await this.render(stack, audience, situation, variables)).turn;
    const conversation = trial.followUp ? [...asked, ...sampleToolTraffic()] : asked;
    const { plan, findings } = layOut({
      ...situation,
      stack,
      turn,
      conversation,
      kept: snapshot?.stackId === stack.id ? kept : [],
    });
    const view = requestView(describe(plan));
    return {
      ...view,
      sample: !snapshot,
      contextWindow: facts.model?.contextWindow,
      available: {
        tools: facts.toolCatalog,
        skills: facts.skills.map(({ name, description, disableModelInvocation }) => ({
          name,
          description,
          listed: listsSkills(stack, view) && !disableModelInvocation && permits(stack.skills, name),
        })),
      },
      notes: [
        ...notes,
        ...notesOn(
          view,
          facts,
          findings.some((finding) => stopsRequest(stack, finding)),
        ),
      ],
      findings: snapshot ? [...findings, ...checkPatterns(stack, facts)] : findings,
      diagnostics: [],
    };
  }

  /** Resolves once every request that was planned before is in the log. */
  logged(): Promise<void> {
    return new Promise((resolve) => setImmediate(resolve));
  }

  unmatchedPatterns(stack: Stack, snapshot: PiSnapshot): Finding[] {
    return checkPatterns(stack, this.previewed(snapshot).facts);
  }

  /** Runs the rules that act outside a request's layout: on a finished message, or on what a summary is made from. */
  rewrite(
    stack: Stack,
    purpose: "finalize" | "redact",
    messages: HistoryMessage[],
  ): { patches: SentPatch[]; ruleCounts: RuleCount[] } {
    const views = viewsOf(messages);
    const runner = new RuleRunner();
    runner.run(purpose === "finalize" ? finalizeRules(stack) : redactionRules(stack), { messages: views });
    const patches = views
      .filter((view) => view.parts !== view.original.parts)
      .map((view) => encodePatch(view, view.original));
    return { patches, ruleCounts: runner.counts() };
  }

  markerWrittenBy(stack: Stack, file: string, changes: FileChange[]): ReturnType<typeof markerWrittenBy> {
    return markerWrittenBy(stack, file, changes);
  }

  tryRule(rule: Rule, subject: string | PiSnapshot): BenchResult[] {
    if (typeof subject === "string") return tryRule(rule, [{ role: "sample", text: subject }]);
    const { messages } = this.previewed(subject);
    const texts = selectMessages(rule, viewsOf(messages)).flatMap(({ role, parts }) =>
      parts.filter((part) => part?.type === "text").map((part) => ({ role, text: textOf([part]) })),
    );
    return tryRule(rule, texts).filter((result) => result.matchCount);
  }

  tryInStack(
    source: Versioned,
    audience: Audience,
    rule: Rule,
    subject?: BenchSample | PiSnapshot,
  ): Promise<RuleTrial> {
    const stack = this.intern(source);
    const snapshot = subject && "clientId" in subject ? subject : undefined;
    const { facts = sampleFacts(stack, this.project), messages } = snapshot ? this.previewed(snapshot) : {};
    const render: TrialInput["render"] = async (situation) =>
      (await this.render(stack, audience, situation, snapshot?.variables ?? {})).turn;
    return tryInStack({ stack, rule, facts, render }, subject && "place" in subject ? subject : messages);
  }

  /** Lays out the history alone, which leaves the rules' results ready for the next turn, here and in the Pi. */
  prepare(clientId: string, stack: Stack, sync: Sync): Pick<PlanAnswer, "plan" | "serial"> {
    const conversation = this.conversations.of(clientId);
    const { facts, messages } = conversation.update({ ...sync, facts: sampleFacts(stack, this.project) });
    const place = { opening: -1, lastUser: -1, end: messages.length };
    return conversation.encode(
      layOut({ stack, facts, conversation: messages, place, turn: { items: [], findings: [] } }).plan,
    );
  }

  takeUp(clientId: string, sessionId: string): EarlierCopy | undefined {
    return this.conversations.takeUp(clientId, sessionId);
  }

  forget(clientId: string, sessionId: string): void {
    this.conversations.leave(clientId, sessionId);
  }

  cleanUp(): Promise<void> {
    return this.modules.cleanUp();
  }

  private async render(
    stack: Stack,
    { projectCode, pi }: Audience,
    { facts, conversation, place }: Pick<RequestInput, "facts" | "conversation" | "place">,
    sessionVariables: Variables,
  ): ReturnType<typeof renderTurn> {
    await this.modules.load(projectCode);
    const renderInPi: RenderInPi = (request) => this.host.renderInPi(pi?.clientId ?? "", request);
    const registry = this.modules.registry(projectCode, {
      macros: pi?.packages.macros.map((info) => packageMacro(info, renderInPi)) ?? [],
      slots: pi?.packages.slots.map((info) => packageSlot(info, renderInPi)) ?? [],
    });
    return renderTurn(
      { stack, facts, registry, conversation, sessionVariables, now: Date.now(), random: Math.random },
      place,
    );
  }

  private previewed({ clientId, sync }: PiSnapshot): ReturnType<Conversation["update"]> {
    return this.conversations.previewedBy(clientId).update(sync);
  }

  private intern({ revision, stack }: Versioned): Stack {
    const key = `${revision} ${stack.id}`;
    if (!this.stacks.has(key)) this.stacks.set(key, stack);
    return this.stacks.get(key) ?? stack;
  }
}
