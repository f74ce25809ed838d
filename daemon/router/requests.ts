import * as z from "zod";
import { ForgeError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { LoggedRequest } from "../../shared/requests.ts";
import { maskChange } from "../sessions/payloads.ts";
import type { Context } from "./services.ts";
import { procedure, router, sessionId } from "./trpc.ts";

function maySee({ caller, sessions }: Context, request: LoggedRequest): boolean {
  // An untrusted Pi may have resumed a session whose earlier requests used the project's stacks.
  const isOwn = (): boolean =>
    sessions.visibleTo(caller).some((pi) => pi.info.id === request.sessionId && request.at >= pi.attachedAt);
  return caller.trusted || isOwn();
}

export const requestsRouter = router({
  /** The latest requests, oldest first. Those of Pis that have left are included. */
  list: procedure
    .input(z.object({ sessionId: sessionId.optional(), limit: z.int().min(1).optional() }).optional())
    .query(async ({ ctx, input: { sessionId: id = "", limit = LIMITS.loggedRequests } = {} }) => {
      await ctx.engine.run((jobs) => jobs.logged());
      return ctx.requests
        .list()
        .filter(
          (request) => (request.sessionId.startsWith(id) || request.sessionId.endsWith(id)) && maySee(ctx, request),
        )
        .slice(-limit);
    }),

  /** One request, with its change from the one before and its payload, if that was captured. Both are masked. */
  get: procedure.input(z.object({ id: z.string() })).query(async ({ ctx, input }) => {
    const found = ctx.requests.get(input.id);
    if (!maySee(ctx, found.request)) throw new ForgeError("FORBIDDEN", "That request is another Pi's.");
    return { ...found, change: found.change && (await maskChange(found.change)) };
  }),
});
