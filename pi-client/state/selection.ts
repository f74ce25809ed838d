import {
  type DaemonApi,
  errorCode,
  hasProjectModules,
  hasStacks,
  mayHaveLayers,
  type Paths,
} from "../../daemon/client/index.ts";
import { errorText } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { ActiveStack, PiStatus, Trust } from "../../shared/pi-protocol.ts";
import { restricts } from "../../shared/policy.ts";
import { meansNoStack, NO_STACK, NOTHING, ownStack, WITHOUT_LAYERS } from "../../shared/selector.ts";
import type { DaemonLink } from "../daemon-link.ts";
import type { Host } from "../host.ts";
import type { Output } from "../output.ts";
import { packageRegistrations } from "../packages.ts";
import type { BranchState } from "./branch.ts";

const NOT_LOADED = "stack: not loaded";

interface Parts {
  host: Host;
  paths: Paths;
  trust: Trust;
  link: DaemonLink;
  branch: BranchState;
  output: Output;
  isArmed: () => boolean;
  /** Runs before the user's choice is recorded, and throws to refuse it. */
  admit: (stack: ActiveStack | undefined) => Promise<void>;
  onStack: (stack: ActiveStack | undefined) => void;
}

function footerOf(stack: ActiveStack): string {
  const marked = (text: string, stale?: string): string => (stale ? `${text} (last good version)` : text);
  const parts = [
    ownStack(stack) && marked(`stack: ${stack.id}`, stack.stale),
    stack.layers.length && marked(`layers: ${stack.layers.join(", ")}`, stack.staleLayers),
  ];
  return parts.filter(Boolean).join(" · ");
}

/** Which stack this session runs. The choice is kept in the branch; the daemon finds what it stands for. */
export class Selection {
  /** As of the daemon's last answer. A turn that is under way keeps the stack that it began with. */
  stack?: ActiveStack;
  isKnown = false;
  private asksConsent = false;
  private lastAsked = 0;
  /** `--stack`, while it overrules the branch. It is recorded only once it is known to name a stack. */
  private pendingFlag?: string;
  /** The stack that last activated itself. It stands in for its file on a branch that does not remember it yet. */
  private held?: string;

  constructor(
    private readonly parts: Parts,
    /** The value of `--stack`. */
    private readonly flag?: string,
  ) {}

  /** `--stack` overrules the conversation that Pi starts with, and decides for any other that has no choice. */
  follow({ isStartup = false } = {}): void {
    this.stack = undefined;
    this.isKnown = false;
    this.pendingFlag = isStartup || this.parts.branch.choice === undefined ? this.flag : undefined;
    if (this.pendingFlag && meansNoStack(this.pendingFlag)) this.recordOff(this.pendingFlag);
    if (this.isPlainPi) this.adopt(undefined);
  }

  get isAutomatic(): boolean {
    return this.pendingFlag === undefined && (this.choice === undefined || this.parts.branch.isAutomatic);
  }

  /** The user has yet to say whether the project's modules may run. */
  get needsConsent(): boolean {
    return this.asksConsent && hasProjectModules(this.parts.paths);
  }

  /**
   * Whether a turn can start on the known stack, and have the daemon confirm it along with the plan. That saves a call.
   * A request can still be narrowed if the guess was wrong, but never widened, so a stack with a policy or a model does not qualify.
   */
  get isPresumable(): boolean {
    const { stack } = this;
    if (!stack || stack.selector !== this.choice || !this.parts.link.isAttached) return false;
    if (stack.stale ?? stack.staleLayers) return false;
    if (stack.model ?? stack.thinkingLevel) return false;
    return !restricts(stack.tools) && !restricts(stack.skills) && !this.needsConsent;
  }

  /** The config files name layers, and the user has switched them off. */
  get skipsLayers(): boolean {
    return this.choice === NOTHING && this.mayHaveLayers;
  }

  /** The cause that stopped a request, and how to go on. */
  withWayOut(cause: string): string {
    if (cause.includes(WITHOUT_LAYERS)) return cause;
    const ways = [
      !this.isOff && `${this.parts.host.ctx.hasUI ? "/preset use none" : "--stack none"} goes on without a stack.`,
      this.choice !== NOTHING && this.mayHaveLayers && WITHOUT_LAYERS,
    ];
    return [cause, ...ways].filter(Boolean).join(" ");
  }

  status(chosenNow?: string): PiStatus {
    return {
      selector: chosenNow ?? this.choice,
      fresh: chosenNow !== undefined,
      held: this.held,
      name: this.parts.host.pi.getSessionName(),
      armed: this.parts.isArmed(),
      packages: packageRegistrations(),
    };
  }

  /** Without any of this, Pi runs as if the extension were not there. */
  needsDaemon(): boolean {
    const { paths, trust } = this.parts;
    const isChosen = !this.isOff && (this.choice ?? this.held) !== undefined;
    return isChosen || hasStacks(paths, trust !== "none") || (trust === "code" && hasProjectModules(paths));
  }

