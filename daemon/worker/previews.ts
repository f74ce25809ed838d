import { relative, resolve, sep } from "node:path";
import type { BenchSample } from "../../shared/bench.ts";
import { placeOfNewTurn, textMessage, textOf } from "../../shared/conversation.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type { Facts } from "../../shared/facts.ts";
import type { Interlude, SentPlan, Snapshot } from "../../shared/pi-protocol.ts";
import { permits } from "../../shared/policy.ts";
import type { Preview, PreviewNote, RequestView } from "../../shared/preview.ts";
import type { Rule, Stack } from "../../shared/stack-schema.ts";
import { viewsOf } from "../compiler/history.ts";
import { layOut } from "../compiler/layout.ts";
import { checkPatterns } from "../compiler/lint/policy.ts";
import { describe, requestView } from "../compiler/describe.ts";
import { isSlot, stopsRequest } from "../compiler/items.ts";
import { type BenchResult, tryRule } from "../compiler/regex/bench.ts";
import { selectMessages } from "../compiler/regex/selection.ts";
import { type RuleTrial, type TrialInput, tryInStack } from "../compiler/regex/trial.ts";
import { PLACEHOLDER_MESSAGE, sampleConversation, sampleFacts, sampleToolTraffic } from "../compiler/samples.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { type Conversation, type Conversations, encodePatch, encodePlan } from "./conversation.ts";
import { contextFilesOf } from "./context-files.ts";
import type { HeldStacks } from "./held-stacks.ts";
import type { Maskers } from "./masking.ts";
import { type Audience, parseTurn, type Renderer } from "./renderer.ts";

/** A Pi's own conversation and variables, brought up to date for a preview. */
export interface PiSnapshot extends Snapshot {
  clientId: string;
}

export interface Trial {
  message?: string;
  followUp?: boolean;
  /** Shows the follow-up to a call that reads this file of the project. */
  path?: string;
  sampleHistory?: boolean;
  running?: boolean;
}

const ONLY_MACROS: Finding = {
  level: "error",
  code: "empty-message",
  path: [],
  message: "The message holds only macros. Pi runs them, and sends nothing.",
};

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

/** What only a running Pi can tell: the patterns that match nothing there, and a model that it lacks. */
function checkInPi(stack: Stack, facts: Facts, { modelRefusal: message }: Snapshot): Finding[] {
  const refusals: Finding[] = message
    ? [{ level: "warning", code: "model-unavailable", path: ["model"], message }]
    : [];
  return [...checkPatterns(stack, facts), ...refusals];
}

/** The jobs that try a stack or a rule out, and send nothing. */
export class Previews {
  constructor(
    private readonly paths: Paths,
    private readonly stacks: HeldStacks,
    private readonly conversations: Conversations,
    private readonly renderer: Renderer,
    private readonly maskers: Maskers,
  ) {}

  /** The request that the next turn would make, by the same steps as `plan`. */
  async preview(
    digest: string,
    audience: Audience,
    trial: Trial,
    snapshot?: PiSnapshot,
  ): Promise<Preview & { findings: Finding[] }> {
    const stack = this.stacks.get(digest);
    const { facts, plan, findings } = await this.nextRequest(digest, audience, trial, snapshot);
    const masking = snapshot ? snapshot.masking : this.maskers.withoutPi(stack.secrets);
    const view = await this.maskers.view(masking, requestView(describe(plan)), () =>
      plan.conversation.map(({ parts }) => textOf(parts)),
    );
    return {
      ...view,
      settings: {
        model: stack.model && (snapshot && facts.model ? `${facts.model.provider}/${facts.model.id}` : stack.model),
        thinkingLevel: stack.thinkingLevel && (facts.traits?.thinkingLevel ?? stack.thinkingLevel),
        sampling: plan.sampling,
        compaction: stack.compaction?.instructions,
      },
      sample: !snapshot,
      contextWindow: facts.model?.contextWindow,
      available: {
        models: snapshot?.models ?? [],
        tools: facts.toolCatalog,
        skills: facts.skills.map(({ name, description, disableModelInvocation }) => ({
          name,
          description,
          listed: listsSkills(stack, view) && !disableModelInvocation && permits(stack.skills, name),
        })),
      },
      notes: [
        ...(snapshot?.notes ?? []),
        ...notesOn(
          view,
          facts,
          findings.some((finding) => stopsRequest(stack, finding)),
        ),
      ],
      findings: [
        ...findings,
        ...(snapshot ? checkInPi(stack, facts, snapshot) : []),
        ...(await this.secretsIn(digest)),
      ],
      diagnostics: [],
    };
  }

  /** The plan that `preview` describes, in the form that a Pi applies, and the findings that stop it. */
  async planToTry(
    digest: string,
    audience: Audience,
    snapshot: PiSnapshot,
  ): Promise<{ plan: SentPlan; message: string; failures: Finding[] }> {
    const stack = this.stacks.get(digest);
    const { plan, message, findings } = await this.nextRequest(digest, audience, {}, snapshot);
    const failures = findings.filter((found) => stopsRequest(stack, found));
    return { plan: encodePlan(plan, encodePatch), message, failures };
  }

