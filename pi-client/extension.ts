import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorText } from "../shared/errors.ts";
import { compareVersions, MINIMUM_PI } from "../shared/versions.ts";
import { registerCommands } from "./commands/index.ts";
import { drawGreetings } from "./greeting-view.ts";
import type { PiLibrary } from "./host.ts";
import { Output } from "./output.ts";
import { finalize } from "./request/rewrites.ts";
import { applySettings } from "./request/settings.ts";
import { redactBranch, redactCompaction } from "./request/summaries.ts";
import { objectionTo } from "./request/tool-guard.ts";
import { permittedSearchResult } from "./state/tool-servers.ts";
import { Report } from "./request/report.ts";
import { isSuperseded, lendTrust } from "./run-copy.ts";
import { MaskingError } from "./secrets/secrets.ts";
import { Session } from "./session.ts";

export { registerMacro, registerSlot } from "./packages.ts";

/** Registers the hooks and commands. Nothing starts here: Pi also runs factories for sessions that never begin. */
export function install(pi: ExtensionAPI, lib: PiLibrary): void {
  if (isSuperseded(lib)) return;
  lendTrust(pi, lib);
  pi.registerFlag("stack", { type: "string", description: "The prompt stack to start with, or none" });
  if (compareVersions(lib.agent.VERSION, MINIMUM_PI) < 0) {
    const message = `Pi ${MINIMUM_PI} or newer is needed, and this is ${lib.agent.VERSION}. No stack is in force.`;
    pi.on("session_start", (_event, ctx) => new Output({ pi, ctx, lib }).warn(message, "error"));
    return;
  }

  let current: Session | undefined;
  let startReason = "startup";
  // A session that could not start is tried again, so that the request's hook learns why.
  const sessionOf = (ctx: ExtensionContext): Session => (current ??= new Session({ pi, ctx, lib }, startReason));

  /** Pi would ignore a throw, and send the request as it is. */
  const stopRequest = (ctx: ExtensionContext, error: unknown): void => {
    const wasCancelled = ctx.signal?.aborted;
    ctx.abort();
    const cause = errorText(error).replace(/[^.?]$/, "$&.");
    const advised =
      error instanceof MaskingError
        ? `${cause} /preset secrets off goes on without masking.`
        : (current?.selection.withWayOut(cause) ?? cause);
    const message = `Nothing was sent. ${advised}`;
    if (!wasCancelled) (current?.report ?? new Report(new Output({ pi, ctx, lib }))).noteFailure(message);
  };

  pi.on("session_start", ({ reason }, ctx) => {
    startReason = reason;
    sessionOf(ctx);
  });
  pi.on("session_shutdown", async () => {
    await current?.stop();
    current = undefined;
  });
  pi.on("session_tree", (_event, ctx) => sessionOf(ctx).followBranch());
  pi.on("session_before_tree", (event, ctx) => redactBranch(sessionOf(ctx), event));
  pi.on("session_before_compact", (event, ctx) => redactCompaction(sessionOf(ctx), event));
  pi.on("session_compact", (_event, ctx) => sessionOf(ctx).branch.noteCompaction());

  pi.on("input", (event, ctx) => sessionOf(ctx).story.expandTyped(event));
  pi.on("before_agent_start", (event, ctx) => {
    const { turns, story } = sessionOf(ctx);
    return turns.startRun(event, story.noteRun());
  });
  pi.on("agent_settled", () => current?.turns.endRun());
  pi.on("context_with_system", async ({ messages }, ctx) => {
    try {
      const { story, turns } = sessionOf(ctx);
      story.beforeRequest();
      return { messages: await turns.shape(messages, ctx.signal) };
    } catch (error) {
      stopRequest(ctx, error);
      return { messages: messages.filter(({ role }) => role === "system") };
    }
  });
  pi.on("before_provider_request", async ({ payload }, ctx) => {
    if (!current) return undefined;
    const { turns, secrets, capture } = current;
    try {
      if (turns.settings) applySettings(payload, turns.settings, current);
      const masked = await secrets.maskPayload(payload);
      await capture.capture(masked, turns.latest?.id);
      return masked;
    } catch (error) {
      stopRequest(ctx, error);
      return {};
    }
  });

  pi.on("tool_call", async (call, ctx) => {
    const session = sessionOf(ctx);
    const reason = await objectionTo(session, session.turns.stack, call);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("user_bash", async ({ command }, ctx) => {
    const { secrets, selection } = sessionOf(ctx);
    try {
      secrets.noteShellRun(command, selection.isKnown ? selection.stack : await selection.resolve());
    } catch {
      // The command is the user's own. The next request says what is wrong.
    }
  });
  pi.on("tool_result", (result) => permittedSearchResult(result, current?.turns.stack?.tools));
  pi.on("message_end", async ({ message }, ctx) => {
    const session = sessionOf(ctx);
    await session.turns.noteMessage(message);
    await session.secrets.noteResult(message, session.turns.stack);
    return { message: await finalize(session, session.turns.stack, message) };
  });

  registerCommands(pi, sessionOf, () => current);
  drawGreetings(pi, lib, () => current?.branch.greeting);
}