  /** The stack for a turn that would start now. */
  async resolve(signal?: AbortSignal): Promise<ActiveStack | undefined> {
    if (this.isPlainPi) return this.adopt(undefined);
    return this.parts.link.call((api) => this.ask(api), { signal, limitMs: LIMITS.daemonAnswerMs });
  }

  /** A stack that shapes a request stays with the branch, whatever becomes of its file or of `autoActivate`. */
  remember(stack: ActiveStack | undefined): void {
    const own = ownStack(stack);
    if (own && this.choice === undefined) this.parts.branch.choose(own.selector, { isAutomatic: true });
  }

  /** Switching all off needs no daemon, since it is the way out when the daemon fails. */
  async use(selector: string): Promise<ActiveStack | undefined> {
    const { link, admit } = this.parts;
    if (!meansNoStack(selector)) {
      return link.call((api) => this.ask(api, selector), { limitMs: LIMITS.daemonAnswerMs });
    }
    this.recordOff(selector);
    [this.stack, this.isKnown] = [undefined, false];
    if (this.isPlainPi) link.tell((api) => this.refresh(api));
    await admit(undefined);
    return this.resolve().catch((error: unknown) => {
      this.parts.output.setStatus(NOT_LOADED);
      throw new Error(`No stack is active, but the layers cannot be applied. ${this.withWayOut(errorText(error))}`);
    });
  }

  /** Follows a change, and tells the daemon about this Pi. A refusal is only a warning until a turn needs the stack. */
  async refresh(api: DaemonApi): Promise<void> {
    try {
      await this.ask(api);
    } catch (error) {
      if (!errorCode(error) || errorCode(error) === "PRECONDITION_FAILED") throw error;
      this.parts.output.warnOnce(errorText(error));
      this.parts.output.setStatus(NOT_LOADED);
    }
  }

  /** Asks whether the project's modules may run. The daemon remembers the answer, outside the project. */
  async askConsent(): Promise<void> {
    const { host, link } = this.parts;
    if (!host.ctx.hasUI) return;
    const granted = await host.ctx.ui.confirm(
      "Run this project's pi-forge modules?",
      "The code in .pi/forge/extensions would run with your rights. Agree only if you trust its authors.",
    );
    await link.call((api) => api.modules.trust.mutate({ granted }));
    this.asksConsent = false;
  }

  private get choice(): string | undefined {
    return this.pendingFlag ?? this.parts.branch.choice;
  }

  private get isOff(): boolean {
    return this.choice !== undefined && meansNoStack(this.choice);
  }

  private get mayHaveLayers(): boolean {
    return mayHaveLayers(this.parts.paths, this.parts.trust !== "none");
  }

  /** It is certain, with no daemon asked, that neither a stack nor a layer is in force. */
  private get isPlainPi(): boolean {
    return this.isOff ? this.choice === NOTHING || !this.mayHaveLayers : !this.needsDaemon();
  }

  private async ask(api: DaemonApi, chosenNow?: string): Promise<ActiveStack | undefined> {
    const { choice } = this;
    const asked = ++this.lastAsked;
    const { stack, warnings, asksConsent } = await api.pi.resolve.mutate(this.status(chosenNow));
    this.asksConsent = asksConsent;
    for (const warning of warnings) this.parts.output.warnOnce(warning);
    if (chosenNow) {
      await this.parts.admit(stack).catch(async (refusal: unknown) => {
        // The daemon has already noted the stack as this Pi's.
        await this.refresh(api);
        throw refusal;
      });
    }
    // The user chose again while this answer was on its way.
    if (!chosenNow && choice !== this.choice) return this.ask(api);
    // The daemon may answer with another selector, as it does for a stack that was renamed.
    if (stack && (chosenNow ?? choice))
      this.record(
        stack.selector,
        chosenNow || this.pendingFlag ? {} : { isAutomatic: this.isAutomatic, isRenamed: true },
      );
    if (this.isAutomatic) this.held = ownStack(stack)?.selector;
    if (chosenNow && asked !== this.lastAsked) await this.ask(api);
    return this.adopt(stack);
  }

  private record(selector: string, how?: Parameters<BranchState["choose"]>[1]): void {
    this.pendingFlag = undefined;
    this.parts.branch.choose(selector, how);
  }

  private recordOff(selector: string): void {
    this.record(selector === NOTHING ? NOTHING : NO_STACK);
  }

  private adopt(stack: ActiveStack | undefined): ActiveStack | undefined {
    const { output, onStack } = this.parts;
    [this.stack, this.isKnown] = [stack, true];
    if (stack?.stale) {
      output.warnOnce(`Stack "${stack.id}" stays at its last good version. ${stack.stale}`, stack.revision);
    }
    if (stack?.staleLayers)
      output.warnOnce(`The layers stay at their last good version. ${stack.staleLayers}`, stack.revision);
    output.setStatus(this.skipsLayers ? "layers: off" : stack && footerOf(stack));
    onStack(stack);
    return stack;
  }
}
