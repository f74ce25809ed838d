import { createTRPCClient, httpLink, httpSubscriptionLink, isTRPCClientError, splitLink } from "@trpc/client";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import { EventSource, type EventSourceInit } from "eventsource";
import type { AppRouter } from "../../daemon/router/index.ts";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { QUIET_PARAMETER } from "../../shared/errors.ts";
import { t } from "../i18n/index.ts";
import { token } from "./token.ts";

export type Inputs = inferRouterInputs<AppRouter>;
export type Outputs = inferRouterOutputs<AppRouter>;
export type StackSummary = Outputs["stacks"]["save"];

const url = `${location.origin}/trpc`;
const headers = (): Record<string, string> => ({ authorization: `Bearer ${token.value}` });

// The browser's own EventSource cannot send a header.
const eventSourceOptions: EventSourceInit = {
  fetch: (address, init) => fetch(address, { ...init, headers: { ...init.headers, ...headers() } }),
};

/** Browsers say no more than "Failed to fetch". */
async function reach(address: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  try {
    return await fetch(address, init);
  } catch (error) {
    throw new Error(t("offline.noAnswer"), { cause: error });
  }
}

export const api = createTRPCClient<AppRouter>({
  links: [
    splitLink({
      condition: ({ type }) => type === "subscription",
      true: httpSubscriptionLink({ url, EventSource, eventSourceOptions }),
      false: httpLink({ url: `${url}?${QUIET_PARAMETER}`, headers, fetch: reach, methodOverride: "POST" }),
    }),
  ],
});

/** The connection broke, so the call may or may not have been carried out. */
export function isCutOff(error: unknown): boolean {
  return isTRPCClientError(error) && !error.data;
}

/** What the daemon said in refusing a call. Undefined if it was not reached. */
export function refusalOf(error: unknown): { code: string; diagnostics?: Diagnostic[] } | undefined {
  return (isTRPCClientError<AppRouter>(error) && error.data) || undefined;
}
