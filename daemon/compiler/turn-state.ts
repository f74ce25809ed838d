import { BUILT_IN } from "../../shared/catalog.ts";
import type { HistoryMessage } from "../../shared/conversation.ts";
import type { Finding, Level, Span } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { Facts } from "../../shared/facts.ts";
import type { JsonPath, Variables } from "../../shared/json.ts";
import type { KeptMessage } from "../../shared/kept.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { LoreMemory } from "../../shared/lore.ts";
import type { MacroInfo, RenderHelpers, SlotInfo, VariableAccess, VariableScope } from "../../shared/module-api.ts";
import { createVariableAccess, type RenderSnapshot, staticValues } from "../../shared/render-context.ts";
import { createHelpers } from "../../shared/render-helpers.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";
import { countOf } from "../../shared/text.ts";
import { deepFreeze, promptOptions, templateRuntime } from "./environment.ts";
import { TurnLore } from "./lore/placement.ts";
import { inScene } from "./scene.ts";
import type { Work } from "./work.ts";

export interface MacroCall {
  rawArgs: string[];
  /** Arguments are expanded on demand, so that a branch not taken has no effects. */
  arg(index: number): Work<string>;
}

export interface Macro extends MacroInfo {
  expand(call: MacroCall, state: TurnState): string | Work<unknown>;
}

export interface Slot extends SlotInfo {
  /** Absent for the slots that the layout fills anew at each request. */
  render?(item: Item, state: TurnState): string | Work<unknown>;
}

export interface Registry {
  macros: Map<string, Macro>;
  slots: Map<string, Slot>;
}

export interface TurnInput {
  stack: Stack;
  facts: Facts;
  registry: Registry;
  conversation: HistoryMessage[];
  /** The messages that stand before the conversation. */
  greeting: KeptMessage[];
  lastUserMessage: string;
  /** Read on demand, since only a stack that prints it is sent its text. */
  lastReply: () => string;
  sessionVariables: Variables;
  lore?: LoreMemory;
  /** The kind of turn, as the `triggers` of lore name it. */
  generation?: "normal" | "swipe";
  now: number;
  random: () => number;
}

const NO_ARGUMENTS: MacroCall = {
  rawArgs: [],
  // eslint-disable-next-line require-yield -- there is nothing to wait for
  *arg() {
    return "";
  },
};

/** The state that all macros and slots of one turn share. */
export class TurnState {
  /** As the item that is being rendered sees it. */
  stack: Stack;
  readonly facts: Facts;
  readonly helpers: RenderHelpers;
  readonly store: Record<VariableScope, Variables>;
  variables: VariableAccess;
  readonly runtime: Record<string, unknown>;
  readonly findings: Finding[] = [];
  /** Where findings point: the part of the stack that is being rendered. */
  path: JsonPath = [];
  /** Once true, a variable or a renderer may print the user's message under another name. */
  userMessageRead = false;
  lore = new TurnLore();

  private readonly extensionValues = new Map<string, unknown>();
  private readonly rendering: string[] = [];
  private storedChars = 0;

  constructor(readonly input: TurnInput) {
    this.stack = inScene(input.stack, input.facts.scene);
    this.facts = input.facts;
    this.helpers = createHelpers(input.facts.utcOffsetMinutes);
    this.store = { turn: {}, session: structuredClone(input.sessionVariables) };
    this.variables = createVariableAccess(this.stack, { variables: this.store });
    this.runtime = deepFreeze(templateRuntime(input, this.helpers));
  }

  readAs(stack: Stack): void {
    if (stack === this.stack) return;
    this.stack = inScene(stack, this.facts.scene);
    this.variables = createVariableAccess(this.stack, { variables: this.store });
  }

  report(level: Level, code: string, message: string, span?: Span): void {
    if (this.findings.length >= LIMITS.diagnosticsPerStack && level !== "error") return;
    this.findings.push({ level, code, message, path: this.path, span });
  }

  holdsUserMessage(text: string): boolean {
    return this.userMessageRead && text.includes(this.input.lastUserMessage);
  }

  checkSize(chars: number): void {
    if (chars <= LIMITS.outputChars) return;
    const limit = countOf(LIMITS.outputChars, "character");
    throw new ForgeError("PAYLOAD_TOO_LARGE", `Stack "${this.stack.id}" makes more than the limit of ${limit}.`);
  }

  setVariable(scope: VariableScope, name: string, value: string): void {
    const previous = this.variables.get(name, scope);
    this.storedChars += value.length - (typeof previous === "string" ? previous.length : 0);
    this.checkSize(this.storedChars);
    this.variables.set(scope, name, value);
  }

  replaceVariables(variables: Record<VariableScope, Variables>): void {
    for (const scope of ["turn", "session"] as const) {
      for (const name of Object.keys(this.store[scope])) this.variables.clear(scope, name);
      for (const [name, value] of Object.entries(variables[scope])) this.variables.set(scope, name, value);
    }
  }

  *expand(macro: Macro, call = NO_ARGUMENTS): Work<unknown> {
    const result = macro.expand(call, this);
    return typeof result === "string" ? result : yield* result;
  }

  /** The value of `extensions.<name>`: a user's macro, rendered once for the turn. */
  *extension(name: string): Work<unknown> {
    const macro = this.input.registry.macros.get(name);
    if (!macro || macro.source === BUILT_IN) return undefined;
    if (this.extensionValues.has(name)) return this.extensionValues.get(name);
    if (this.rendering.includes(name))
      throw new Error(`it depends on itself (${[...this.rendering, name].join(" > ")})`);
    if (this.rendering.length >= LIMITS.macroDependencyDepth) {
      throw new Error(`its dependencies go deeper than the limit of ${LIMITS.macroDependencyDepth}`);
    }
    this.rendering.push(name);
    try {
      this.extensionValues.set(name, yield* this.expand(macro));
    } finally {
      this.rendering.pop();
    }
    return this.extensionValues.get(name);
  }

  /** Renders what a user's macro or slot depends on, then describes the turn to it. */
  *snapshotFor({ dependencies = [] }: MacroInfo): Work<RenderSnapshot> {
    for (const path of dependencies) {
      if (path.startsWith("extensions.")) yield* this.extension(path.slice("extensions.".length));
    }
    this.userMessageRead = true;
    const { stack } = this;
    const { facts, now, lastUserMessage } = this.input;
    const extensions = Object.freeze(Object.fromEntries(this.extensionValues));
    return {
      // A snapshot may travel to a Pi at each call, and lorebooks are large.
      stack: deepFreeze({ ...stack, $lorebooks: undefined }),
      now,
      utcOffsetMinutes: facts.utcOffsetMinutes,
      env: Object.freeze({ runtime: this.runtime, parameters: staticValues(stack), extensions }),
      runtime: {
        options: promptOptions(deepFreeze(facts)),
        ctx: { cwd: facts.cwd, sessionId: facts.sessionId, model: facts.model },
        model: facts.model,
        latestUserMessage: lastUserMessage,
        variables: this.store,
      },
    };
  }
}
