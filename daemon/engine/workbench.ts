import type { BenchSample } from "../../shared/bench.ts";
import { unlessAborted } from "../../shared/deadline.ts";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { Interlude, SnapshotRequest } from "../../shared/pi-protocol.ts";
import type { Preview } from "../../shared/preview.ts";
import type { Rule, Stack } from "../../shared/stack-schema.ts";
import type { TriedReply } from "../../shared/replies.ts";
import type { BenchResult } from "../compiler/regex/bench.ts";
import type { RuleTrial } from "../compiler/regex/trial.ts";
import { requirementsOf } from "../compiler/requirements.ts";
import type { AttachedPi } from "../sessions/attached-pi.ts";
import type { Caller, Sessions } from "../sessions/sessions.ts";
import type { Judge } from "../store/good-versions.ts";
import type { Remembered } from "../store/remembered.ts";
import { requireLoaded, type Resolution, type ResolvedStack } from "../store/resolve.ts";
import { firstError } from "../store/stack-version.ts";
import type { Catalog, CatalogReport } from "./catalog.ts";
import type { Engine } from "./engine.ts";
import type { PiSnapshot, Trial } from "../worker/previews.ts";
import type { Audience } from "../worker/renderer.ts";

/** Who asks, and the Pi whose view they want. */
export interface Viewer {
  caller: Caller;
  pi?: AttachedPi;
}

function snapshotFor(
  { id, secrets, tools, skills, model, thinkingLevel }: Stack,
  { message, running }: Trial,
): SnapshotRequest {
  return { tools, skills, model, thinkingLevel, message, running, maskedFor: { id, secrets } };
}

function cancelled(): ForgeError {
  return new ForgeError("CONFLICT", "The caller no longer waits for the reply.");
}

/** Tries stacks out: checks, previews and the regex bench. Only `send` reaches a model. */
export class Workbench {
  constructor(
    private readonly engine: Engine,
    private readonly catalog: Catalog,
    private readonly sessions: Sessions,
    private readonly remembered: Remembered,
  ) {}

  audienceOf(pi: AttachedPi): Required<Audience> {
    const projectCode = pi.trust === "code" || (pi.trust === "stacks" && this.remembered.values.projectCode === true);
    return { projectCode, pi: { clientId: pi.clientId, sessionId: pi.info.id, packages: pi.packages } };
  }

  asksConsent(pi: AttachedPi): boolean {
    return pi.trust === "stacks" && this.remembered.values.projectCode === undefined;
  }

  /** Finds the template errors that keep a stack from coming into force in a Pi. */
  judgeFor(pi: AttachedPi): Judge {
    return async (resolved) => {
      const { projectCode } = this.audienceOf(pi);
      const errors = await this.engine.runOn(resolved, (jobs) =>
        jobs.templateErrors(resolved.digest, projectCode, pi.packages),
      );
      // The user is asked only once a stack is in force. A name that is still unknown then stops the request.
      const mayBeRegistered = this.asksConsent(pi) && this.catalog.projectModules().length > 0;
      return resolved.locate(errors.filter(({ code }) => !(mayBeRegistered && code.startsWith("unknown-"))));
    };
  }

  catalogFor(viewer: Viewer): Promise<CatalogReport> {
    return this.catalog.report(this.audience(viewer), viewer.caller.trusted);
  }

  async checker(viewer: Viewer): Promise<(resolution: Resolution) => Promise<Diagnostic[]>> {
    return this.catalog.checker(await this.catalogFor(viewer));
  }

  /** With a Pi, this also finds the patterns that match none of its tools or skills, and a model that it lacks. */
  async validator(viewer: Viewer): Promise<(resolution: Resolution) => Promise<Diagnostic[]>> {
    const check = await this.checker(viewer);
    return async (resolution) => {
      const held =
        resolution.stack?.secrets &&
        resolution.locate(await this.engine.runOn(resolution, (jobs) => jobs.secretsIn(resolution.digest)));
      const diagnostics = [...(await check(resolution)), ...(held ?? [])];
      const { tools, skills, model, thinkingLevel } = resolution.stack ?? {};
      if (!viewer.pi || !resolution.stack || !(tools ?? skills ?? model)) return diagnostics;
      const findings = await this.withSnapshot(viewer.pi, { model, thinkingLevel }, (snapshot) =>
        this.engine.runOn(resolution, (jobs) => jobs.checkInPi(resolution.digest, snapshot)),
      );
      return [...diagnostics, ...resolution.locate(findings)];
    };
  }

