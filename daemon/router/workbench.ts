import * as z from "zod";
import { BENCH_PLACES } from "../../shared/bench.ts";
import { ForgeError } from "../../shared/errors.ts";
import { ruleSchema } from "../../shared/stack-schema.ts";
import { checkRule } from "../compiler/lint/rules.ts";
import { dialectOf } from "../compiler/dialects/index.ts";
import { FILTERS } from "../compiler/template/filters.ts";
import { inForce } from "./parts.ts";
import { procedure, router, sessionId, stackSource, trustedProcedure, viewerOf } from "./trpc.ts";

/** The next request of a saved stack or a draft, under the layers: for the named Pi's conversation, or with samples. */
export const preview = procedure
  .input(
    stackSource.extend({
      message: z.string().optional(),
      followUp: z.boolean().optional(),
      /** The follow-up to a call that reads this file, relative to the project. */
      path: z.string().max(4096).optional(),
      sampleHistory: z.boolean().optional(),
      /** The request that the Pi has under way, with the version that its turn began with. It needs no `id`. */
      running: z.boolean().optional(),
      /** With `id`, the version that a Pi has in force, where that is no longer the file's. */
      digest: z.string().optional(),
    }),
  )
  .query(async ({ ctx, input }) => {
    const { id, digest, message, followUp, path, sampleHistory, running } = input;
    const viewer = viewerOf(ctx, input.sessionId);
    const pinned = running ? viewer.pi?.pinned : id && digest && { selector: id, revision: digest };
    const resolution = pinned ? ctx.activation.pinned(pinned, ctx.caller) : await inForce(ctx, input, viewer);
    return ctx.workbench.preview(resolution, viewer, { message, followUp, path, sampleHistory, running });
  });

/** Macros, filters, slots and modules. Given a stack, `names` is all that may stand between braces in its syntax. */
export const catalog = procedure.input(stackSource.optional()).query(async ({ ctx, input = {} }) => {
  const report = await ctx.workbench.catalogFor(viewerOf(ctx, input.sessionId));
  const stack = (input.id ?? input.text) === undefined ? undefined : ctx.library.resolve(input, ctx.caller).stack;
  const filters = [...FILTERS].map(([name, { description }]) => ({ name, description }));
  return { ...report, filters, names: stack ? dialectOf(stack).names(stack, report.macros) : [] };
});

export const regexRouter = router({
  /** Runs one rule on `text`, or on the messages of a Pi that it changes. */
  test: procedure
    .input(z.object({ rule: ruleSchema, text: z.string().default(""), sessionId: sessionId.optional() }))
    .query(({ ctx, input }) => {
      const invalid = checkRule(input.rule, [], 1).find(({ code }) => code === "invalid-regex");
      if (invalid) throw new ForgeError("BAD_REQUEST", `${invalid.path.join()}: ${invalid.message}`);
      return ctx.workbench.tryRule(
        input.rule,
        input.sessionId ? ctx.sessions.get(input.sessionId, ctx.caller) : input.text,
      );
    }),

  /** What a stack's rule, given by its index, changes in a compiled request, and the places that it does not reach. */
  bench: procedure
    .input(
      stackSource.extend({
        rule: z.int().min(0),
        sample: z.object({ text: z.string(), place: z.enum(BENCH_PLACES) }).optional(),
      }),
    )
    .query(({ ctx, input }) =>
      ctx.workbench.bench(
        ctx.library.resolve(input, ctx.caller),
        viewerOf(ctx, input.sessionId),
        input.rule,
        input.sample,
      ),
    ),
});

export const modulesRouter = router({
  /** Reads every stack again, and loads the modules in a fresh worker. */
  reload: procedure.mutation(async ({ ctx }) => {
    ctx.library.invalidate();
    await ctx.catalog.reload();
    return ctx.workbench.catalogFor(viewerOf(ctx));
  }),

  /** Records whether the project's own modules may run. */
  trust: trustedProcedure.input(z.object({ granted: z.boolean() })).mutation(async ({ ctx, input: { granted } }) => {
    const wasGranted = ctx.remembered.values.projectCode === true;
    ctx.remembered.set({ projectCode: granted });
    if (wasGranted && !granted) await ctx.catalog.reload();
    ctx.changes.announce("modules");
    return { granted, modules: ctx.catalog.projectModules() };
  }),
});
