import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { errorCode } from "../daemon/client/index.ts";
import { withDeadline } from "../shared/deadline.ts";
import { errorText } from "../shared/errors.ts";
import { LIMITS } from "../shared/limits.ts";
import type { PiCall, PiCalls } from "../shared/pi-protocol.ts";
import { ConversationSync } from "./conversation-sync.ts";
import { isSpoken } from "./outline.ts";
import { renderForDaemon } from "./packages.ts";
import { PiPrompt } from "./pi-prompt.ts";
import type { Session } from "./session.ts";

export const COMMAND_DESCRIPTION = "Prompt stacks: list, use, preview, edit";
/** The argument with which the extension calls its own command, only to be handed a command's context. */
export const LEND_CONTEXT = "--lend-context";

type Input<Name extends keyof PiCalls> = Parameters<PiCalls[Name]>[0];
type Answer<Name extends keyof PiCalls> = Promise<ReturnType<PiCalls[Name]>>;

/** Answers what the daemon asks of this Pi on behalf of the editor, the command line and scripts. */
export class DaemonCalls {
  private readonly previews = new ConversationSync();
  private readonly commandContext = Promise.withResolvers<ExtensionCommandContext>();
  private hasCommandContext = false;

  constructor(private readonly session: Session) {}

  lend(ctx: ExtensionCommandContext): void {
    this.hasCommandContext = true;
    this.commandContext.resolve(ctx);
  }

  async answer(call: PiCall): Promise<void> {
    const reply = await Promise.resolve()
      .then(() => this.run(call))
      .then(
        (value) => ({ value }),
        (error: unknown) => ({
          error: { code: errorCode(error) ?? "INTERNAL_SERVER_ERROR", message: errorText(error) },
        }),
      );
    this.session.link.tell((api) => api.pi.reply.mutate({ id: call.id, ...reply }));
  }

  private run({ name, input }: PiCall): unknown {
    switch (name) {
      case "activate":
        return this.activate(input);
      case "variables":
        return this.variables(input);
      case "snapshot":
        return this.snapshot(input);
      case "render":
        return renderForDaemon(input);
      case "armPayload":
        return this.session.capture.arm(input.armed ? { show: false } : undefined);
    }
  }

  private async activate({ selector }: Input<"activate">): Answer<"activate"> {
    const { selection, link } = this.session;
    // The caller reads the session list next, so the daemon must know of a switch to none by then.
    if (!(await selection.use(selector))) await link.call((api) => selection.refresh(api));
  }

  private variables({ set, clear = [] }: Input<"variables">): Awaited<Answer<"variables">> {
    const { branch } = this.session;
    const kept = Object.entries({ ...branch.variables, ...set }).filter(([name]) => !clear.includes(name));
    if (set ?? clear.length) branch.setVariables(Object.fromEntries(kept));
    return branch.variables;
  }

  private async snapshot({ afresh, ...policies }: Input<"snapshot">): Answer<"snapshot"> {
    const { host, turns, branch } = this.session;
    const prompt = turns.prompt ?? (await this.promptBeforeAnyRun());
    const { sessionManager } = host.ctx;
    const { messages } = host.lib.agent.buildSessionContext(sessionManager.getEntries(), sessionManager.getLeafId());
    if (afresh) this.previews.reset();
    const sync = this.previews.update(messages.filter(isSpoken), prompt.foreseen(messages, policies), true);
    return { sync, variables: branch.variables };
  }

  private async promptBeforeAnyRun(): Promise<PiPrompt> {
    const { host, tools } = this.session;
    // Pi renames a command that two extensions register, and sends an unknown one to the model.
    const command = host.pi.getCommands().find(({ description }) => description === COMMAND_DESCRIPTION);
    if (!this.hasCommandContext && command) {
      host.pi.sendUserMessage(`/${command.name} ${LEND_CONTEXT}`, { expandPromptTemplates: true });
    }
    const ctx = await withDeadline(this.commandContext.promise, LIMITS.daemonAnswerMs, "Pi did not run the command");
    return PiPrompt.ofCommand(host, tools, ctx);
  }
}
