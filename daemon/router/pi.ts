import * as z from "zod";
import { ForgeError } from "../../shared/errors.ts";
import type { ActiveStack, PiEvent, PlanAnswer, StackRef, PiStatus } from "../../shared/pi-protocol.ts";
import { ownStack } from "../../shared/selector.ts";
import { requirementsOf } from "../compiler/requirements.ts";
import type { AttachedPi } from "../sessions/attached-pi.ts";
import { maskPayload, payloadFile, savePayload } from "../sessions/payloads.ts";
import type { Activated } from "../store/activation.ts";
import { cycleOf } from "../store/cycle.ts";
import { saveProfile } from "../store/save-profile.ts";
import { firstError } from "../store/stack-version.ts";
import {
  fileChanges,
  messages,
  outcome,
  planRequest,
  profileToSave,
  reply,
  stackRef,
  status,
  sync,
} from "./pi-inputs.ts";
import type { Context } from "./services.ts";
import { procedure, router, sessionId, trustedProcedure } from "./trpc.ts";

const attached = procedure.use(({ ctx, next }) => {
  const pi = ctx.sessions.own(ctx.caller.clientId);
  pi.trust = ctx.caller.trust;
  return next({ ctx: { pi } });
});

function describeActive({ resolved: { digest, stack, layers = [] }, ...rest }: Activated): ActiveStack {
  const names = layers.map(({ resolved }) => resolved.stack.id);
  return { ...rest, revision: digest, id: stack.id, layers: names, ...requirementsOf(stack) };
}

async function resolve(
  ctx: Context & { pi: AttachedPi },
  said: PiStatus,
): Promise<{ stack?: ActiveStack; warnings: string[] }> {
  ctx.pi.packages = said.packages;
  const asker = { trusted: ctx.caller.trusted, judge: ctx.workbench.judgeFor(ctx.pi) };
  const { active, warnings } = await ctx.activation.resolve(said, asker);
  const stack = active && describeActive(active);
  ctx.sessions.update(ctx.pi, {
    activeStack: ownStack(stack)?.id ?? null,
    activeSelector: ownStack(stack)?.selector ?? null,
    layers: stack?.layers ?? [],
    name: said.name,
    armed: said.armed,
  });
  return { stack, warnings };
}

function isCurrent(presumed: StackRef | undefined, stack: ActiveStack | undefined): boolean {
  const isStale = stack?.stale ?? stack?.staleLayers;
  return presumed?.selector === stack?.selector && presumed?.revision === stack?.revision && !isStale;
}

/** The Pi extension's procedures. They follow PROTOCOL, and are no part of the API for scripts. */
export const piRouter = router({
  /** The Pi is attached for as long as this is open. */
  attach: procedure.input(z.object({ sessionId, pid: z.int() })).subscription(async function* ({
    ctx,
    input,
    signal,
  }): AsyncGenerator<PiEvent> {
    const { clientId, trust } = ctx.caller;
    if (!clientId) throw new ForgeError("BAD_REQUEST", "Only a Pi can attach.");
    // Whoever starts a Pi expects the modules as they are on disk.
    if (ctx.catalog.isStale()) await ctx.catalog.reload();
    const pi = ctx.sessions.attach(clientId, trust, input);
    try {
      const events = pi.events(signal);
      yield { type: "attached" };
      for await (const [event] of events) yield event;
    } finally {
      if (ctx.sessions.detach(pi)) ctx.engine.forget(clientId, pi.info.id);
    }
  }),

  /** Which stack is in force for this Pi now. */
  resolve: attached.input(status).mutation(async ({ ctx, input }) => ({
    ...(await resolve(ctx, input)),
    asksConsent: ctx.workbench.asksConsent(ctx.pi),
  })),

  plan: attached.input(planRequest).mutation(async ({ ctx, input: { status, ...input } }): Promise<PlanAnswer> => {
    if (status && !isCurrent(input.stack, (await resolve(ctx, status)).stack)) {
      throw new ForgeError("CONFLICT", "Another stack or version is in force by now.");
    }
    ctx.pi.pinned = input.stack;
    const resolved = input.stack && ctx.activation.pinned(input.stack, ctx.caller);
    const { answer, findings } = await ctx.engine.runOn(resolved, (jobs) =>
      jobs.plan(input, resolved?.digest, ctx.workbench.audienceOf(ctx.pi)),
    );
    const diagnostics = resolved?.locate(findings) ?? [];
    if (answer) return { ...answer, diagnostics: [...diagnostics, ...answer.diagnostics] };
    const message = `${firstError(diagnostics)} Mend that, or give the item "optional": true.`;
    throw new ForgeError("UNPROCESSABLE_CONTENT", message, diagnostics);
  }),

  interlude: attached
    .input(z.object({ stack: stackRef, typed: z.string().optional(), greeting: z.int().min(1).optional() }))
    .mutation(({ ctx, input }) =>
      ctx.workbench.interlude(ctx.activation.pinned(input.stack, ctx.caller), ctx.pi, input),
    ),

  /** The selectors that the shortcut goes through. */
  cycle: procedure.query(({ ctx }) => cycleOf(ctx, ctx.caller)),

  saveProfile: trustedProcedure.input(profileToSave).mutation(({ ctx, input }) => saveProfile(ctx, input)),

  takeUp: attached.mutation(({ ctx }) => ctx.engine.run((jobs) => jobs.takeUp(ctx.pi.clientId, ctx.pi.info.id))),

  prepare: attached.input(z.object({ stack: stackRef, sync })).mutation(({ ctx, input }) => {
    const resolved = ctx.activation.pinned(input.stack, ctx.caller);
    return ctx.engine.runOn(resolved, (jobs) => jobs.prepare(ctx.pi.clientId, resolved.digest, input.sync));
  }),

  rewrite: attached
    .input(z.object({ stack: stackRef, purpose: z.enum(["finalize", "redact"]), messages }))
    .mutation(({ ctx, input }) => {
      const resolved = ctx.activation.pinned(input.stack, ctx.caller);
      return ctx.engine.runOn(resolved, (jobs) => jobs.rewrite(resolved.digest, input.purpose, input.messages));
    }),

  markerWritten: attached
    .input(z.object({ stack: stackRef, file: z.string(), changes: fileChanges }))
    .mutation(({ ctx, input }) => {
      const resolved = ctx.activation.pinned(input.stack, ctx.caller);
      return ctx.engine.runOn(resolved, (jobs) => jobs.markerWrittenBy(resolved.digest, input.file, input.changes));
    }),

  reply: attached.input(reply).mutation(({ ctx, input }) => ctx.pi.receive(input)),

  outcome: attached
    .input(outcome)
    .mutation(({ ctx, input: { requestId, ...ending } }) => ctx.requests.addOutcome(requestId, ending)),

  /** Refuses a bad place for a payload when it is armed, not after the request is gone. */
  checkPayloadPath: trustedProcedure
    .input(z.object({ path: z.string() }))
    .query(({ ctx, input }) => payloadFile(ctx.paths.project, input.path)),

  payload: attached
    .input(z.object({ requestId: z.string(), payload: z.unknown(), savePath: z.string().optional() }))
    .mutation(async ({ ctx, input }) => {
      if (input.savePath && !ctx.caller.trusted)
        throw new ForgeError("FORBIDDEN", "Saving a payload needs a trusted project.");
      const text = await maskPayload(input.payload);
      ctx.requests.addPayload(input.requestId, text);
      ctx.sessions.update(ctx.pi, { armed: false });
      return { text, file: input.savePath && savePayload(ctx.paths.project, input.savePath, text) };
    }),
});
