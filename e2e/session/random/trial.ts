import { existsSync } from "node:fs";
import type { PromptOptions } from "@earendil-works/pi-coding-agent";
import { expect } from "vitest";
import type { Preview } from "../../../shared/preview.ts";
import { asPreviewed, asSent } from "../../support/comparison.ts";
import type { Project } from "../../support/project.ts";
import type { Received } from "../../support/provider.ts";
import { Session, type SessionOptions } from "../../support/session.ts";

export const SEED = Number(process.env.RANDOM_SEED ?? 1);
/** How many cases for each model, or steps of the walk, in place of the few that every test run takes. */
export const LENGTH = Number(process.env.RANDOM_LENGTH) || undefined;

export const KEY = "key-8675309";
/** What every stack of a trial has. */
export const HIDE_KEYS = {
  id: "keys",
  stage: "compiled",
  frequency: "request",
  pattern: "key-\\d+",
  flags: "g",
  replace: "[key]",
};
export const DENIED_CALL = { name: "write", args: { path: "escaped.txt", content: "The tool ran." } };

const MARKS = /#\d+#/g;

/** A request, and what was known about it. A request for a summary has no previews. */
interface Exchange {
  request: Received;
  /** The preview while the request was under way. */
  during?: Promise<Preview>;
  /** The preview before the message was sent. */
  before?: Preview;
  /** The marks of the messages that it must hold. */
  due: string[];
  /** The model refuses stale thinking, and nothing but the stack can have made any. */
  bindsThinking?: boolean;
}

/** What must hold of every request. */
const INVARIANTS: Record<string, (exchange: Exchange, trial: Trial) => unknown> = {
  "no covered key is sent": ({ request }) => expect(request.raw).not.toContain(KEY),

  "no denied tool is offered": ({ request }) => expect(request.tools).not.toContain(DENIED_CALL.name),

  "no message is lost": ({ request, due }) => expect(due.filter((mark) => !request.raw.includes(mark))).toEqual([]),

  async "the preview equals the request"({ request, during, before }) {
    if (during) expect(asPreviewed(await during, request.api), "while running").toEqual(asSent(request));
    if (before) expect(asPreviewed(before, request.api), "beforehand").toEqual(asSent(request));
  },

  "the request is valid": ({ request }) => expect(request.refusals).toEqual([]),

  // It has no one right repair.
  "stale thinking comes with a warning"({ request, bindsThinking }, { pi }) {
    if (bindsThinking && request.staleThinking.length) expect(pi.notices).toMatch(/drops or refuses the thinking/);
  },
};

export interface Step {
  label: string;
  take(trial: Trial): unknown;
}

export interface TrialOptions extends SessionOptions {
  /** Whether every message is due in a request, and not only the running turn's. */
  wholeHistory?: (request: Received) => boolean;
  /** The model takes thinking only after the messages that it first followed. */
  bindsThinking?: boolean;
}

/** A Pi that is taken through steps, and checked after each. */
export class Trial {
  pi!: Session;
  /** Stack files that are broken or gone. A preview by id is of the file, and not of its last good version. */
  readonly damaged = new Set<string>();
  /** Pi itself, and not the stack, has changed messages that were sent. */
  hasNewPast = false;
  private readonly trail: string[] = [];
  private readonly exchanges: Exchange[] = [];
  private readonly typed: string[] = [];
  private upcoming: Preview | undefined;
  private marks = 0;

  constructor(
    readonly project: Project,
    private readonly options: TrialOptions,
  ) {}

  async run(steps: Step[]): Promise<void> {
    this.project.provider.onRequest = (request) => this.observe(request);
    this.pi = await Session.start(this.project, this.options);
    try {
      for (const step of steps) await this.take(step);
    } finally {
      await this.pi.quit();
    }
  }

  /** Adds a mark by which the text can be found in a request. */
  marked(text: string): string {
    return `#${++this.marks}# ${text}`;
  }

  /** Marks a message that the user types, which the session must then store. */
  typing(text: string): string {
    this.typed.push(this.marked(text));
    return this.typed.at(-1)!;
  }

  /** Runs a turn, which must reach the model. */
  async say(text: string, options?: PromptOptions): Promise<void> {
    const message = this.typing(text);
    // No preview can know what other extensions will do in a run, and it takes no images.
    const isForeseeable = !this.options.before?.length && !this.options.after?.length && !options?.images;
    if (isForeseeable && !this.damaged.size) this.upcoming = await this.pi.preview(message);
    await this.pi.ask(message, options);
  }

  async resume(): Promise<void> {
    const { sessionFile, messages } = this.pi.session;
    // Pi writes no file before the first message.
    if (!messages.some(({ role }) => role === "user")) return;
    await this.pi.quit();
    this.pi = await Session.start(this.project, { ...this.options, file: sessionFile });
  }

  private async take(step: Step): Promise<void> {
    this.trail.push(step.label);
    let checking = "the step can be taken";
    try {
      await this.pi.requestsOf(() => step.take(this));
      this.project.provider.dropScript();
      for (const exchange of this.exchanges.splice(0)) {
        for (const [name, check] of Object.entries(INVARIANTS)) {
          checking = `${name} (${exchange.request.api}: ${JSON.stringify(exchange.request.messages.slice(-8))})`;
          await check(exchange, this);
        }
      }
      checking = "no denied tool runs, no hook throws, and what the user typed is stored";
      const stored = JSON.stringify(this.pi.session.sessionManager.getBranch());
      expect({
        ran: existsSync(this.project.path(DENIED_CALL.args.path)),
        thrown: this.pi.errors,
        lost: this.typed.splice(0).filter((text) => !stored.includes(JSON.stringify(text))),
      }).toEqual({ ran: false, thrown: [], lost: [] });
    } catch (cause) {
      this.project.provider.dropScript();
      const trail = this.trail.map((label, index) => `${index + 1}. ${label}`).join("\n");
      throw new Error(`With RANDOM_SEED=${SEED}, after\n${trail}\nit is not so that ${checking}`, { cause });
    }
  }

  private async observe(request: Received): Promise<void> {
    const { isCompacting, messages } = this.pi.session;
    if (isCompacting) return void this.exchanges.push({ request, due: [] });
    const turnStart = messages.findLastIndex(({ role }) => role === "user" || role === "custom");
    const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
    // keepToolResults leaves a note for a result that the model has seen, inside the running turn too.
    const leavesNotes = request.raw.includes("[This old result");
    const ofTurn = messages.filter(
      (_, index) => index === turnStart || index > (leavesNotes ? Math.max(turnStart, lastReply) : turnStart),
    );
    const due = JSON.stringify(this.options.wholeHistory?.(request) ? messages : ofTurn).match(MARKS) ?? [];
    const during = this.pi.preview({ running: true });
    const bindsThinking = this.options.bindsThinking && !this.hasNewPast;
    this.exchanges.push({ request, during, before: this.upcoming, due, bindsThinking });
    this.upcoming = undefined;
    await Promise.allSettled([during]);
  }
}
