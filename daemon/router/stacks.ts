import * as z from "zod";
import { countLevel } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { formatJson } from "../../shared/jsonc-edit.ts";
import { parseSelector } from "../../shared/selector.ts";
import type { StackFile } from "../../shared/stack-schema.ts";
import { unifiedDiff } from "../../shared/text-diff.ts";
import { readExample, readExamples } from "../store/examples.ts";
import { firstError } from "../store/stack-version.ts";
import { requireLoaded } from "../store/resolve.ts";
import { summarize, withClash } from "../store/summary.ts";
import { upgradeText } from "../store/upgrade.ts";
import { importProcedures } from "./import.ts";
import { lorebooksRouter } from "./lorebooks.ts";
import { reviewProcedures } from "./review.ts";
import { revisionProcedures } from "./revisions.ts";
import { jsonObject, procedure, router, selector, sessionId, stackSource, trustedProcedure, viewerOf } from "./trpc.ts";

const revision = z.string().optional();
const name = z.string().optional();

export const stacksRouter = router({
  list: procedure.query(async ({ ctx }) => {
    const check = await ctx.workbench.checker(viewerOf(ctx));
    const former = ctx.revisions.formerSelectors();
    const summaries = ctx.library.list(ctx.caller).map(async (entry) => ({
      ...summarize(entry, await check(entry.resolution)),
      formerSelectors: former.get(entry.selector) ?? [],
    }));
    return Promise.all(summaries);
  }),

  /** `text` is absent if the file is not text, and `stack` if its fields do not have the right types. */
  get: procedure.input(z.object({ id: selector })).query(async ({ ctx, input }) => {
    const check = await ctx.workbench.checker(viewerOf(ctx));
    const entry = ctx.library.get(input.id, ctx.caller);
    const { document, shape, value } = entry.version;
    const diagnostics = await check(entry.resolution);
    const stack = shape && (value as StackFile);
    return {
      ...summarize(entry, diagnostics),
      text: document?.text,
      stack,
      diagnostics: withClash(entry, diagnostics),
    };
  }),

  validate: procedure.input(stackSource).query(async ({ ctx, input }) => {
    const validate = await ctx.workbench.validator(viewerOf(ctx, input.sessionId));
    const found = await validate(ctx.library.resolve(input, ctx.caller));
    const diagnostics =
      input.id !== undefined && input.text === undefined
        ? withClash(ctx.library.get(input.id, ctx.caller), found)
        : found;
    return { ok: countLevel(diagnostics, "error") === 0, diagnostics };
  }),

  /**
   * Replaces `revision`, or creates the stack if there is none: with `undelete`, in the file that it was deleted from.
   * A stack that does not load is refused. With `refuseErrors`, so is a text with errors that stop a request or break a child, in the named Pi's view.
   */
  save: trustedProcedure
    .input(
      z.object({
        id: selector,
        revision,
        text: z.string().optional(),
        stack: jsonObject.optional(),
        /** New texts for the files that its blocks name, by absolute path. Each has a revision of its own. */
        files: z.array(z.object({ path: z.string(), text: z.string(), revision })).default([]),
        undelete: z.boolean().optional(),
        refuseErrors: z.boolean().optional(),
        sessionId: sessionId.optional(),
      }),
    )
    .mutation(async ({ ctx, input }) => {
      const content = input.text ?? input.stack;
      if (content === undefined) throw new ForgeError("BAD_REQUEST", 'Give the new content as "text" or as "stack".');
      const text = typeof content === "string" ? content : formatJson(content);
      const draft = { id: input.id, text, files: Object.fromEntries(input.files.map((it) => [it.path, it.text])) };
      if (input.refuseErrors) {
        const resolved = requireLoaded(ctx.library.resolve(draft, ctx.caller));
        const check = await ctx.workbench.checker(viewerOf(ctx, input.sessionId));
        const isOptional = (id?: string): boolean => resolved.stack.items.some((it) => it.optional && it.id === id);
        const errors = (await check(resolved)).filter(({ level, itemId }) => level === "error" && !isOptional(itemId));
        errors.push(...ctx.dependents.brokenBy(ctx.library.draft(draft, ctx.caller)));
        if (errors.length) throw new ForgeError("PRECONDITION_FAILED", firstError(errors), errors);
      }
      if (input.files.length) {
        // No file is written for a stack that is then refused.
        const present = input.revision === undefined ? undefined : ctx.writer.current(input.id, input.revision);
        requireLoaded(ctx.library.resolve(draft, ctx.caller));
        ctx.blockFiles.save(ctx.library.draft(draft, ctx.caller), input.files);
        if (present?.version.document?.text === text) return summarize(ctx.library.get(input.id, ctx.caller));
      }
      if (input.undelete) return summarize(ctx.writer.undelete(input.id, text));
      return summarize(ctx.writer.save(input.id, content, input.revision));
    }),

  /** Gives a stack another id. Its file, its versions and the Pis that run it follow. */
  rename: trustedProcedure
    .input(z.object({ id: selector, newId: selector, revision }))
    .mutation(({ ctx, input }) => summarize(ctx.writer.rename(input.id, input.newId, input.revision))),

  fork: trustedProcedure
    .input(z.object({ id: selector, newId: selector, name }))
    .mutation(({ ctx, input }) =>
      summarize(ctx.writer.copy(ctx.library.get(input.id, ctx.caller).version, input.newId, input.name)),
    ),

  /** A parent or a layer goes only by `force`. */
  delete: trustedProcedure
    .input(z.object({ id: selector, revision, force: z.boolean().optional() }))
    .mutation(({ ctx, input }) => summarize(ctx.writer.delete(input.id, input.revision, input))),

  examples: procedure.query(({ ctx }) =>
    readExamples(ctx.packageRoot).map((example) => {
      const { id, name, description } = example.require();
      return { id, name, description };
    }),
  ),

  /** Writes an example as a new stack, under `id` or the example's own, and any parent that is not there yet. */
  init: trustedProcedure
    .input(z.object({ example: z.string().default("default"), id: selector.optional(), name }).prefault({}))
    .mutation(({ ctx, input: { example, id = example, name } }) => {
      const version = readExample(ctx.packageRoot, example);
      const { scope = "project" } = parseSelector(id);
      const missing = version.parents.filter((parent) => !ctx.library.find(parent, { trusted: scope === "project" }));
      for (const parent of missing) ctx.writer.copy(readExample(ctx.packageRoot, parent), `${scope}:${parent}`);
      return summarize(ctx.writer.copy(version, id, name));
    }),

  migrate: trustedProcedure
    .input(z.object({ dryRun: z.boolean(), overwrite: z.boolean(), deleteLegacy: z.boolean() }).partial().prefault({}))
    .mutation(({ ctx, input }) => ctx.writer.migrate(input)),

  upgrade: trustedProcedure
    .input(z.object({ id: selector, write: z.boolean().default(false) }))
    .mutation(async ({ ctx, input }) => {
      const { macros } = await ctx.workbench.catalogFor(viewerOf(ctx));
      const { version, selector: id } = ctx.library.get(input.id, ctx.caller);
      const { text, obstacles } = upgradeText(version, macros);
      const diff = unifiedDiff(["schema 1", "schema 2"], version.document?.text ?? "", text);
      const written = input.write && diff !== "";
      if (written) ctx.writer.save(id, text, version.revision);
      return { diff, obstacles, written };
    }),

  ...reviewProcedures,
  ...importProcedures,
  lorebooks: lorebooksRouter,
  ...revisionProcedures,
});
