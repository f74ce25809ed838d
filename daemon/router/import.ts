import * as z from "zod";
import type { Engine } from "../engine/engine.ts";
import type { Conversion } from "../import/conversion.ts";
import { Importer } from "../import/importer.ts";
import { procedure, selector, trustedProcedure, viewerOf } from "./trpc.ts";

const upload = z.object({ fileName: z.string().min(1).max(4096), data: z.string() });

function conversionIn(engine: Engine): Conversion {
  return {
    identifyUpload: (...inputs) => engine.run((jobs) => jobs.identifyUpload(...inputs)),
    convertUpload: (...inputs) => engine.run((jobs) => jobs.convertUpload(...inputs)),
  };
}

export const importProcedures = {
  /** Takes a stack, a SillyTavern preset, a character card or regex scripts. `data` is the file's bytes in base64. */
  import: trustedProcedure
    .input(
      upload.extend({
        id: selector.optional(),
        characterId: z.int().optional(),
        set: z.record(z.string(), z.string()).optional(),
        card: upload.optional(),
        into: selector.optional(),
        dryRun: z.boolean().optional(),
        overwrite: z.boolean().optional(),
      }),
    )
    .mutation(async ({ ctx, input }) => new Importer(ctx).import(input, conversionIn(ctx.engine), await ctx.workbench.checker(viewerOf(ctx)))),

  /** The Markdown report of an imported stack. */
  report: procedure
    .input(z.object({ id: selector }))
    .query(({ ctx, input }) => ({ report: new Importer(ctx).report(ctx.library.get(input.id, ctx.caller)) })),
};
