import { readFileSync } from "node:fs";
import type { ExtensionCommandContext, Skill } from "@earendil-works/pi-coding-agent";
import { withDeadline } from "../../shared/deadline.ts";
import { ForgeError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Snapshot, SnapshotRequest } from "../../shared/pi-protocol.ts";
import type { PreviewNote } from "../../shared/preview.ts";
import type { Masking } from "../../shared/secrets.ts";
import { type Host, type Message, storedMessages } from "../host.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { BranchState } from "../state/branch.ts";
import { type ModelInUse, type ModelSwitch, nameOf } from "../state/model.ts";
import type { Selection } from "../state/selection.ts";
import type { ToolPolicy } from "../state/tools.ts";
import { isSent } from "./outline.ts";
import { PiPrompt } from "./pi-prompt.ts";
import { ConversationSync } from "./planner.ts";
import { touchedFiles } from "./touched-files.ts";
import type { Turns } from "./turns.ts";

export const COMMAND_DESCRIPTION = "Prompt stacks: list, use, preview, edit";
/** The argument with which the extension calls its own command, only to be handed a command's context. */
export const LEND_CONTEXT = "--lend-context";

const EXTENSIONS_NOTE: PreviewNote = {
  code: "extensions",
  message: "What other extensions add or change as a turn starts cannot be shown ahead. /payload next shows it.",
};

/** What a snapshot was made from. */
export interface Taken {
  version: number;
  messages: Message[];
  inUse: ModelInUse;
  masking?: Masking;
  hiddenTools: string[];
}

/** Shows the daemon this Pi's conversation as the next turn would send it. */
export class Snapshots {
  last?: Taken;
  private readonly sync: ConversationSync;
  private readonly commandContext = Promise.withResolvers<ExtensionCommandContext>();
  private hasCommandContext = false;

  constructor(
    private readonly parts: {
      host: Host;
      project: string;
      branch: BranchState;
      tools: ToolPolicy;
      models: ModelSwitch;
      selection: Selection;
      turns: Turns;
      secrets: Secrets;
    },
  ) {
    this.sync = new ConversationSync(parts.host.lib);
  }

  lend(ctx: ExtensionCommandContext): void {
    this.hasCommandContext = true;
    this.commandContext.resolve(ctx);
  }

  async take({
    afresh,
    running,
    message,
    model,
    thinkingLevel,
    maskedFor,
    ...policies
  }: SnapshotRequest & { afresh: boolean }): Promise<Snapshot> {
    const { host, turns, branch, models, selection, secrets } = this.parts;
    if (afresh) this.sync.reset();
    const masking = maskedFor && secrets.maskingUnder(maskedFor === "active" ? selection.stack : maskedFor);
    if (running) return { ...this.ofRunningRequest(), masking };
    const prompt = turns.prompt ?? (await this.promptBeforeAnyRun());
    const messages = storedMessages(host);
    const { inUse, refusal } = models.under({ model, thinkingLevel });
    const { facts, update } = prompt.ofNextTurn(messages, { ...policies, inUse });
    const sent = [...messages.filter(isSent), update];
    const sync = this.sync.update({
      messages: sent,
      kept: branch.kept,
      facts: { ...facts, ...branch.story },
      withText: true,
    });
    this.last = { version: sync.version, messages: sent, inUse, masking, hiddenTools: prompt.hiddenTools };
    return {
      sync,
      files: touchedFiles(sent, host, this.parts.project),
      greeting: messages.some(({ role }) => role !== "system") ? undefined : branch.greeting,
      variables: branch.variables,
      stackId: selection.stack?.id,
      message: message && this.withSkill(message, prompt.allSkills),
      masking,
      notes: [EXTENSIONS_NOTE, ...this.templateNotes(message)],
      models: host.ctx.modelRegistry.getAvailable().map(nameOf),
      modelRefusal: refusal,
    };
  }

  private ofRunningRequest(): Snapshot {
    const { latest } = this.parts.turns;
    if (!latest?.turn.rendered) throw new ForgeError("NOT_FOUND", "This Pi has no request with a stack under way.");
    const sync = this.sync.update({ ...latest.subject, withText: true });
    return {
      sync,
      variables: {},
      stackId: latest.turn.stack?.id,
      running: { place: latest.place, turn: latest.turn.rendered },
      notes: [],
    };
  }

  /** `/skill:NAME` in the form that Pi gives it. Pi exports only the parser of that form. */
  private withSkill(message: string, skills: Skill[]): string {
    const [, name, rest = ""] = /^\/skill:([^ ]*)(.*)$/s.exec(message) ?? [];
    const skill = skills.find((known) => known.name === name);
    if (!skill) return message;
    const body = this.parts.host.lib.agent.stripFrontmatter(readFileSync(skill.filePath, "utf8")).trim();
    const opening = `<skill name="${skill.name}" location="${skill.filePath}">\nReferences are relative to ${skill.baseDir}.`;
    return [opening, `${body}\n</skill>`, rest.trim()].filter(Boolean).join("\n\n");
  }

  private templateNotes(message = ""): PreviewNote[] {
    const name = /^\/(\S+)/.exec(message)?.[1];
    const isTemplate = this.parts.host.pi
      .getCommands()
      .some((command) => command.source === "prompt" && command.name === name);
    return isTemplate
      ? [{ code: "prompt-template", message: `Pi sends the text of the prompt template /${name} in its place.` }]
      : [];
  }

  private async promptBeforeAnyRun(): Promise<PiPrompt> {
    const { host, tools } = this.parts;
    // Pi renames a command that two extensions register, and sends an unknown one to the model.
    const command = host.pi.getCommands().find(({ description }) => description === COMMAND_DESCRIPTION);
    if (!this.hasCommandContext && command) {
      host.pi.sendUserMessage(`/${command.name} ${LEND_CONTEXT}`, { expandPromptTemplates: true });
    }
    const ctx = await withDeadline(
      () => this.commandContext.promise,
      LIMITS.daemonAnswerMs,
      "Pi did not run the command",
    );
    return PiPrompt.ofCommand(host, tools, ctx);
  }
}
