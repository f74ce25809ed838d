import * as z from "zod";
import { ForgeError } from "../../shared/errors.ts";
import { formatJson } from "../../shared/jsonc-edit.ts";
import type { Policy } from "../../shared/policy.ts";
import { meansNoStack, NO_STACK } from "../../shared/selector.ts";
import type { Viewer } from "../engine/workbench.ts";
import { LAYER_OWNERS } from "../lifecycle/paths.ts";
import { faultOf, reachOf } from "../store/layer-lists.ts";
import { PIS_OWN } from "../store/layers.ts";
import { loadErrors, type StackSource } from "../store/library.ts";
import { heritageOf, originsOf } from "../store/origins.ts";
import { requireLoaded, type ResolvedStack } from "../store/resolve.ts";
import { firstError } from "../store/stack-version.ts";
import type { Store } from "../store/store.ts";
import type { Context } from "./services.ts";
import { procedure, router, selector, stackSource, trustedProcedure } from "./trpc.ts";

const fileName = z.string().min(1).max(4096);

/** A saved stack or a draft as a Pi would run it, under the layers. `store` is the daemon's, or one of another time. */
export function inForce(ctx: Context, source: StackSource, viewer: Viewer, store: Store = ctx): Promise<ResolvedStack> {
  const { library, activation } = store;
  // With no Pi, a layer's template errors are shown like the stack's own.
  const judge = viewer.pi ? ctx.workbench.judgeFor(viewer.pi) : () => Promise.resolve([]);
  const asker = { trusted: ctx.caller.trusted && viewer.pi?.trust !== "none", judge };
  if (source.text === undefined && meansNoStack(source.id ?? ""))
    return activation.withLayers(NO_STACK, PIS_OWN, asker);
  const resolved = requireLoaded(library.resolve(source, ctx.caller));
  const saved = source.id === undefined ? undefined : library.entries.find(source.id, ctx.caller);
  return activation.withLayers(saved?.selector ?? "", resolved, asker);
}

/** What a stack is made of: its parents and its files. */
export const partsRouter = router({
  /** A saved stack or a draft, merged, without layers. */
  resolved: procedure.input(stackSource).query(({ ctx: { library, caller }, input }) => {
    const resolution = library.resolve(input, caller);
    const { selector: own } = library.draft(input, caller);
    return {
      selector: own,
      stack: resolution.stack,
      diagnostics: resolution.diagnostics,
      origins: resolution.stack && originsOf(own, resolution),
      parents: (resolution.whole?.parts.slice(0, -1) ?? []).map((it) => ({
        selector: it.selector,
        file: it.version.file,
      })),
    };
  }),

  /** The stacks that extend this one, and whose layer it is. */
  dependents: procedure
    .input(z.object({ id: selector }))
    .query(({ ctx, input }) => ctx.dependents.of(ctx.library.get(input.id, ctx.caller), ctx.caller)),

  /** What a stack would get from these parents. Absent if they do not load. */
  heritage: procedure
    .input(z.object({ id: selector, parents: z.array(z.string()) }))
    .query(({ ctx: { library, caller }, input: { id, parents } }) => {
      const heir = library.resolve({ id, text: formatJson({ id: "heir", extends: parents }) }, caller);
      return { heritage: heir.stack && heritageOf(heir) };
    }),

  /** The files that a stack's blocks name, as they are on disk. `stacks.save` writes them. */
  files: procedure.input(z.object({ id: selector, names: z.array(fileName) })).query(({ ctx, input }) => {
    const stack = ctx.library.draft({ id: input.id, text: "" }, ctx.caller);
    return input.names.map((name) => ctx.blockFiles.read(stack, name));
  }),

  /** The file that a block's text would be moved to. */
  newFile: procedure
    .input(z.object({ id: selector, name: fileName, content: z.string() }))
    .query(({ ctx, input }) =>
      ctx.blockFiles.propose(ctx.library.draft({ id: input.id, text: "" }, ctx.caller), input.name, input.content),
    ),
});

export const layersRouter = router({
  /** Each config file, with the layers that it names. `selector` is absent if a name finds no stack. */
  list: procedure.query(({ ctx: { library, layerLists, caller } }) => {
    library.refresh();
    return layerLists.read(caller).map((list) => ({
      owner: list.owner,
      file: list.file,
      error: faultOf(list),
      layers: (list.selectors ?? []).map((name) => {
        const entry = library.entries.referredTo(name, reachOf(list));
        const error = entry ? firstError(loadErrors(entry)) : library.entries.missing(name, reachOf(list)).message;
        const { tools, skills, secrets }: { tools?: Policy; skills?: Policy; secrets?: object } =
          entry?.resolution.stack ?? {};
        return {
          name,
          selector: entry?.selector,
          error: error || undefined,
          tools,
          skills,
          masks: secrets !== undefined,
        };
      }),
    }));
  }),

  set: trustedProcedure
    .input(z.object({ id: selector, owner: z.enum(LAYER_OWNERS), on: z.boolean() }))
    .mutation(({ ctx, input: { id, owner, on } }) => {
      // A layer that does not load would stop every request.
      const errors = on ? loadErrors(ctx.library.get(id, ctx.caller)) : [];
      if (errors.length) throw new ForgeError("UNPROCESSABLE_CONTENT", firstError(errors), errors);
      ctx.dependents.switchLayer(id, owner, on);
      ctx.changes.announce("stacks");
      ctx.sessions.broadcast({ type: "stacks-changed" });
    }),
});
