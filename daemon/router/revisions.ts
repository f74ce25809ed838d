import * as z from "zod";
import { ForgeError } from "../../shared/errors.ts";
import { withId } from "../../shared/jsonc-edit.ts";
import { parseSelector } from "../../shared/selector.ts";
import { quote } from "../../shared/text.ts";
import { scopesFor } from "../store/library.ts";
import { summarize } from "../store/summary.ts";
import { namedFiles, type Whole } from "../store/whole.ts";
import type { Context } from "./services.ts";
import { procedure, selector, trustedProcedure } from "./trpc.ts";

const FILE_REVISION_LENGTH = 16;

/** The name under which a stack's versions are kept, whether or not it still exists. */
function historyOf({ library, revisions, caller }: Context, id: string): string {
  const entry = library.find(id, caller);
  const scoped = entry
    ? [`${entry.scope}:${entry.id}`]
    : scopesFor(id, caller).map((scope) => `${scope}:${parseSelector(id).id}`);
  if (entry && scoped[0]) revisions.record(scoped[0], entry);
  const known = scoped.find((name) => revisions.list(name).length > 0);
  if (!known) throw new ForgeError("NOT_FOUND", `There are no versions of ${quote(id)}.`);
  return known;
}

/** A version from before a rename comes under the stack's present id. The start of a revision is enough. */
function versionOf({ revisions }: Context, scoped: string, revision: string): { text: string; whole?: Whole } {
  const matches = revisions.list(scoped).filter((known) => known.revision.startsWith(revision));
  // Of the versions that differ only in parents and files, the newest is meant.
  const [newest] = new Set(matches.map((it) => it.revision.slice(0, FILE_REVISION_LENGTH))).size === 1 ? matches : [];
  const version = newest && revisions.read(scoped, newest.revision);
  if (!newest || !version?.document)
    throw new ForgeError("NOT_FOUND", `${quote(scoped)} has no readable version ${quote(revision)}.`);
  const { id } = parseSelector(scoped);
  const text = version.shape?.id === id ? version.document.text : withId(version.document.text, id);
  return { text, whole: revisions.resolve(scoped, newest).whole };
}

const oneVersion = z.object({ id: selector, revision: z.string() });

export const revisionProcedures = {
  /** Newest first. */
  revisions: procedure
    .input(z.object({ id: selector }))
    .query(({ ctx, input }) => ctx.revisions.list(historyOf(ctx, input.id))),

  /** `files` are the texts that its own blocks and lorebooks had, by absolute path. */
  revision: procedure.input(oneVersion).query(({ ctx, input }) => {
    const { text, whole } = versionOf(ctx, historyOf(ctx, input.id), input.revision);
    const own = whole?.parts.at(-1)?.version;
    const named = own && namedFiles(own).map(({ file }) => [file, whole.texts[file] ?? ""] as const);
    return { text, files: named && Object.fromEntries(named) };
  }),

  /**
   * Makes an earlier version the current one, and what it replaces becomes a version in turn. A deleted stack needs no
   * `revision`: it gets its last one that loads.
   */
  restore: trustedProcedure.input(oneVersion.partial({ revision: true })).mutation(({ ctx, input }) => {
    const scoped = historyOf(ctx, input.id);
    const present = ctx.library.find(scoped, ctx.caller);
    if (present && !input.revision) {
      const versions = ctx.revisions.list(scoped).map((it) => `${it.revision}  ${new Date(it.savedAt).toISOString()}`);
      const message = `${quote(input.id)} is not deleted. Name the version to go back to:`;
      throw new ForgeError("BAD_REQUEST", [message, ...versions].join("\n"));
    }
    const { text, whole } = versionOf(ctx, scoped, input.revision ?? ctx.revisions.lastGood(scoped)?.revision ?? "");
    const entry = present ?? ctx.writer.undelete(scoped, text);
    if (whole) ctx.blockFiles.restore(whole, entry, present?.resolution.whole?.texts);
    return summarize(
      present ? ctx.writer.save(scoped, text, present.version.revision) : ctx.library.get(scoped, ctx.caller),
    );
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
