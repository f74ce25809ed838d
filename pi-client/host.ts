import type * as ai from "@earendil-works/pi-ai";
import type * as agent from "@earendil-works/pi-coding-agent";
import type * as tui from "@earendil-works/pi-tui";

/** What the entry imports from Pi's packages. */
export interface PiLibrary
  extends
    Pick<typeof ai, "getCurrentSystemMessage">,
    Pick<typeof tui, "matchesKey" | "truncateToWidth" | "wrapTextWithAnsi"> {
  agent: typeof agent;
}

/** Pi, for the length of one session. After its end, `pi` and `ctx` throw. */
export interface Host {
  pi: agent.ExtensionAPI;
  ctx: agent.ExtensionContext;
  lib: PiLibrary;
}

export type Message = agent.ContextEvent["messages"][number];
