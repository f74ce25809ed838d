import { isAbsolute } from "node:path";
import * as z from "zod";
import { countLevel } from "../../shared/diagnostics.ts";
import { meansNoStack } from "../../shared/selector.ts";
import { unifiedDiff } from "../../shared/text-diff.ts";
import { comparedText } from "../engine/diff.ts";
import { visibleScopes } from "../store/library.ts";
import { atCommit } from "../store/past.ts";
import { layerDiagnostics, type Subject, subjectsOf } from "../store/review.ts";
import type { Store } from "../store/store.ts";
import { withClash } from "../store/summary.ts";
import { inForce } from "./parts.ts";
import type { Context } from "./services.ts";
import { procedure, requireTrust, selector, sessionId, trustedProcedure, viewerOf } from "./trpc.ts";

const absolutePath = z.string().max(4096).refine(isAbsolute, "Give an absolute path.");
const trial = z.object({ message: z.string().optional(), sessionId: sessionId.optional() });

/** A stack's request, policy and rules under the layers, as text to compare. */
async function compiled(ctx: Context, id: string, input: z.infer<typeof trial>, store: Store = ctx): Promise<string> {
  const viewer = viewerOf(ctx, input.sessionId);
  const resolved = await inForce(ctx, { id }, viewer, store);
  return comparedText(resolved.stack, await ctx.workbench.preview(resolved, viewer, { message: input.message }));
}

export const reviewProcedures = {
  /**
   * The stacks that `ids` name and those that are made from `files`, or all. The outer `diagnostics` are about the
   * stack folders and the config files.
   */
  validateAll: procedure
    .input(
      z
        .object({ ids: z.array(selector), files: z.array(absolutePath), sessionId })
        .partial()
        .prefault({}),
    )
    .query(async ({ ctx, input: { ids, files, sessionId: session } }) => {
      const { library, layerLists, caller } = ctx;
      if (files) requireTrust(caller);
      const validate = await ctx.workbench.validator(viewerOf(ctx, session));
      const subjects: Subject[] = [
        ...((ids ?? files) ? library.getAll(ids ?? [], caller) : library.list(caller)),
        ...(files ? subjectsOf(files, ctx.paths, ctx) : []),
      ];
      const stacks = subjects.map(async (subject, index) => {
        const found = await validate(subject.resolution);
        const diagnostics = "version" in subject ? withClash(subject, found) : found;
        return { id: ids?.[index] ?? subject.selector, ok: countLevel(diagnostics, "error") === 0, diagnostics };
      });
      const ofLayers = files ? [] : layerLists.read(caller).flatMap((list) => layerDiagnostics(list, library));
      return {
        stacks: await Promise.all(stacks),
        diagnostics: [...library.folderDiagnostics(visibleScopes(caller)), ...ofLayers],
      };
    }),

  /** The difference between two stacks' requests, policies and rules. */
  diff: procedure.input(trial.extend({ a: selector, b: selector })).query(async ({ ctx, input }) => ({
    diff: unifiedDiff([input.a, input.b], await compiled(ctx, input.a, input), await compiled(ctx, input.b, input)),
    sample: !viewerOf(ctx, input.sessionId).pi,
  })),

  /** The same between a stack at a git commit and now. One that is new, or gone, is compared with nothing. */
  diffAgainst: trustedProcedure
    .input(trial.extend({ id: selector, ref: z.string().min(1).max(1000) }))
    .query(async ({ ctx, input }) => {
      const { id, ref } = input;
      const textIn = async (store: Store): Promise<string> =>
        meansNoStack(id) || store.library.find(id, ctx.caller) ? compiled(ctx, id, input, store) : "";
      const now = await textIn(ctx);
      const before = await atCommit({ paths: ctx.paths, offer: ctx.library.packages.read(), ref }, textIn);
      if (!before && !now) throw ctx.library.entries.missing(id, ctx.caller);
      return { diff: unifiedDiff([`${id} at ${ref}`, id], before, now), sample: !viewerOf(ctx, input.sessionId).pi };
    }),
};
