import * as z from "zod";
import { MOST_AGENT_FILES } from "../../shared/agent-files.ts";
import type { Engine } from "../engine/engine.ts";
import { AgentImport, agentSources } from "../import/agents/importer.ts";
import type { Conversion } from "../import/conversion.ts";
import { Importer } from "../import/importer.ts";
import { procedure, selector, trustedProcedure, viewerOf } from "./trpc.ts";

const upload = z.object({ fileName: z.string().min(1).max(4096), data: z.string() });

function conversionIn(engine: Engine): Conversion {
  return {
    identifyUpload: (...inputs) => engine.run((jobs) => jobs.identifyUpload(...inputs)),
    convertUpload: (...inputs) => engine.run((jobs) => jobs.convertUpload(...inputs)),
    readAgentFiles: (...inputs) => engine.run((jobs) => jobs.readAgentFiles(...inputs)),
  };
}

export const importProcedures = {
  /** Takes a stack, one of SillyTavern's files, or other tools' agents and rules. `data` is the bytes in base64. */
  import: trustedProcedure
    .input(
      upload.extend({
        files: z
          .array(z.object({ path: upload.shape.fileName, data: z.string() }))
          .max(MOST_AGENT_FILES)
          .optional(),
        id: selector.optional(),
        characterId: z.int().optional(),
        set: z.record(z.string(), z.string()).optional(),
        card: upload.optional(),
        into: selector.optional(),
        extends: selector.optional(),
        keepTools: z.boolean().optional(),
        dryRun: z.boolean().optional(),
        overwrite: z.boolean().optional(),
      }),
    )
    .mutation(async ({ ctx, input }) => {
      const [conversion, check] = [conversionIn(ctx.engine), await ctx.workbench.checker(viewerOf(ctx))];
      const sources = await agentSources(input, conversion);
      return sources
        ? new AgentImport(ctx, input, check).run(sources, conversion)
        : new Importer(ctx).import(input, conversion, check);
    }),

  /** The Markdown report of an imported stack. */
  report: procedure
    .input(z.object({ id: selector }))
    .query(({ ctx, input }) => ({ report: new Importer(ctx).report(ctx.library.get(input.id, ctx.caller)) })),
};
