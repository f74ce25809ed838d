import type { CustomEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import { isDialogue } from "../../shared/conversation.ts";
import type { Facts, Scene } from "../../shared/facts.ts";
import { isRecord, ownValue, type Variables } from "../../shared/json.ts";
import { isGreeting, type KeptMessage } from "../../shared/kept.ts";
import type { LoreTimer } from "../../shared/lore.ts";
import type { ModelChoice, Requirements, ShownGreeting } from "../../shared/pi-protocol.ts";
import type { Host } from "../host.ts";
import { isSent, outline } from "../request/outline.ts";

const CHOICE_ENTRY = "pi-forge-prompt-stack-state";
const VARIABLES_ENTRY = "pi-forge-variable-state";
const TOOLS_ENTRY = "pi-forge-tool-state";
const MODEL_ENTRY = "pi-forge-model-state";
const KEPT_ENTRY = "pi-forge-kept-messages";
const PROTECTION_ENTRY = "pi-forge-protection-state";
const SCENE_ENTRY = "pi-forge-scene-state";
const LORE_ENTRY = "pi-forge-lore-state";
export const GREETING_ENTRY = "pi-forge-greeting";

/** The tools that were active before a policy, those that it made active, and those that others switched off. */
export interface HeldTools {
  baseline: string[];
  activated: string[];
  switchedOff?: string[];
}

/** What a stack asked for, what Pi had before that, and what it had then. */
export interface HeldModel {
  wanted: ModelChoice;
  before: ModelChoice;
  applied: ModelChoice;
}

/** The tool policy of the last request, and those of its rules that have hidden text in this conversation. */
export interface Protection {
  tools?: Requirements["tools"];
  hidingRules: Requirements["requestRules"];
}

/** What a branch of the session remembers, as Pi session entries. Kept messages add up; of the others the newest counts. */
export class BranchState {
  /** The stack that the user chose or that has shaped a request, or "none". Without one, auto-activation decides. */
  choice?: string;
  /** The stack activated itself. */
  isAutomatic = false;
  variables: Variables = {};
  tools?: HeldTools;
  model?: HeldModel;
  /** The list is replaced, never edited. */
  kept: KeptMessage[] = [];
  protection: Protection = { hidingRules: [] };
  scene: Scene = {};
  greeting?: ShownGreeting;
  private timers: LoreTimer[] = [];
  private compacted = 0;

  constructor(private readonly host: Host) {
    this.read();
  }

  read(): void {
    const branch = this.host.ctx.sessionManager.getBranch();
    const newest = (type: string): { data?: unknown; index: number } => {
      const index = branch.findLastIndex((entry) => isOfType(entry, type));
      return { data: ownValue(branch[index], "data"), index };
    };
    const chosen = newest(CHOICE_ENTRY).data;
    const choice = ownValue(chosen, "activeStackId");
    this.choice = typeof choice === "string" && choice ? choice : undefined;
    this.isAutomatic = ownValue(chosen, "automatic") === true;
    this.kept = keptOn(branch);
    const variables = ownValue(newest(VARIABLES_ENTRY).data, "variables");
    this.variables = isRecord(variables) ? variables : {};
    const model = newest(MODEL_ENTRY).data;
    this.model = isHeldModel(model) ? model : undefined;
    const protection = newest(PROTECTION_ENTRY).data;
    this.protection = Array.isArray(ownValue(protection, "hidingRules"))
      ? (protection as Protection)
      : { hidingRules: [] };
    const [scene, greeting] = [newest(SCENE_ENTRY).data, newest(GREETING_ENTRY).data];
    const timers = ownValue(newest(LORE_ENTRY).data, "timers");
    this.scene = isRecord(scene) ? scene : {};
    this.greeting = isRecord(ownValue(greeting, "variablesBefore")) ? (greeting as ShownGreeting) : undefined;
    this.timers = Array.isArray(timers) ? (timers as LoreTimer[]) : [];
    this.noteCompaction(branch);

    // Pi restores the tools of the branch's last request, so a release counts only once a request has followed it.
    const { data, index } = newest(TOOLS_ENTRY);
    const requestFollows = branch.findLastIndex((entry) => entry.type === "message") > index;
    if (isHeldTools(data)) this.tools = ownValue(data, "released") && requestFollows ? undefined : data;
    else if (requestFollows) this.tools = undefined;
  }

  get story(): Pick<Facts, "scene" | "lore"> {
    return { scene: this.scene, lore: { timers: this.timers, compacted: this.compacted } };
  }

  /** Lore's timers count messages, also those that a summary has replaced. */
  noteCompaction(branch = this.host.ctx.sessionManager.getBranch()): void {
    const last = branch.findLast((entry) => entry.type === "compaction");
    const end = last ? branch.findIndex(({ id }) => id === last.firstKeptEntryId || id === last.id) : 0;
    const replaced = branch.slice(0, end).flatMap((entry) => (entry.type === "message" ? entry.message : []));
    this.compacted = replaced.filter((message) => isSent(message) && isDialogue(outline(message))).length;
  }

  /** `isRenamed`: it is the same stack as before, under another selector. */
  choose(selector: string, { isAutomatic = false, isRenamed = false } = {}): void {
    if (selector === this.choice && isAutomatic === this.isAutomatic) return;
    const continues = isRenamed || selector === this.choice;
    this.host.pi.appendEntry(CHOICE_ENTRY, {
      activeStackId: selector,
      ...(isAutomatic && { automatic: true }),
      ...(continues && { continues }),
    });
    if (!continues) this.kept = keptOn(this.host.ctx.sessionManager.getBranch());
    [this.choice, this.isAutomatic] = [selector, isAutomatic];
  }

  keep(messages: KeptMessage[] = []): void {
    if (!messages.length) return;
    this.host.pi.appendEntry(KEPT_ENTRY, { messages });
    this.kept = this.kept.concat(messages);
  }

  setVariables(variables: Variables): void {
    this.variables = this.store(VARIABLES_ENTRY, { variables }, { variables: this.variables }).variables;
  }

  /** Stores what the user's typed macros have set, or with null removed, so that a swipe can do it again. */
  setTyped(typed: Variables): void {
    if (!Object.keys(typed).length) return;
    const entries = Object.entries({ ...this.variables, ...typed });
    this.variables = Object.fromEntries(entries.filter(([name]) => ownValue(typed, name) !== null));
    this.host.pi.appendEntry(VARIABLES_ENTRY, { variables: this.variables, typed });
  }

  setScene(scene: Scene): void {
    this.scene = this.store(SCENE_ENTRY, scene, this.scene);
  }

  setTimers(timers: LoreTimer[]): void {
    this.timers = this.store(LORE_ENTRY, { timers }, { timers: this.timers }).timers;
  }

  setGreeting(greeting: ShownGreeting): void {
    // Pi draws the entry as it is appended, and only the present greeting is drawn.
    this.greeting = greeting;
    this.host.pi.appendEntry(GREETING_ENTRY, greeting);
  }

  setProtection(protection: Protection): void {
    this.protection = this.store(PROTECTION_ENTRY, protection, this.protection);
  }

  holdModel(model: HeldModel | undefined): void {
    this.store(MODEL_ENTRY, model ?? {}, this.model ?? {});
    this.model = model;
  }

  holdTools(tools: HeldTools): void {
    this.tools = this.store(TOOLS_ENTRY, tools, this.tools);
  }

  releaseTools(tools: HeldTools): void {
    this.host.pi.appendEntry(TOOLS_ENTRY, { ...tools, released: true });
    this.tools = undefined;
  }

  private store<Data>(type: string, data: Data, known: unknown): Data {
    if (JSON.stringify(data) !== JSON.stringify(known)) this.host.pi.appendEntry(type, data);
    return data;
  }
}

export function typedIn(entries: SessionEntry[]): Variables {
  const changes = entries.map((entry) => isOfType(entry, VARIABLES_ENTRY) && ownValue(entry.data, "typed"));
  return Object.fromEntries(changes.filter(isRecord).flatMap((typed) => Object.entries(typed)));
}

function isOfType(entry: SessionEntry, type: string): entry is CustomEntry {
  return entry.type === "custom" && entry.customType === type;
}

/** All since the last switch of stack, and the greeting that this stack had if it was active before. */
function keptOn(branch: SessionEntry[]): KeptMessage[] {
  const greetings = new Map<unknown, KeptMessage[]>();
  let kept: KeptMessage[] = [];
  let selector: unknown;
  for (const entry of branch) {
    const messages = isOfType(entry, KEPT_ENTRY) && ownValue(entry.data, "messages");
    if (Array.isArray(messages)) kept.push(...(messages as KeptMessage[]));
    if (!isOfType(entry, CHOICE_ENTRY)) continue;
    greetings.set(selector, kept.filter(isGreeting));
    selector = ownValue(entry.data, "activeStackId");
    if (!ownValue(entry.data, "continues")) kept = greetings.get(selector) ?? [];
  }
  return kept;
}

function isHeldModel(data: unknown): data is HeldModel {
  return ["wanted", "before", "applied"].every((key) => isRecord(ownValue(data, key)));
}

function isHeldTools(data: unknown): data is HeldTools {
  return Array.isArray(ownValue(data, "baseline")) && Array.isArray(ownValue(data, "activated"));
}
