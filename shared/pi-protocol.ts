/** What a Pi and the daemon say to each other. Scripts do not depend on this; PROTOCOL guards it instead. */
import type { Registrations } from "./catalog.ts";
import type { HistoryMessage, TurnPlace } from "./conversation.ts";
import type { Diagnostic } from "./diagnostics.ts";
import type { Facts } from "./facts.ts";
import type { Variables } from "./json.ts";
import type { KeptMessage } from "./kept.ts";
import type { LoreTimer } from "./lore.ts";
import type { ItemSnapshot, RuntimeSnapshot, SlotContext } from "./module-api.ts";
import type { MessageEntry, Patch, RangeEntry, RuleCount } from "./plan.ts";
import type { Policy } from "./policy.ts";
import type { PreviewNote } from "./preview.ts";
import type { RenderSnapshot } from "./render-context.ts";
import type { SecretSettings } from "./secrets-schema.ts";
import type { Masking } from "./secrets.ts";
import type { SamplingValues } from "./sampling.ts";
import type { ThinkingLevel } from "./stack-schema.ts";
import type { TriedReply } from "./replies.ts";

export const PROTOCOL = 2;

/** How often a Pi that has no daemon looks for one. */
export const LOOK_MS = 1000;
export const CLIENT_HEADER = "x-forge-client";
export const TRUST_HEADER = "x-forge-trust";

/** How far a caller trusts the project: not at all, with its stacks, or with its modules too. */
export type Trust = "none" | "stacks" | "code";

/** The environment variable that holds a `RunCopy`, as JSON. */
export const RUN_VARIABLE = "PI_FORGE_RUN";

/** What `pi-forge run` tells its Pi: where it works, what that is a copy of, and which pi-forge it was given. */
export interface RunCopy {
  copy: string;
  original: string;
  extension: string;
}

/** One version of one stack. */
export interface StackRef {
  selector: string;
  revision: string;
}

export interface ModelChoice {
  /** As provider/id. */
  model?: string;
  thinkingLevel?: ThinkingLevel;
}

/** What a stack needs from a Pi. */
export interface Requirements extends ModelChoice {
  /** What summaries must keep. */
  summaryInstructions?: string;
  tools?: Policy;
  skills?: Policy;
  secrets?: SecretSettings;
  showsCustomMessages: boolean;
  /** Rules read the history, so the daemon needs its text. */
  needsText: boolean;
  /** The rules that cover every request. A rule's key changes with what it covers. */
  requestRules: { id: string; key: string }[];
  finalizedRoles: string[];
  /** The model may see a file with a rule's replacement in it, and write that back. */
  guardsFiles: boolean;
  /** The first words of each greeting that the user can pick. */
  greetings: string[];
  /** Macros run in what the user types. */
  expandsTyped: boolean;
}

/** What a Pi must know of its stack before any request is planned. */
export interface ActiveStack extends StackRef, Requirements {
  id: string;
  /** Why this is the last good version and not the file's. */
  stale?: string;
  /** The ids of the layers on top of it. With layers and no stack, `id` and `selector` are "none". */
  layers: string[];
  /** Why a last good version stands in for a layer, or for a file that names layers. */
  staleLayers?: string;
}

export type SecretsOf = Pick<ActiveStack, "id" | "secrets">;

/** Brings the daemon's copy of a conversation from version `base` to `version`. Base 0 starts afresh. */
export interface Sync {
  base: number;
  version: number;
  keep: number;
  append: HistoryMessage[];
  /** Messages that say the same as before, at another time. A cache does not mind that, but a kept message does. */
  redated: [index: number, timestamp: number][];
  /** The branch's kept messages from that index on. */
  kept: { from: number; append: KeptMessage[] };
  /** Left out while they are unchanged. */
  facts?: Facts;
  /** For the request log, since the Pi masks the request itself. It is null for none, and left out while unchanged. */
  masking?: Masking | null;
}

export interface Choice {
  /** The stack that the user chose. Without one, auto-activation decides. */
  selector?: string;
  /** The user chooses it just now, so it must exist and load. */
  fresh?: boolean;
  /** The stack that the session used last. */
  held?: string;
}

/** What a Pi says of itself to learn its stack. */
export interface PiStatus extends Choice {
  name?: string;
  armed: boolean;
  packages: Registrations;
}

export type RequestKind = "first" | "follow-up" | "retry";

export interface PlanRequest {
  requestId: string;
  sessionName?: string;
  kind: RequestKind;
  /** Without a stack the request is only logged. */
  stack?: StackRef;
  /** Present if the Pi only presumes that `stack` is still in force. If it is not, the answer is a CONFLICT. */
  status?: PiStatus;
  sync: Sync;
  place: TurnPlace;
  variables?: Variables;
  /** Handed back to a daemon that lost it in the middle of a turn. */
  turn?: string;
}

