import { requestText } from "../../shared/preview-text.ts";
import type { Preview } from "../../shared/preview.ts";
import type { Stack } from "../../shared/stack-schema.ts";

const LABELS = ["name", "source", "enabled", "$layer"];

function fieldLines(prefix: string, fields: object = {}): string[] {
  return Object.entries(fields)
    .filter(([key]) => !LABELS.includes(key))
    .map(([key, value]) => `${prefix}.${key}: ${JSON.stringify(value)}`)
    .sort();
}

/** What `diff` compares. A lost setting, rule or policy need not show in one sample request, so they are listed too. */
export function comparedText(stack: Stack, preview: Preview): string {
  const { model, thinkingLevel, sampling, compaction, items, tools, skills, regex } = stack;
  const settings = [
    ...Object.entries({ model, thinkingLevel }).flatMap(([key, value]) => (value ? `${key}: ${value}` : [])),
    ...fieldLines("sampling", sampling),
    ...fieldLines("compaction", compaction),
    ...items.flatMap(({ id, enabled, when, content }) => (enabled && when ? fieldLines(id, { when, content }) : [])),
  ];
  const masking = stack.secrets ? ["secrets: masked", ...fieldLines("secrets", stack.secrets)] : [];
  const policy = [...fieldLines("tools", tools), ...fieldLines("skills", skills), ...masking];
  const rules = (regex?.rules ?? []).flatMap(({ id, ...rule }) => (rule.enabled ? fieldLines(id, rule) : []));
  const section = (title: string, lines: string[]): string => `\n--- ${title} ---\n${lines.join("\n") || "(none)"}\n`;
  return requestText(preview) + section("settings", settings) + section("policy", policy) + section("rules", rules);
}
