import { randomUUID } from "node:crypto";
import type { Project } from "./project.ts";

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** The fields that Pi needs on an assistant message, besides its content. */
export function repliedBy(model: { api: string; provider: string; model: string }) {
  const usage = { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: 0 } };
  return { role: "assistant", ...model, usage, stopReason: "stop" };
}

/** Writes a Pi session file of `count` user and assistant messages in turn, and returns its path. */
export function longSession(project: Project, count: number, textOf = (index: number) => `Message ${index}`): string {
  const timestamp = new Date(0).toISOString();
  const header = { type: "session", version: 3, id: randomUUID(), timestamp, cwd: project.dir };
  const answered = repliedBy({ api: "openai-completions", provider: "offline-openai", model: "offline-model" });
  const entries = Array.from({ length: count }, (_, index) => ({
    type: "message",
    id: `m${index}`,
    parentId: index ? `m${index - 1}` : null,
    timestamp,
    message: {
      ...(index % 2 ? answered : { role: "user" }),
      content: [{ type: "text", text: textOf(index) }],
      timestamp: index,
    },
  }));
  const lines = [header, ...entries].map((entry) => `${JSON.stringify(entry)}\n`);
  return project.write(`~/sessions/${header.id}.jsonl`, lines.join(""));
}
