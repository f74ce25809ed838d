import { initTRPC, TRPCError, type TRPCRouterBuilder } from "@trpc/server";
import * as z from "zod";
import { ForgeError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Viewer } from "../engine/workbench.ts";
import type { Context } from "./services.ts";

const t = initTRPC.context<Context>().create({
  // Keeps stack traces out of answers.
  isDev: false,
  errorFormatter: ({ shape, error: { cause } }) => ({
    ...shape,
    message: cause instanceof z.ZodError ? z.prettifyError(cause) : shape.message,
    data: { ...shape.data, diagnostics: cause instanceof ForgeError ? cause.diagnostics : [] },
  }),
});

/** Typed without the context, so that the published client types do not drag the daemon's insides along. */
export const router = t.router as unknown as TRPCRouterBuilder<{
  ctx: object;
  meta: object;
  errorShape: (typeof t._config.$types)["errorShape"];
  transformer: false;
}>;

export const procedure = t.procedure.use(async ({ next }) => {
  const result = await next();
  const cause = result.ok ? undefined : result.error.cause;
  if (cause instanceof ForgeError) throw new TRPCError({ code: cause.code, message: cause.message, cause });
  return result;
});

export function requireTrust({ trusted }: Context["caller"]): void {
  if (!trusted)
    throw new ForgeError("FORBIDDEN", "This needs a trusted project. Trust it in Pi, or start Pi with --approve.");
}

/** For whatever writes, or reaches beyond the caller's own session. */
export const trustedProcedure = procedure.use(({ ctx, next }) => {
  requireTrust(ctx.caller);
  return next();
});

/** A stack's id, or `project:id`, `global:id` or `package:id`. */
export const selector = z.string().min(1).max(1000);
export const sessionId = z.string().min(1).max(200);

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((child) => nestsWithin(child, levels - 1));
}

export const jsonObject = z
  .record(z.string(), z.unknown())
  .refine((value) => nestsWithin(value, LIMITS.nesting), `This is nested deeper than the limit of ${LIMITS.nesting}.`);

/** A saved stack by `id`, or a draft as `text`. */
export const stackSource = z.object({
  id: selector.optional(),
  text: z.string().optional(),
  /** Drafts of the files that blocks name, by absolute path. */
  files: z.record(z.string(), z.string()).optional(),
  sessionId: sessionId.optional(),
});

/** The view of the named Pi, else of the Pi that calls, else of none. */
export function viewerOf({ caller, sessions }: Context, session?: string): Viewer {
  if (session !== undefined) return { caller, pi: sessions.get(session, caller) };
  return { caller, pi: caller.clientId ? sessions.own(caller.clientId) : undefined };
}
