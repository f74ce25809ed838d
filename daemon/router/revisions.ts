import * as z from "zod";
import { ForgeError } from "../../shared/errors.ts";
import { parseSelector } from "../../shared/selector.ts";
import { quote } from "../../shared/text.ts";
import { scopesFor } from "../store/activation.ts";
import { summarize } from "../store/summary.ts";
import type { Context } from "./services.ts";
import { procedure, selector, trustedProcedure } from "./trpc.ts";

/** The name under which a stack's versions are kept, whether or not it still exists. */
function historyOf({ library, revisions, caller }: Context, id: string): string {
  const entry = library.find(id, caller);
  const scoped = entry
    ? [`${entry.scope}:${entry.id}`]
    : scopesFor(id, caller).map((scope) => `${scope}:${parseSelector(id).id}`);
  if (entry && scoped[0]) revisions.record(scoped[0], entry.version);
  const known = scoped.find((name) => revisions.list(name).length > 0);
  if (!known) throw new ForgeError("NOT_FOUND", `There are no versions of ${quote(id)}.`);
  return known;
}

function textOf(ctx: Context, id: string, revision: string): string {
  const text = ctx.revisions.read(historyOf(ctx, id), revision)?.document?.text;
  if (text === undefined) throw new ForgeError("NOT_FOUND", `${quote(id)} has no readable version ${quote(revision)}.`);
  return text;
}

const oneVersion = z.object({ id: selector, revision: z.string() });

export const revisionProcedures = {
  /** Newest first. */
  revisions: procedure
    .input(z.object({ id: selector }))
    .query(({ ctx, input }) => ctx.revisions.list(historyOf(ctx, input.id))),

  revision: procedure.input(oneVersion).query(({ ctx, input }) => ({ text: textOf(ctx, input.id, input.revision) })),

  /** Makes an earlier version the current one. What it replaces becomes a version in turn. */
  restore: trustedProcedure.input(oneVersion).mutation(({ ctx, input }) => {
    const scoped = historyOf(ctx, input.id);
    const text = textOf(ctx, scoped, input.revision);
    return summarize(ctx.writer.save(scoped, text, ctx.library.find(scoped, ctx.caller)?.version.revision));
  }),

  /** Stacks that are gone, but can be restored. */
  deleted: procedure.query(({ ctx }) => {
    const present = new Set(ctx.library.list(ctx.caller).map(({ scope, id }) => `${scope}:${id}`));
    return ctx.revisions
      .known()
      .filter((known) => !present.has(known.selector) && scopesFor(known.selector, ctx.caller).length > 0)
      .map((known) => ({ selector: known.selector, id: parseSelector(known.selector).id, file: known.file }));
  }),
};
