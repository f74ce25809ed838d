import { readFileSync, statSync } from "node:fs";
import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { ActiveStack, FileChange } from "../../shared/pi-protocol.ts";
import { permits } from "../../shared/policy.ts";
import { quote } from "../../shared/text.ts";
import type { DaemonLink } from "../daemon-link.ts";
import type { Host } from "../host.ts";
import { toolTarget } from "./touched-files.ts";

/** The file that a `write` or an `edit` changes, and how. */
function fileChangesOf({ toolName, input }: ToolCallEvent): { path: string; changes: FileChange[] } | undefined {
  const { path, content, edits } = input as { path?: string; content?: string; edits?: FileChange[] };
  const changes = { write: content === undefined ? undefined : [{ newText: content }], edit: edits }[toolName];
  return path && changes ? { path, changes } : undefined;
}

/** The present text of the file that a call changes, if there is one. */
export function targetText(call: ToolCallEvent, cwd: string): string | undefined {
  const path = fileChangesOf(call)?.path;
  const target = path && toolTarget(cwd, path);
  return target && statSync(target, { throwIfNoEntry: false })?.isFile() ? readFileSync(target, "utf8") : undefined;
}

/** Why the model may not make this call, if it may not. A throw here blocks the call too. */
export async function objectionTo(
  { host: { ctx }, link }: { host: Host; link: DaemonLink },
  stack: ActiveStack | undefined,
  call: ToolCallEvent,
): Promise<string | undefined> {
  // A tool that is not active can still be called, by name or from a script.
  if (!permits(stack?.tools, call.toolName))
    return `The prompt stack "${stack?.id}" does not permit the tool ${call.toolName}.`;
  const { path, changes } = fileChangesOf(call) ?? {};
  if (!stack?.guardsFiles || !path || !changes) return undefined;
  const file = targetText(call, ctx.cwd);
  if (file === undefined) return undefined;
  const written = await link.call((api) => api.pi.markerWritten.mutate({ stack, file, changes }), {
    signal: ctx.signal,
  });
  return (
    written &&
    `${path} was not changed. ${quote(written.marker)} is not in the file: the rule "${written.ruleId}" shows it to you in place of the real text, which this call would destroy. Use edit on other lines only, or ask the user to change these.`
  );
}