/** A part is removed, stays as it is, gets a new text, or gets a new middle between a head and a tail of its own. */
export type SentPart = null | true | string | [head: number, middle: string, tail: number];
export type SentPatch = Pick<Patch, "index" | "withoutIds"> & { parts: SentPart[]; lead?: string };
export type SentMessage = Omit<MessageEntry, "pieces"> & { text: string };

/** A plan without its provenance, which a Pi has no use for. */
export interface SentPlan<PatchForm = SentPatch> {
  entries: (RangeEntry<PatchForm> | SentMessage)[];
  cacheMarks: number[];
  sampling?: SamplingValues;
  ruleCounts: RuleCount[];
}

export interface PlanAnswer {
  /** A number in place of a patch stands for the last patch that was sent for the message with that index. */
  plan: SentPlan<SentPatch | number>;
  /** Counts the answers since the conversation was sent afresh, so that a Pi notices if it missed one. */
  serial: number;
  /** The output of the turn's macros, as JSON that the Pi only keeps. */
  turn?: string;
  /** For the branch to store. */
  kept?: KeptMessage[];
  /** Present if the turn changed the session's variables. */
  variables?: Variables;
  timers?: LoreTimer[];
  diagnostics: Diagnostic[];
}

/** What macros that ran between turns have left, for the branch to store. */
export interface Interlude {
  text: string;
  greeted: KeptMessage[];
  variables: Variables;
}

/** The greeting that a conversation shows. It is stored in Pi's session, so later releases must read this shape. */
export interface ShownGreeting {
  text: string;
  /** The version of the stack that it came from. */
  revision?: string;
  /** The session's variables before its macros ran. */
  variablesBefore: Variables;
}

export interface PackageRender {
  snapshot: RenderSnapshot;
  name: string;
  call: { kind: "macro"; rawArgs: string[]; args: string[] } | { kind: "slot"; item: ItemSnapshot };
}

/** What the daemon still has of this session from an earlier Pi. */
export interface EarlierCopy {
  /** Of each run of messages. */
  digests: string[];
  version: number;
  lastKey: number;
}

export interface SnapshotRequest extends ModelChoice, Pick<Requirements, "tools" | "skills"> {
  /** Asks how that stack's request would be masked. */
  maskedFor?: SecretsOf | "active";
  /** The user's next message, as it is typed. */
  message?: string;
  /** Asks for the request that is under way, and not for the next turn's. */
  running?: boolean;
}

/** A Pi's conversation as it would be sent, for a preview. */
export interface Snapshot {
  sync: Sync;
  variables: Variables;
  /** The id of the stack that the kept messages belong to. */
  stackId?: string;
  /** Present while nothing else has been said, so that it can still be replaced. */
  greeting?: ShownGreeting;
  /** Those that the last reply read or changed. */
  files?: string[];
  /** The next message, as Pi would expand it. */
  message?: string;
  running?: { place: TurnPlace; turn: string };
  masking?: Masking;
  notes: PreviewNote[];
  /** The models that the Pi has keys for. */
  models?: string[];
  /** Why the Pi cannot have the model or level that was asked for. */
  modelRefusal?: string;
}

/** A preview's plan, for the Pi to send. It refers to the messages of the snapshot with that version, and then `message`. */
export interface TryRequest {
  version: number;
  message: string;
  stack: Pick<ActiveStack, "id" | "showsCustomMessages">;
  plan: SentPlan;
}

/** A change that the model wants to make to a file. Without `oldText` it replaces all of it. */
export interface FileChange {
  oldText?: string;
  newText: string;
}

/** What the daemon may ask of a Pi, and what it answers. */
export interface PiCalls {
  activate(input: { selector: string }): void;
  variables(input: { set?: Variables; clear?: string[] }): Variables;
  snapshot(input: SnapshotRequest & { afresh: boolean }): Snapshot;
  render(input: PackageRender): {
    value: unknown;
    variables: RuntimeSnapshot["variables"];
    diagnostics?: SlotContext["diagnostics"];
  };
  armPayload(input: { armed: boolean }): void;
  try(input: TryRequest): TriedReply;
  stopTrying(input: { version: number }): void;
}

export type PiCall = {
  [Name in keyof PiCalls]: { type: "call"; id: number; name: Name; input: Parameters<PiCalls[Name]>[0] };
}[keyof PiCalls];

export type PiEvent = PiCall | { type: "attached" | "stacks-changed" | "modules-changed" | "stopping" };
