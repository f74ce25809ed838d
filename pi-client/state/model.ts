import { isDeepStrictEqual } from "node:util";
import type { Api, Model } from "@earendil-works/pi-ai";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { type Facts, THINKING_LEVELS } from "../../shared/facts.ts";
import type { ActiveStack, ModelChoice } from "../../shared/pi-protocol.ts";
import { Queue } from "../../shared/queue.ts";
import type { ThinkingLevel } from "../../shared/stack-schema.ts";
import { didYouMean } from "../../shared/suggest.ts";
import { listOf, quote } from "../../shared/text.ts";
import { hasEnded, type Host, piArguments } from "../host.ts";
import type { Output } from "../output.ts";
import type { BranchState, HeldModel } from "./branch.ts";

const FIELDS = ["model", "thinkingLevel"] as const;
type Field = (typeof FIELDS)[number];
type Wanting = Pick<ActiveStack, "id" | Field>;

export interface ModelInUse {
  model?: Model<Api>;
  thinkingLevel: ThinkingLevel;
}

export function nameOf({ provider, id }: { provider: string; id: string }): string {
  return `${provider}/${id}`;
}

export function modelFacts(
  { ctx }: Host,
  model: Model<Api> | undefined,
  thinkingLevel: string,
): Pick<Facts, "model" | "traits"> {
  if (!model) return {};
  const { provider, id, api, contextWindow, compat, input } = model;
  return {
    model: { provider, id, api, contextWindow },
    traits: {
      compat: { ...compat },
      thinkingLevel,
      takesImages: input.includes("image"),
      maxTokens: model.maxTokens,
      isSignedIn: ctx.modelRegistry.isUsingOAuth(model),
    },
  };
}

/** Gives Pi the model and thinking level of a stack, once, and the former ones when the stack is left. */
export class ModelSwitch {
  /** What Pi started with, until the first stack is in force. */
  private atStart?: ModelChoice;
  private readonly switches = new Queue();

  constructor(
    private readonly host: Host,
    private readonly branch: BranchState,
    private readonly output: Output,
  ) {
    this.atStart = this.current;
  }

  get current(): ModelChoice {
    const { ctx, pi } = this.host;
    return { model: ctx.model && nameOf(ctx.model), thinkingLevel: pi.getThinkingLevel() };
  }

  get text(): string {
    const { model = "none", thinkingLevel } = this.current;
    return `Model: ${model}, thinking: ${thinkingLevel}`;
  }

  /** What Pi has under a stack with these values. If it cannot have that, it keeps its own. */
  under(wanted: ModelChoice | undefined, { isChosen = false } = {}): { inUse: ModelInUse; refusal?: string } {
    const { ctx, pi, lib } = this.host;
    const own = { model: ctx.model, thinkingLevel: pi.getThinkingLevel() };
    if (!this.isDue(wanted, isChosen)) return { inUse: own };
    const [asked, former] = [this.toSet(wanted, isChosen), this.former()];
    const name = asked.model ?? (wanted?.model ? undefined : former.model);
    const found = this.ifUsable(name);
    if (asked.model && !found) return { inUse: own, refusal: this.whyUnusable(asked.model) };

    const model = found ?? own.model;
    const level =
      asked.thinkingLevel ?? (wanted?.thinkingLevel ? undefined : former.thinkingLevel) ?? own.thinkingLevel;
    const levels = THINKING_LEVELS.filter((known) => model && lib.clampThinkingLevel(model, known) === known);
    if (asked.model && asked.thinkingLevel && !levels.includes(level)) {
      return { inUse: own, refusal: `${asked.model} has no thinking level "${level}". Use ${listOf(levels)}.` };
    }
    return { inUse: { model, thinkingLevel: model ? lib.clampThinkingLevel(model, level) : level } };
  }

  /** Throws if the user could not switch to this stack. */
  check(stack: Wanting | undefined): void {
    const { refusal } = this.under(stack, { isChosen: true });
    if (refusal) throw refused(stack, refusal);
  }

  /** Sets all or nothing. `isChosen`: the user picks the stack just now, so it also overrules flags and `/model`. */
  follow(stack: Wanting | undefined, { isChosen = false } = {}): Promise<void> {
    return this.switches.run(async () => {
      if (this.isDue(stack, isChosen)) await this.switchTo(stack, isChosen);
      this.atStart = undefined;
    });
  }

  /** Between runs, a refusal is only a warning. */
  followSoon(stack: Wanting | undefined): void {
    void this.follow(stack).catch((error: unknown) => hasEnded(this.host) || this.output.warnOnce(errorText(error)));
  }

  /** For a request whose model Pi has picked already. It must not go to another than the stack's. */
  async confirm(stack: Wanting | undefined): Promise<void> {
    const picked = this.current;
    await this.follow(stack);
    if (!isDeepStrictEqual(picked, this.current))
      throw new Error("The stack's model or level came too late for this request. Send your message again.");
  }

