import * as z from "zod";
import { ForgeError } from "../../shared/errors.ts";
import { BUILD } from "../lifecycle/build.ts";
import { procedure, router, trustedProcedure } from "./trpc.ts";

export const daemonRouter = router({
  /** The handshake. Its answer keeps this shape in every version. */
  hello: procedure.query(({ ctx }) => {
    if (ctx.isLeaving()) throw new ForgeError("SERVICE_UNAVAILABLE", "The daemon is stopping.");
    return { instance: ctx.instance, build: BUILD };
  }),

  status: procedure.query(({ ctx }) => ({
    pid: process.pid,
    url: ctx.url,
    version: BUILD.version,
    project: ctx.paths.project,
    sessions: ctx.sessions.visibleTo(ctx.caller).map(({ info }) => info),
  })),

  stop: trustedProcedure
    .input(z.object({ reason: z.string().max(200) }).optional())
    .mutation(({ ctx, input }) => ctx.stop(input?.reason ?? "a client asked")),
});

export const editorRouter = router({
  open: trustedProcedure.mutation(({ ctx }) => ctx.editor.open()),

  /** The old token stops working. */
  restart: trustedProcedure.mutation(async ({ ctx }) => {
    await ctx.editor.close();
    return ctx.editor.open();
  }),

  stop: trustedProcedure.mutation(async ({ ctx }) => ({ wasOpen: await ctx.editor.close() })),
});
