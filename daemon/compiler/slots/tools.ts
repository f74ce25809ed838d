import { escapeXml } from "../../../shared/render-helpers.ts";
import type { TurnState } from "../turn-state.ts";
import { type BuiltIn, lines, sectionBody } from "./slot.ts";

export const toolsSlot: BuiltIn = {
  name: "tools",
  description: "The active tools, each with its prompt snippet.",
  text({ format, onlyWithSnippets }, { facts, helpers }) {
    const tools = facts.tools
      .filter((tool) => tool.snippet || !onlyWithSnippets)
      .map(({ name, snippet }) => ({ name, snippet: snippet || "No prompt snippet provided." }));
    if (format === "plain") {
      const bullets = tools.map(({ name, snippet }) => helpers.plainBullet(name, snippet));
      return lines("Available tools:", bullets.length ? bullets : onlyWithSnippets ? "(none)" : "- (none)");
    }
    const rows = tools.map(({ name, snippet }) => `  <tool name="${escapeXml(name)}">${escapeXml(snippet)}</tool>`);
    return lines("<available_tools>", rows.length ? rows : "  (none)", "</available_tools>");
  },
};

/** Pi's own rules are read from its live section: they are the bullets that no tool or extension supplied. */
function piRules(state: TurnState, supplied: string[]): { shellHint: string[]; general: string[] } {
  const body = supplied.reduce(
    (text, rule) => text.replace(`\n- ${rule}\n`, "\n"),
    `\n${sectionBody(state, "rules") ?? ""}\n`,
  );
  const own = body.split("\n").flatMap((line) => (line.startsWith("- ") ? [line.slice(2)] : []));
  const isShellHint = (rule: string): boolean => /\b(bash|PowerShell)\b/.test(rule);
  return { shellHint: own.filter(isShellHint), general: own.filter((rule) => !isShellHint(rule)) };
}

export const toolGuidelinesSlot: BuiltIn = {
  name: "tool-guidelines",
  description: "How to use the active tools.",
  text({ format, heading, includePiDefaultGuidelines, piStyle }, state) {
    const { tools, promptGuidelines } = state.facts;
    const supplied = [...tools.flatMap((tool) => tool.guidelines), ...promptGuidelines].map((rule) => rule.trim());
    const { shellHint, general } = piRules(state, supplied);
    const rules = [
      ...shellHint.map((hint) => (piStyle ? hint : `${hint}.`)),
      ...supplied,
      ...(includePiDefaultGuidelines ? general : []),
    ];
    const unique = [...new Set(rules)].filter(Boolean);
    if (!unique.length) return "";
    if (format !== "plain")
      return lines(
        "<tool_guidelines>",
        unique.map((rule) => `- ${rule}`),
        "</tool_guidelines>",
      );
    const bullets = unique.map((rule) => `- ${state.helpers.plainContinuation(rule, 2)}`);
    return lines(typeof heading === "string" && heading ? heading : [], bullets);
  },
};