  /** Pi restores neither model nor level when it moves in the tree. `left` is what a stack held on the branch before. */
  followBranch(left?: HeldModel): Promise<void> {
    if (!left && !this.branch.model) return Promise.resolve();
    return this.switches.run(async () => {
      const entries = this.host.ctx.sessionManager.getBranch();
      const change = entries.findLast((entry) => entry.type === "model_change");
      const level = entries.findLast((entry) => entry.type === "thinking_level_change")?.thinkingLevel;
      const name = change ? nameOf({ provider: change.provider, id: change.modelId }) : left?.before.model;
      const thinkingLevel = THINKING_LEVELS.find((known) => known === level) ?? left?.before.thinkingLevel ?? "off";
      const model = this.ifUsable(name);
      if (name && !model) this.output.warn(`This branch was on ${name}, which Pi cannot use now.`);
      await this.set({ model, thinkingLevel });
    });
  }

  private isDue(wanted: ModelChoice | undefined, isChosen: boolean): boolean {
    return (
      (isChosen && setsAny(wanted)) || FIELDS.some((field) => wanted?.[field] !== this.branch.model?.wanted[field])
    );
  }

  private async switchTo(stack: Wanting | undefined, isChosen: boolean): Promise<void> {
    const [was, before, held] = [this.current, this.former(), this.branch.model];
    const asked = this.toSet(stack, isChosen);
    const { inUse, refusal } = this.under(stack, { isChosen });
    if (refusal) throw refused(stack, refusal);
    if (!(await this.set(inUse)) && asked.model) throw refused(stack, lacksKey(asked.model));
    const now = this.current;
    // What the user has changed, and the stack has not set anew, must still count as theirs.
    const isTheirs = (field: Field): boolean => Boolean(stack?.[field] && !asked[field] && held?.wanted[field]);
    const applied = choiceOf((field) => (isTheirs(field) ? held?.applied : now));
    this.branch.holdModel(setsAny(stack) ? { wanted: choiceOf(() => stack), before, applied } : undefined);

    if (asked.thinkingLevel && asked.thinkingLevel !== now.thinkingLevel) {
      this.output.warn(`${now.model} has no thinking level "${asked.thinkingLevel}", so it is "${now.thinkingLevel}".`);
    }
    if (!isChosen && asked.model && was.model !== now.model) {
      this.output.warn(`Stack "${stack?.id}" has switched the model from ${was.model ?? "none"} to ${now.model}.`);
    }
  }

  /** False if Pi refuses the model. A change of model resets the level, so that comes second. */
  private async set({ model, thinkingLevel }: ModelInUse): Promise<boolean> {
    const { pi } = this.host;
    if (model && nameOf(model) !== this.current.model && !(await pi.setModel(model).catch(() => false))) return false;
    pi.setThinkingLevel(thinkingLevel);
    return true;
  }

  /** The stack's values, but for those that it has set already, and those that the user's own choice beats. */
  private toSet(stack: ModelChoice | undefined, isChosen: boolean): ModelChoice {
    const { wanted } = this.branch.model ?? {};
    const isSettled = (field: Field): boolean =>
      (stack?.[field] === wanted?.[field] && stack?.model === wanted?.model) || this.wasChosenAtStart(field);
    return choiceOf((field) => (isChosen || !isSettled(field) ? stack : undefined));
  }

  private wasChosenAtStart(field: Field): boolean {
    if (!this.atStart) return false;
    const { model, thinking } = piArguments(this.host.lib);
    const flags = { model, thinkingLevel: thinking ?? THINKING_LEVELS.find((level) => model?.endsWith(`:${level}`)) };
    return flags[field] !== undefined || this.current[field] !== this.atStart[field];
  }

  /** What Pi would have with no stack: what the stack replaced, unless the user has chosen since. */
  private former(): ModelChoice {
    const [now, held] = [this.current, this.branch.model];
    return choiceOf((field) => (held && held.applied[field] === now[field] ? held.before : now));
  }

  private ifUsable(name: string | undefined): Model<Api> | undefined {
    const { modelRegistry } = this.host.ctx;
    return modelRegistry.getAll().find((model) => nameOf(model) === name && modelRegistry.hasConfiguredAuth(model));
  }

  private whyUnusable(name: string): string {
    const { modelRegistry } = this.host.ctx;
    if (modelRegistry.getAll().some((model) => nameOf(model) === name)) return lacksKey(name);
    const hint = didYouMean(name, modelRegistry.getAvailable().map(nameOf)) || " /model lists those that it has.";
    return `Pi has no model ${quote(name)}.${hint}`;
  }
}

function setsAny(wanted: ModelChoice | undefined): boolean {
  return FIELDS.some((field) => wanted?.[field]);
}

/** Takes each field from the choice that `source` names for it. */
function choiceOf(source: (field: Field) => ModelChoice | undefined): ModelChoice {
  return { model: source("model")?.model, thinkingLevel: source("thinkingLevel")?.thinkingLevel };
}

function lacksKey(name: string): string {
  return `Pi has no key for ${name}. /login adds one.`;
}

function refused(stack: Wanting | undefined, reason: string): ForgeError {
  return new ForgeError("UNPROCESSABLE_CONTENT", `Stack "${stack?.id}" cannot be activated. ${reason}`);
}