  async preview(resolution: Resolution, viewer: Viewer, trial: Trial): Promise<Preview> {
    const resolved = requireLoaded(resolution);
    const compile = (snapshot?: PiSnapshot): ReturnType<ReturnType<Engine["start"]>["preview"]> =>
      this.engine.runOn(resolved, (jobs) => jobs.preview(resolved.digest, this.audience(viewer), trial, snapshot));
    const [{ findings, ...preview }, check] = await Promise.all([
      viewer.pi ? this.withSnapshot(viewer.pi, snapshotFor(resolved.stack, trial), compile) : compile(),
      this.checker(viewer),
    ]);
    // Rendering finds again what the check foresaw, and the check words it better.
    const foreseen = await check(resolved);
    const place = ({ code, path, span }: Diagnostic): string => `${code} ${path} ${span?.start}`;
    const known = new Set(foreseen.map(place));
    return {
      ...preview,
      diagnostics: [...foreseen, ...resolved.locate(findings).filter((found) => !known.has(place(found)))],
    };
  }

  /** Has the Pi send the request that `preview` shows for this message. */
  async send(resolution: Resolution, pi: AttachedPi, message: string, signal?: AbortSignal): Promise<TriedReply> {
    const resolved = requireLoaded(resolution);
    const stack = { id: resolved.stack.id, showsCustomMessages: requirementsOf(resolved.stack).showsCustomMessages };
    const { version, reply } = await this.withSnapshot(
      pi,
      snapshotFor(resolved.stack, { message }),
      async (snapshot) => {
        const {
          plan,
          message: expanded,
          failures,
        } = await this.engine.runOn(resolved, (jobs) => jobs.planToTry(resolved.digest, this.audienceOf(pi), snapshot));
        const diagnostics = resolved.locate(failures);
        const refusal = snapshot.modelRefusal ?? firstError(diagnostics);
        if (refusal || failures.length)
          throw new ForgeError("UNPROCESSABLE_CONTENT", `Nothing was sent. ${refusal}`, diagnostics);
        if (signal?.aborted) throw cancelled();
        // The Pi is asked before it can take another snapshot, but previews need not wait for the model.
        const { version } = snapshot.sync;
        return { version, reply: pi.ask("try", { version, stack, plan, message: expanded }) };
      },
    );
    return unlessAborted(reply, signal).catch((error: unknown) => {
      pi.ask("stopTrying", { version }).catch(() => undefined);
      throw signal?.aborted ? cancelled() : error;
    });
  }

  /** Runs macros between two of a Pi's turns: those of a typed message, or else the greeting's. */
  interlude(
    resolved: ResolvedStack,
    pi: AttachedPi,
    { typed, greeting }: { typed?: string; greeting?: number },
  ): Promise<Interlude> {
    const [{ digest, stack }, audience] = [resolved, this.audienceOf(pi)];
    return this.withSnapshot(pi, { ...snapshotFor(stack, {}), maskedFor: undefined }, (snapshot) =>
      this.engine.runOn(resolved, (jobs) =>
        typed === undefined
          ? jobs.greet(digest, audience, snapshot, greeting)
          : jobs.expand(digest, audience, snapshot, typed),
      ),
    );
  }

  tryRule(rule: Rule, subject: string | AttachedPi): Promise<BenchResult[]> {
    const run = (on: string | PiSnapshot): Promise<BenchResult[]> => this.engine.run((jobs) => jobs.tryRule(rule, on));
    return typeof subject === "string" ? run(subject) : this.withSnapshot(subject, { maskedFor: "active" }, run);
  }

  /** On the sample, or without one on the viewer's Pi's conversation. */
  bench(resolution: Resolution, viewer: Viewer, ruleIndex: number, sample?: BenchSample): Promise<RuleTrial> {
    const resolved = requireLoaded(resolution);
    const { id, secrets, tools, skills, regex } = resolved.stack;
    const rule = regex?.rules[ruleIndex];
    if (!rule) throw new ForgeError("NOT_FOUND", `The stack has no rule at index ${ruleIndex}.`);
    const run = (subject?: BenchSample | PiSnapshot): Promise<RuleTrial> =>
      this.engine.runOn(resolved, (jobs) => jobs.tryInStack(resolved.digest, this.audience(viewer), rule, subject));
    return viewer.pi && !sample
      ? this.withSnapshot(viewer.pi, { tools, skills, maskedFor: { id, secrets } }, run)
      : run(sample);
  }

  /** Without a Pi, project modules count if the user agreed to them here or in any attached Pi. */
  private audience({ caller, pi }: Viewer): Audience {
    if (pi) return this.audienceOf(pi);
    const agreed =
      this.remembered.values.projectCode === true || this.sessions.all().some(({ trust }) => trust === "code");
    return { projectCode: caller.trusted && agreed };
  }

  private withSnapshot<Result>(
    pi: AttachedPi,
    request: SnapshotRequest,
    use: (snapshot: PiSnapshot) => Promise<Result>,
  ): Promise<Result> {
    const attempt = async (afresh: boolean): Promise<Result> =>
      use({ clientId: pi.clientId, ...(await pi.ask("snapshot", { ...request, afresh })) });
    return pi.snapshots.run(() =>
      attempt(false).catch((error: unknown) => {
        if (error instanceof ForgeError && error.code === "PRECONDITION_FAILED") return attempt(true);
        throw error;
      }),
    );
  }
}
