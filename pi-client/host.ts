import type * as ai from "@earendil-works/pi-ai";
import type * as agent from "@earendil-works/pi-coding-agent";
import type * as tui from "@earendil-works/pi-tui";

/** What the entry imports from Pi's packages. */
export interface PiLibrary
  extends
    Pick<
      typeof ai,
      "clampThinkingLevel" | "getCurrentSystemMessage" | "getToolStateChanges" | "renderSystemMessageUpdate"
    >,
    Pick<typeof tui, "Markdown" | "matchesKey" | "truncateToWidth" | "wrapTextWithAnsi"> {
  agent: typeof agent;
}

/** Pi, for the length of one session. After its end, `pi` and `ctx` throw. */
export interface Host {
  pi: agent.ExtensionAPI;
  ctx: agent.ExtensionContext;
  lib: PiLibrary;
}

export type Message = agent.ContextEvent["messages"][number];

/** False under Pi's SDK, where the process, its arguments and its exit code are another program's. */
export const IS_PI_PROCESS = /^pi(-rpc)?$/.test(process.title);

export function piArguments({ agent }: PiLibrary): ReturnType<typeof agent.parseArgs> {
  return agent.parseArgs(IS_PI_PROCESS ? process.argv.slice(2) : []);
}

/** The SDK's `dispose()` fires no event. It only makes the context throw. */
export function hasEnded({ ctx }: Host): boolean {
  try {
    return !ctx.cwd;
  } catch {
    return true;
  }
}

/** The conversation as Pi would start the next request with it. */
export function storedMessages({ ctx: { sessionManager }, lib }: Host): Message[] {
  return lib.agent.buildSessionContext(sessionManager.getEntries(), sessionManager.getLeafId()).messages;
}
