/** Pi compiles every file that imports its packages, so this one stays tiny and hands them on. */
import {
  clampThinkingLevel,
  getCurrentSystemMessage,
  getToolStateChanges,
  renderSystemMessageUpdate,
} from "@earendil-works/pi-ai";
import * as agent from "@earendil-works/pi-coding-agent";
import { Markdown, matchesKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { install } from "./extension.ts";

export { registerMacro, registerSlot } from "./extension.ts";
export type {
  MacroContext,
  MacroDefinition,
  ModuleApi,
  SlotContext,
  SlotDefinition,
  SlotOption,
} from "../shared/module-api.ts";

export default function forge(pi: agent.ExtensionAPI): void {
  install(pi, {
    agent,
    clampThinkingLevel,
    getCurrentSystemMessage,
    getToolStateChanges,
    renderSystemMessageUpdate,
    Markdown,
    matchesKey,
    truncateToWidth,
    wrapTextWithAnsi,
  });
}
