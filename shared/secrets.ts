import type { Span } from "./diagnostics.ts";
import type { SecretSettings } from "./secrets-schema.ts";
import { table } from "./text.ts";

/** The model's standing instructions. They close the system prompt. */
export const SECRETS_NOTE =
  "Text of the form [secret:NAME:ID] stands for a real value that is hidden from you. Copy it exactly where the value belongs: file tools put the value back. In a shell, prefer the variable. Never alter or invent one, or try to reveal its value.";

export const SECRETS_SECTION = "pi-forge-secrets";

/** What may be shown and stored of a secret. */
interface Label {
  /** Its variable, or its kind. */
  name: string;
  /** A file, `env`, `detect` or `patterns`. */
  source: string;
  /** How the value is written, if not plainly. */
  form?: "json" | "url" | "line" | "part";
  /** It is also an ordinary word, and so is masked only where it stands as a password. */
  isWord?: boolean;
}

export interface Secret extends Label {
  text: string;
}

/** What a session stores of a value that it has masked: enough to find it again in a text, with the user's key. */
export interface Fingerprint extends Label {
  id: string;
  chars: number;
  hint: number;
}

/** All that masking needs but the key. A Pi hands it to the daemon, for previews and the request log. */
export interface Masking {
  settings: SecretSettings;
  secrets: Secret[];
  remembered: Fingerprint[];
}

export interface Hit extends Span {
  secret: Fingerprint;
}

export interface SecretCount extends Pick<Label, "name" | "source"> {
  hits: number;
}

export const PLACEHOLDER = /\[secret:[\w.-]+:([\da-f]{12})\]/g;

export function placeholderOf({ name, form, id }: Fingerprint): string {
  return `[secret:${name}${form ? `.${form}` : ""}:${id}]`;
}

export function secretsText(counts: SecretCount[]): string {
  return table([["Name", "Source", "Hits"], ...counts.map(({ name, source, hits }) => [name, source, String(hits)])]);
}

/** Settings that hide all that either of the two hides, and restore only where both do. */
export function keepingSecrets(a?: SecretSettings, b?: SecretSettings): SecretSettings | undefined {
  if (!a || !b) return a ?? b;
  const either = (...lists: (boolean | string[] | undefined)[]): string[] => [
    ...new Set(lists.flatMap((list) => (Array.isArray(list) ? list : []))),
  ];
  const source = (name: "files" | "env"): boolean | string[] => {
    const isInBoth = (entry: string): boolean => [a[name], b[name]].every((list) => either(list).includes(entry));
    const added = either(a[name], b[name]).filter((entry) => !entry.startsWith("!") || isInBoth(entry));
    return added.length ? added : a[name] !== false || b[name] !== false;
  };
  const both = (name: "allow" | "restoreIn"): string[] => a[name]?.filter((entry) => b[name]?.includes(entry)) ?? [];
  return {
    files: source("files"),
    env: source("env"),
    detect: a.detect !== false || b.detect !== false,
    patterns: either(a.patterns, b.patterns),
    allow: both("allow"),
    restoreIn: both("restoreIn"),
  };
}
