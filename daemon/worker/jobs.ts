import type { ModuleReport } from "../../shared/catalog.ts";
import type { HistoryMessage } from "../../shared/conversation.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type {
  EarlierCopy,
  FileChange,
  PackageRender,
  PlanAnswer,
  PlanRequest,
  SentPatch,
  Sync,
} from "../../shared/pi-protocol.ts";
import type { RuleCount } from "../../shared/plan.ts";
import type { Masking } from "../../shared/secrets.ts";
import { viewsOf } from "../compiler/history.ts";
import { layOut, untouchedPlan } from "../compiler/layout.ts";
import { checkPatterns } from "../compiler/lint/policy.ts";
import { stopsRequest } from "../compiler/items.ts";
import { markerWrittenBy } from "../compiler/regex/markers.ts";
import { RuleRunner } from "../compiler/regex/runner.ts";
import { finalizeRules, redactionRules } from "../compiler/regex/selection.ts";
import { sampleFacts } from "../compiler/samples.ts";
import type { RenderInPi } from "../compiler/user-renderers.ts";
import { type Conversations, encodePatch } from "./conversation.ts";
import type { LogEntry } from "../sessions/request-log.ts";
import type { Modules } from "./modules/modules.ts";
import type { Maskers } from "./masking.ts";
import type { HeldStacks } from "./held-stacks.ts";
import { type Audience, parseTurn, type Renderer } from "./renderer.ts";
import type { RequestTrace } from "./request-trace.ts";

/** Explaining a request is for later readers, so it leaves the cores to the Pi that is still sending it. */
const LOG_DELAY_MS = 100;

/** What the worker asks of the main thread. */
export interface Host {
  moduleNumbered(number: number, file: string): void;
  renderInPi(clientId: string, request: PackageRender): ReturnType<RenderInPi>;
  logRequest(entry: LogEntry): void;
}

/** What a Pi's requests ask of the worker. */
export class Jobs {
  private readonly unlogged: (() => void)[] = [];
  private logging = Promise.resolve();

  constructor(
    private readonly project: string,
    private readonly stacks: HeldStacks,
    private readonly conversations: Conversations,
    private readonly renderer: Renderer,
    private readonly modules: Modules,
    private readonly maskers: Maskers,
    private readonly host: Pick<Host, "logRequest">,
  ) {}

  async moduleReport(projectCode: boolean): Promise<ModuleReport> {
    await this.modules.load(projectCode);
    return this.modules.report(projectCode);
  }

  /** There is no answer if the findings stop the request. */
  async plan(
    request: PlanRequest,
    digest: string | undefined,
    audience: Required<Audience>,
  ): Promise<{ answer?: PlanAnswer; findings: Finding[] }> {
    const conversation = this.conversations.of(audience.pi.clientId);
    const { facts, messages, kept } = conversation.update(request.sync);
    const { place, variables = {} } = request;
    const { masking } = conversation;
    this.maskers.expect(masking);
    const stack = digest === undefined ? undefined : this.stacks.get(digest);
    const situation = { facts, conversation: messages, place, kept };
    const rendered =
      stack && request.kind === "first" ? await this.renderer.render(stack, audience, situation, variables) : undefined;
    const failures = stack && rendered?.turn.findings.filter((finding) => stopsRequest(stack, finding));
    if (failures?.length) return { findings: failures };

    const { plan, findings } = stack
      ? layOut({ ...situation, stack, turn: conversation.turn(rendered?.turn ?? parseTurn(request.turn)) })
      : { plan: untouchedPlan(facts, messages), findings: [] };
    const planned = { plan, facts, stack, at: Date.now() };
    this.logSoon(() => this.log(conversation.trace.entryFor(request, audience.pi.sessionId, planned), masking));
    const variablesChanged = rendered && JSON.stringify(rendered.variables) !== JSON.stringify(variables);
    const answer = {
      ...conversation.encode(plan),
      turn: rendered && JSON.stringify(rendered.turn),
      // A turn's own copies were handed over with its first request.
      kept: rendered?.greeted.concat(plan.kept) ?? plan.kept.filter(({ turn }) => turn.role === "toolResult"),
      timers: rendered?.timers,
      variables: variablesChanged ? rendered.variables : undefined,
      diagnostics: this.modules.diagnostics(audience.projectCode),
    };
    return { answer, findings: stack ? [...findings, ...checkPatterns(stack, facts)] : [] };
  }

  /** Resolves once every request that was planned before is in the log. */
  logged(): Promise<void> {
    for (const log of this.unlogged.splice(0)) log();
    return this.logging;
  }

  /** Runs the rules that act outside a request's layout: on a finished message, or on what a summary is made from. */
  rewrite(
    digest: string,
    purpose: "finalize" | "redact",
    messages: HistoryMessage[],
  ): { patches: SentPatch[]; ruleCounts: RuleCount[] } {
    const stack = this.stacks.get(digest);
    const views = viewsOf(messages);
    const runner = new RuleRunner();
    runner.run(purpose === "finalize" ? finalizeRules(stack) : redactionRules(stack), { messages: views });
    const patches = views
      .filter((view) => view.parts !== view.original.parts)
      .map((view) => encodePatch(view, view.original));
    return { patches, ruleCounts: runner.counts() };
  }

  markerWrittenBy(digest: string, file: string, changes: FileChange[]): ReturnType<typeof markerWrittenBy> {
    return markerWrittenBy(this.stacks.get(digest), file, changes);
  }

  /** Lays out the history alone, which leaves the rules' results ready for the next turn, here and in the Pi. */
  prepare(clientId: string, digest: string, sync: Sync): Pick<PlanAnswer, "plan" | "serial"> {
    const stack = this.stacks.get(digest);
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

  private logSoon(log: () => void): void {
    if (this.unlogged.push(log) === 1) setTimeout(() => void this.logged(), LOG_DELAY_MS);
  }

  /** An entry whose texts cannot be masked goes without them. */
  private log({ change, ...entry }: ReturnType<RequestTrace["entryFor"]>, masking: Masking | undefined): void {
    this.logging = this.logging.then(async () => {
      const shown = change && (await this.maskers.showing(masking, change).catch(() => undefined));
      this.host.logRequest({ ...entry, change: shown });
    });
  }
}
