import type { RenderHelpers } from "./module-api.ts";

const XML_ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

export function escapeXml(text: string): string {
  return text.replace(/[&<>"']/g, (char) => XML_ENTITIES[char] ?? char);
}

export function toMacroText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

export function toPromptText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
}

function padding(indent: string | number): string {
  return typeof indent === "number" ? " ".repeat(indent) : indent;
}

function plainContinuation(value: string, indent: string | number): string {
  return value.split("\n").join(`\n${padding(indent)}`);
}

/** Dates are printed in the time zone of the Pi that asks, which need not be the daemon's. */
export function createHelpers(utcOffsetMinutes = -new Date().getTimezoneOffset()): RenderHelpers {
  const localIso = (date: Date): string => new Date(date.getTime() + utcOffsetMinutes * 60_000).toISOString();
  return {
    escapeXml,
    plainContinuation,
    formatDate: (date) => localIso(date).slice(0, 10),
    formatTime: (date) => localIso(date).slice(11, 19),
    normalizePath: (path) => path.replaceAll("\\", "/"),
    selectedToolNames: (_stack, runtime) => [...runtime.options.selectedTools],
    slotTextFormat: ({ options }, { allowJson } = {}) =>
      options?.format === "plain" ? "plain" : allowJson && options?.format === "json" ? "json" : "xml",
    plainBullet: (label, value) => `- ${label}: ${plainContinuation(value, 2)}`,
    indentPlainBlock: (value, indent) => padding(indent) + plainContinuation(value, indent),
  };
}
