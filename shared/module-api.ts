/** The types that users' modules and other Pi packages are written against. */

export interface SlotOption {
  type: "boolean" | "string" | "number" | "enum" | "stringArray";
  description?: string;
  default?: unknown;
  values?: readonly string[];
  min?: number;
  max?: number;
  integer?: boolean;
}

export interface MacroArgument {
  name: string;
  description?: string;
  required?: boolean;
  variadic?: boolean;
  expansion?: string;
}

export interface MacroInfo {
  name: string;
  description?: string;
  source?: string;
  args?: MacroArgument[];
  /** Macros to render first, each as `extensions.<name>`. */
  dependencies?: string[];
}

export interface SlotInfo {
  name: string;
  description?: string;
  source?: string;
  options?: Record<string, SlotOption>;
  dependencies?: string[];
}

export interface MacroDefinition extends MacroInfo {
  /** Returns the macro's value, or a promise of it. */
  render(context: MacroContext): unknown;
}

export interface SlotDefinition extends SlotInfo {
  /** Returns the slot's text, or a promise of it. */
  render(context: SlotContext): unknown;
}

export type VariableScope = "turn" | "session";

export interface VariableAccess {
  /** Without a scope: turn, then session, then static. */
  get(name: string, scope?: VariableScope | "static"): unknown;
  set(scope: VariableScope, name: string, value: unknown): void;
  clear(scope: VariableScope, name: string): void;
  toMacroText(value: unknown): string;
  toPromptText(value: unknown): string;
}

export interface StackSnapshot {
  id: string;
  variables?: Record<string, string>;
  parameters?: Record<string, unknown>;
  [key: string]: unknown;
}

export interface ItemSnapshot {
  id: string;
  options?: Record<string, unknown>;
  [key: string]: unknown;
}

export interface ModelSnapshot {
  provider: string;
  id: string;
  api: string;
}

export interface RuntimeSnapshot {
  /** Pi's prompt options. */
  options: {
    cwd: string;
    selectedTools: string[];
    toolSnippets: Record<string, string>;
    toolGuidelines: Record<string, string[]>;
    promptGuidelines: string[];
    appendSystemPrompt: string;
    contextFiles: { path: string; content: string }[];
    skills: { name: string; description: string; filePath: string }[];
  };
  /** Plain data: Pi's live context cannot cross into the daemon. */
  ctx: { cwd: string; sessionId: string; model?: ModelSnapshot };
  model?: ModelSnapshot;
  latestUserMessage: string;
  now: Date;
  variables: Record<VariableScope, Record<string, unknown>>;
}

/** What schema 2 templates see. Frozen. */
export interface TemplateEnvironment {
  runtime: Readonly<Record<string, unknown>>;
  parameters: Readonly<Record<string, unknown>>;
  extensions: Readonly<Record<string, unknown>>;
}

export interface RenderHelpers {
  escapeXml(text: string): string;
  formatDate(date: Date): string;
  formatTime(date: Date): string;
  normalizePath(path: string): string;
  selectedToolNames(stack: StackSnapshot, runtime: RuntimeSnapshot): string[];
  slotTextFormat(item: ItemSnapshot, options?: { allowJson?: boolean }): "xml" | "plain" | "json";
  plainBullet(label: string, value: string): string;
  plainContinuation(value: string, indent: string | number): string;
  indentPlainBlock(value: string, indent: string | number): string;
}

export interface RenderContext {
  stack: StackSnapshot;
  runtime: RuntimeSnapshot;
  env: TemplateEnvironment;
  helpers: RenderHelpers;
  variables: VariableAccess;
}

export interface MacroContext extends RenderContext {
  name: string;
  command: string;
  rawArgs: string[];
  expandArg(index: number): string;
  expandJoinedArgs(from: number): string;
}

export interface SlotContext extends RenderContext {
  item: ItemSnapshot;
  /** The item's options, with the declared defaults applied. */
  options: Record<string, unknown>;
  /** Push here to report a problem to the user. */
  diagnostics: { level: string; message: string }[];
  format(options?: { allowJson?: boolean }): "xml" | "plain" | "json";
}

export interface ModuleApi {
  cwd: string;
  forgeDir: string;
  extensionPath: string;
  helpers: RenderHelpers;
  /** Returns a function that unregisters the macro. Throws if the name is taken. */
  registerMacro(definition: MacroDefinition): () => void;
  registerSlot(definition: SlotDefinition): () => void;
  getRegisteredMacros(): MacroInfo[];
  getRegisteredSlots(): SlotInfo[];
}
