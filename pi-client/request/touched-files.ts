import { existsSync, realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import type { NestedToolCallRecord } from "@earendil-works/pi-ai";
import { isInside } from "../../daemon/client/index.ts";
import type { Host, Message } from "../host.ts";
import { toolTarget } from "./tool-files.ts";

const FILE_TOOLS = ["read", "edit", "write"];

/** The project's files that the last reply's calls read or changed, those made from a script included. */
export function touchedFiles(messages: Message[], host: Host, project: string): string[] {
  const start = messages.findLastIndex(({ role }) => role === "assistant");
  const calls = (start < 0 ? [] : messages.slice(start)).flatMap(
    (message): Pick<NestedToolCallRecord, "name" | "arguments">[] => {
      if (message.role === "toolResult") return message.nestedCalls?.calls ?? [];
      return message.role === "assistant" ? message.content.filter((block) => block.type === "toolCall") : [];
    },
  );
  const files = calls.flatMap(({ name, arguments: args }) => {
    if (!FILE_TOOLS.includes(name) || typeof args?.path !== "string") return [];
    const target = toolTarget(name, args.path, host);
    if (!target) return [];
    // The project, or the file, may have been reached through a link.
    return existsSync(target) ? [target, realpathSync(target)] : target;
  });
  return [...new Set(files)]
    .filter((file) => isInside(project, file))
    .map((file) => relative(project, file).replaceAll(sep, "/"));
}
