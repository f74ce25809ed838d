import { parseDocument } from "yaml";
import { bodyOf } from "../../../shared/block-file.ts";
import { isRecord } from "../../../shared/json.ts";

const LONGEST_FRONT_MATTER = 64 * 1024;

const MISPLACED = /^(?:<!--(?:(?!-->)[^])*-->\s*)*---[ \t]*\n(?:[ \t]*(?:#.*)?\n)*[ \t]*[\w-]+:/;

export type Fields = Record<string, unknown>;

/**
 * Front matter looks like YAML, but often is none: Cursor leaves globs unquoted, and descriptions hold colons. So each
 * top-level key is read by itself, and its value is plain text unless it is valid YAML.
 */
export function readMarkdown(text: string): { fields: Fields; body: string } {
  const { body, lead } = bodyOf(text);
  // Its limits on tools would be taken for prose.
  if (!lead.trim() && MISPLACED.test(body))
    throw new Error("Its front matter must start on line 1, and end with a line of three dashes.");
  if (lead.length > LONGEST_FRONT_MATTER) throw new Error("Its front matter is longer than the limit of 64 KB.");
  const matter = lead.trim().slice(3, -3);
  const [, indent = ""] = /^([ \t]*)["']?[\w-]+["']?[ \t]*:/m.exec(matter) ?? [];
  const entries = matter
    .replaceAll(`\n${indent}`, "\n")
    .split(/\n(?=["']?[\w-]+["']?[ \t]*:)/)
    .flatMap((entry) => {
      const [, key, rest = ""] = /^["']?([\w-]+)["']?[ \t]*:(.*)$/s.exec(entry) ?? [];
      return key ? [[key, valueOf(key, rest)] as const] : [];
    });
  return { fields: Object.fromEntries(entries), body };
}

function valueOf(key: string, text: string): unknown {
  const isGlobs = ["globs", "applyTo", "paths"].includes(key);
  try {
    const document = parseDocument(`value: ${text}`, { uniqueKeys: false, logLevel: "silent" });
    const { value } = document.toJS() as Fields;
    // A glob such as {a,b} reads as a map.
    const isMisread = isGlobs && [value].flat().some(isRecord);
    if (!document.errors.length && !document.warnings.length && !isMisread) return value;
  } catch {
    // A glob such as *.ts reads as an alias, which leads nowhere.
  }
  return text.replace(/[ \t]#\s.*/g, "").trim();
}

/** A list, or a text of entries parted by commas or lines. A comma inside braces or brackets parts nothing. */
export function entriesOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((entry) => entriesOf(entry));
  if (typeof value !== "string") return [];
  const entries = value.replace(/^\[(.*)\]$/s, "$1").match(/(?:\{[^{}\n]*\}|\([^()\n]*\)|[^,\n])+/g) ?? [];
  return entries
    .map((entry) =>
      entry
        .trim()
        .replace(/^- +|^["']|["']$/g, "")
        .replace(/^["']/, ""),
    )
    .filter(Boolean);
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value).trim() || undefined : undefined;
}