  /** The greeting of an empty conversation. One that fails is left to the first turn, which says why. */
  async greet(digest: string, audience: Audience, snapshot: PiSnapshot, number?: number): Promise<Interlude> {
    const stack = this.stacks.get(digest);
    const { facts, messages: conversation, kept } = this.previewed(snapshot);
    const before = snapshot.greeting?.variablesBefore ?? snapshot.variables;
    const { greeted, variables, findings } = await this.renderer.greet(
      stack,
      audience,
      { facts, conversation, kept },
      before,
      number,
    );
    if (findings.some((found) => stopsRequest(stack, found))) return { text: "", greeted: [], variables: before };
    return { text: greeted.map(({ text }) => text).join("\n\n"), greeted, variables };
  }

  expand(digest: string, audience: Audience, snapshot: PiSnapshot, typed: string): Promise<Interlude> {
    const { facts, messages: conversation, kept } = this.previewed(snapshot);
    return this.renderer.expand(
      this.stacks.get(digest),
      audience,
      { facts, conversation, kept },
      snapshot.variables,
      typed,
    );
  }

  checkInPi(digest: string, snapshot: PiSnapshot): Finding[] {
    return checkInPi(this.stacks.get(digest), this.previewed(snapshot).facts, snapshot);
  }

  secretsIn(digest: string): Promise<Finding[]> {
    // A file that cannot be read is reported by the request that needs it.
    return this.maskers.findIn(this.stacks.get(digest)).catch(() => []);
  }

  async tryRule(rule: Rule, subject: string | PiSnapshot): Promise<BenchResult[]> {
    if (typeof subject === "string") return tryRule(rule, [{ role: "sample", text: subject }]);
    const { messages } = this.previewed(subject);
    const texts = selectMessages(rule, viewsOf(messages)).flatMap(({ role, parts }) =>
      parts.filter((part) => part?.type === "text").map((part) => ({ role, text: textOf([part]) })),
    );
    return this.maskers.bench(
      subject.masking,
      tryRule(rule, texts).filter((result) => result.matchCount),
    );
  }

  async tryInStack(
    digest: string,
    audience: Audience,
    rule: Rule,
    subject?: BenchSample | PiSnapshot,
  ): Promise<RuleTrial> {
    const stack = this.stacks.get(digest);
    const snapshot = subject && "clientId" in subject ? subject : undefined;
    const { facts = this.factsWithoutPi(stack), messages } = snapshot ? this.previewed(snapshot) : {};
    const render: TrialInput["render"] = async (situation) =>
      (await this.renderer.render(stack, audience, situation, snapshot?.variables ?? {})).turn;
    const trial = await tryInStack({ stack, rule, facts, render }, subject && "place" in subject ? subject : messages);
    return { ...trial, results: await this.maskers.bench(snapshot?.masking, trial.results) };
  }

  private async nextRequest(
    digest: string,
    audience: Audience,
    trial: Trial,
    snapshot?: PiSnapshot,
  ): Promise<ReturnType<typeof layOut> & { facts: Facts; message: string }> {
    const stack = this.stacks.get(digest);
    const { facts, messages, kept } = snapshot
      ? this.previewed(snapshot)
      : {
          facts: this.factsWithoutPi(stack),
          messages: trial.sampleHistory ? sampleConversation() : [],
          kept: [],
        };
    const { running, greeting, message: typed = trial.message } = snapshot ?? {};
    const before = { facts, conversation: messages, kept: snapshot?.stackId === stack.id ? kept : [] };
    let { variables = {} } = snapshot ?? {};
    // Until the first turn, a Pi greets anew with each version of the stack.
    if (greeting && greeting.revision !== digest)
      ({ greeted: before.kept, variables } = await this.renderer.greet(
        stack,
        audience,
        before,
        greeting.variablesBefore,
      ));
    const said = await this.renderer.expand(stack, audience, before, variables, typed || PLACEHOLDER_MESSAGE);
    const asked = running ? messages : [...messages, textMessage(0, "user", said.text)];
    const place = running?.place ?? { ...placeOfNewTurn(asked), files: trial.followUp ? [] : snapshot?.files };
    const situation = { facts, conversation: asked, place, kept: before.kept.concat(said.greeted) };
    const turn =
      parseTurn(running?.turn) ?? (await this.renderer.render(stack, audience, situation, said.variables)).turn;
    const conversation = (trial.followUp ?? false) || trial.path ? [...asked, ...sampleToolTraffic()] : asked;
    const laidOut = layOut({
      ...situation,
      stack,
      turn,
      conversation,
      place: trial.path ? { ...place, files: [this.inProject(trial.path)] } : place,
    });
    const findings = typed?.trim() && !said.text.trim() ? [...laidOut.findings, ONLY_MACROS] : laidOut.findings;
    return { plan: laidOut.plan, findings, facts, message: said.text };
  }

  private factsWithoutPi(stack: Stack): Facts {
    return sampleFacts(stack, this.paths.project, contextFilesOf(this.paths));
  }

  private inProject(path: string): string {
    return relative(this.paths.project, resolve(this.paths.project, path)).replaceAll(sep, "/");
  }

  private previewed({ clientId, sync }: PiSnapshot): ReturnType<Conversation["update"]> {
    return this.conversations.previewedBy(clientId).update(sync);
  }
}
