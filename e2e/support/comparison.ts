import type { RequestView } from "../../shared/preview.ts";
import type { ApiName, Received } from "./provider.ts";

interface Line {
  role: string;
  text: string;
  calls: string[];
}

/** What the model reads, in a form that does not depend on how an adapter of Pi's groups the messages. */
export interface Reading {
  system: string;
  messages: Line[];
  images: number;
  tools: string[];
}

export function asSent({ payload: { system, messages, tools } }: Received): Reading {
  const lines = messages.map(({ role, text, calls }) => ({ role, text, calls: calls.map(({ name }) => name) }));
  return { system, messages: joinNeighbours(lines), images: countImages(messages), tools };
}

export function asPreviewed({ system, messages, tools }: RequestView, api: ApiName): Reading {
  const lines = messages.map(({ role, text, toolCalls }) => ({
    role: role === "toolResult" ? "tool" : role,
    text,
    calls: toolCalls,
  }));
  const ordered = api === "anthropic" ? systemBeforeReplies(lines) : lines;
  return { system, messages: joinNeighbours(ordered), images: countImages(messages), tools };
}

function countImages(messages: { images: number }[]): number {
  return messages.reduce((sum, { images }) => sum + images, 0);
}

/** Anthropic takes a system message only before a reply or at the end, so Pi holds it back until then. */
function systemBeforeReplies(lines: Line[]): Line[] {
  const held: Line[] = [];
  const ordered: Line[] = [];
  for (const line of lines) {
    if (line.role === "assistant") ordered.push(...held.splice(0));
    (line.role === "system" ? held : ordered).push(line);
  }
  return [...ordered, ...held];
}

function joinNeighbours(lines: Line[]): Line[] {
  const joined: Line[] = [];
  for (const line of lines) {
    const last = joined.at(-1);
    if (last?.role !== line.role || line.role === "tool") joined.push({ ...line });
    else {
      last.text = [last.text, line.text].filter(Boolean).join("\n");
      last.calls = [...last.calls, ...line.calls];
    }
  }
  return joined;
}
