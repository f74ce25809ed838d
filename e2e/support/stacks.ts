import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./project.ts";

export function block(id: string, content: string, role = "system") {
  return { kind: "block", id, role, content };
}

export function history(options: object = {}) {
  return { kind: "slot", id: "history", slot: "chat-history", options };
}

/** A stack whose whole system prompt is `text`. */
export function saying(id: string, text: string, more: object = {}) {
  return { id, items: [block("main", text)], ...more };
}

export function example(name: string) {
  return JSON.parse(readFileSync(join(ROOT, `examples/${name}-prompt-stack.json`), "utf8"));
}

export const KEY = "sk-livekey0123456789";

/** A rule that keeps KEY out of every request. */
export const HIDE_KEYS = {
  id: "hide-keys",
  stage: "compiled",
  frequency: "request",
  pattern: "sk-\\w{12,}",
  flags: "g",
  replace: "[REDACTED]",
};
