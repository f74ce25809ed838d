import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { LOOK_MS } from "../../shared/pi-protocol.ts";
import { meansNoStack } from "../../shared/selector.ts";
import type { SessionInfo } from "../sessions/attached-pi.ts";
import { inForce } from "./parts.ts";
import { jsonObject, procedure, router, selector, sessionId, stackSource, trustedProcedure } from "./trpc.ts";

const oneSession = z.object({ sessionId });

export const sessionsRouter = router({
  list: procedure.query(({ ctx }) => ctx.sessions.visibleTo(ctx.caller).map(({ info }) => info)),

  /** Switches one Pi, or all, to a stack or to "none". With `all`, a Pi that cannot switch does not stop the others. */
  activate: trustedProcedure
    .input(z.object({ id: selector, sessionId: sessionId.optional(), all: z.boolean().optional() }))
    .mutation(async ({ ctx, input }) => {
      if ((input.sessionId === undefined) === !input.all)
        throw new ForgeError("BAD_REQUEST", 'Give either "sessionId" or "all".');
      const chosen = meansNoStack(input.id) ? input.id : ctx.activation.choose(input.id, ctx.caller).selector;
      // The Pis that were running before this daemon need a moment to find it.
      await sleep(Math.max(2 * LOOK_MS - process.uptime() * 1000, 0));
      const pis = input.sessionId ? [ctx.sessions.get(input.sessionId, ctx.caller)] : ctx.sessions.all();
      const outcomes = pis.map(async (pi): Promise<SessionInfo & { error?: string }> => {
        try {
          await pi.ask("activate", { selector: chosen });
          return pi.info;
        } catch (error) {
          if (!input.all) throw error;
          return { ...pi.info, error: errorText(error) };
        }
      });
      return Promise.all(outcomes);
    }),

  /** Has a Pi send the previewed request of a saved stack or a draft. It costs money, and ends if the caller hangs up. */
  tryStack: trustedProcedure
    .input(stackSource.extend({ sessionId, message: z.string().trim().min(1) }))
    .mutation(async ({ ctx, input, signal }) => {
      const pi = ctx.sessions.get(input.sessionId, ctx.caller);
      if (pi.trust === "none")
        throw new ForgeError("FORBIDDEN", "Nothing was sent, as that Pi does not trust this project.");
      return ctx.workbench.send(await inForce(ctx, input, { caller: ctx.caller, pi }), pi, input.message, signal);
    }),

  variables: procedure
    .input(oneSession)
    .query(({ ctx, input }) => ctx.sessions.get(input.sessionId, ctx.caller).ask("variables", {})),

  /** Sets and clears session variables on the Pi's current branch, and returns them all. */
  setVariables: trustedProcedure
    .input(oneSession.extend({ set: jsonObject.optional(), clear: z.array(z.string()).optional() }))
    .mutation(({ ctx, input: { sessionId: id, set, clear } }) =>
      ctx.sessions.get(id, ctx.caller).ask("variables", { set, clear }),
    ),

  /** Captures that Pi's next provider payload into the request log. */
  armPayload: trustedProcedure
    .input(oneSession.extend({ armed: z.boolean().default(true) }))
    .mutation(async ({ ctx, input }) => {
      const pi = ctx.sessions.get(input.sessionId, ctx.caller);
      await pi.ask("armPayload", { armed: input.armed });
      return pi.info;
    }),
});
