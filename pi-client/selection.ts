import { type DaemonApi, errorCode, hasProjectModules, hasStacks } from "../daemon/client/index.ts";
import { errorText } from "../shared/errors.ts";
import { LIMITS } from "../shared/limits.ts";
import type { ActiveStack, Standing } from "../shared/pi-protocol.ts";
import { restricts } from "../shared/policy.ts";
import { meansNoStack, NO_STACK } from "../shared/selector.ts";
import { packageRegistrations } from "./packages.ts";
import type { Session } from "./session.ts";

/** Which stack this session runs. The user's choice is kept in the branch; the daemon finds what it stands for. */
export class Selection {
  /** As of the daemon's last answer. A turn that is under way keeps the stack that it began with. */
  stack?: ActiveStack;
  isKnown = false;
  /** The user has yet to say whether the project's modules may run. */
  asksConsent = false;
  private lastAsked = 0;

  constructor(
    private readonly session: Session,
    /** `--stack`, which is recorded only once it is known to name a stack. */
    private flag?: string,
  ) {
    if (flag && meansNoStack(flag)) this.record(NO_STACK);
  }

  get choice(): string | undefined {
    return this.flag ?? this.session.branch.choice;
  }

  get isOff(): boolean {
    return this.choice !== undefined && meansNoStack(this.choice);
  }

  get needsConsent(): boolean {
    return this.asksConsent && hasProjectModules(this.session.paths);
  }

  /**
   * Whether a turn can start on the known stack, and have the daemon confirm it along with the plan. That saves a call.
   * A request can still be narrowed if the guess was wrong, but never widened, so a stack with a policy does not qualify.
   */
  get isPresumable(): boolean {
    const { stack } = this;
    if (!stack || stack.stale || !this.session.link.isAttached) return false;
    return !restricts(stack.tools) && !restricts(stack.skills) && !this.needsConsent;
  }

  standing(chosenNow?: string): Standing {
    return {
      selector: chosenNow ?? this.choice,
      fresh: chosenNow !== undefined,
      held: this.stack?.selector,
      name: this.session.host.pi.getSessionName(),
      armed: this.session.capture.isArmed,
      packages: packageRegistrations(),
    };
  }

  /** Without any of this, Pi runs as if the extension were not there. */
  needsDaemon(): boolean {
    const { paths, trust } = this.session;
    const isChosen = !this.isOff && (this.choice ?? this.stack) !== undefined;
    return isChosen || hasStacks(paths, trust !== "none") || (trust === "code" && hasProjectModules(paths));
  }

  /** The stack for a turn that starts now. */
  async resolve(signal?: AbortSignal): Promise<ActiveStack | undefined> {
    if (this.isOff || !this.needsDaemon()) return this.adopt(undefined);
    return this.session.link.call((api) => this.ask(api), { signal, limitMs: LIMITS.daemonAnswerMs });
  }

  /** Switching off needs no daemon, since it is the way out when the daemon fails. */
  async use(selector: string): Promise<ActiveStack | undefined> {
    const { link } = this.session;
    if (!meansNoStack(selector)) {
      return link.call((api) => this.ask(api, selector), { limitMs: LIMITS.daemonAnswerMs });
    }
    this.record(NO_STACK);
    link.tell((api) => this.refresh(api));
    return this.adopt(undefined);
  }

  /** Follows a change, and tells the daemon about this Pi. A refusal is only a warning until a turn needs the stack. */
  async refresh(api: DaemonApi): Promise<void> {
    try {
      await this.ask(api);
    } catch (error) {
      if (!errorCode(error) || errorCode(error) === "PRECONDITION_FAILED") throw error;
      this.session.output.warnOnce(errorText(error));
      this.session.output.setStatus("stack: not loaded");
    }
  }

  followBranch(): void {
    this.flag = this.stack = undefined;
    this.isKnown = false;
    if (this.isOff || !this.needsDaemon()) this.adopt(undefined);
    this.session.link.tell((api) => this.refresh(api));
  }

  private async ask(api: DaemonApi, chosenNow?: string): Promise<ActiveStack | undefined> {
    const { choice } = this;
    const asked = ++this.lastAsked;
    const { stack, notice, asksConsent } = await api.pi.resolve.mutate(this.standing(chosenNow));
    this.asksConsent = asksConsent;
    if (notice) this.session.output.warnOnce(notice);
    // The user chose again while this answer was on its way.
    if (!chosenNow && choice !== this.choice) return this.ask(api);
    if (stack && (chosenNow ?? this.flag)) this.record(stack.selector);
    if (chosenNow && asked !== this.lastAsked) await this.ask(api);
    return this.adopt(stack);
  }

  private record(selector: string): void {
    this.flag = undefined;
    this.session.branch.choose(selector);
  }

  private adopt(stack: ActiveStack | undefined): ActiveStack | undefined {
    const { output, tools, turns } = this.session;
    [this.stack, this.isKnown] = [stack, true];
    if (stack?.stale) {
      output.warnOnce(`Stack "${stack.id}" stays at its last good version. ${stack.stale}`, stack.revision);
    }
    output.setStatus(stack && `stack: ${stack.id}${stack.stale ? " (last good version)" : ""}`);
    if (!turns.isRunning) tools.enforce(stack?.tools);
    return stack;
  }
}
