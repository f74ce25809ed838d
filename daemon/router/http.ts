import type { IncomingMessage, RequestListener } from "node:http";
import { createHTTPHandler } from "@trpc/server/adapters/standalone";
import { ForgeError, QUIET_PARAMETER } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { CLIENT_HEADER, TRUST_HEADER } from "../../shared/pi-protocol.ts";
import { log } from "../lifecycle/log.ts";
import { appRouter } from "./index.ts";
import type { Context, Services } from "./services.ts";
import type { Caller } from "../sessions/sessions.ts";

function callerOf({ headers }: IncomingMessage): Caller {
  const clientId = headers[CLIENT_HEADER]?.toString();
  const claimed = headers[TRUST_HEADER] ?? (clientId ? "none" : "stacks");
  const trust = claimed === "stacks" || claimed === "code" ? claimed : "none";
  return { clientId, trust, trusted: trust !== "none" };
}

export function createApi(services: () => Services): RequestListener {
  return createHTTPHandler({
    router: appRouter,
    basePath: "/trpc/",
    allowMethodOverride: true,
    allowBatching: false,
    maxBodySize: LIMITS.rpcBodyBytes,
    createContext: ({ req }): Context => ({ ...services(), caller: callerOf(req) }),
    responseMeta: ({ info, errors }) =>
      errors.length && info?.url?.searchParams.has(QUIET_PARAMETER) ? { status: 200 } : {},
    onError: ({ error, path }) => {
      if (error.code === "INTERNAL_SERVER_ERROR")
        log(`${path} failed: ${error.cause instanceof ForgeError ? error.message : error.stack}`);
    },
  });
}
