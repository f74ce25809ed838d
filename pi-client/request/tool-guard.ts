import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { ActiveStack } from "../../shared/pi-protocol.ts";
import { permits } from "../../shared/policy.ts";
import { quote } from "../../shared/text.ts";
import type { DaemonLink } from "../daemon-link.ts";
import type { Host } from "../host.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { fileChangesOf, targetText } from "./tool-files.ts";

/** Why the model may not make this call, if it may not. If it may, it now holds its secrets' values. A throw here blocks the call too. */
export async function objectionTo(
  { host, link, secrets }: { host: Host; link: DaemonLink; secrets: Secrets },
  stack: ActiveStack | undefined,
  call: ToolCallEvent,
): Promise<string | undefined> {
  // A tool that is not active can still be called, by name or from a script.
  if (!permits(stack?.tools, call.toolName))
    return `The prompt stack "${stack?.id}" does not permit the tool ${call.toolName}.`;
  const refusal = secrets.restore(call, stack);
  if (refusal) return refusal;
  const { path, changes } = fileChangesOf(call) ?? {};
  if (!stack?.guardsFiles || !path || !changes) return undefined;
  const file = targetText(call, host);
  if (file === undefined) return undefined;
  const written = await link.call((api) => api.pi.markerWritten.mutate({ stack, file, changes }), {
    signal: host.ctx.signal,
  });
  return (
    written &&
    `${path} was not changed. ${quote(written.marker)} is not in the file: the rule "${written.ruleId}" shows it to you in place of the real text, which this call would destroy. Use edit on other lines only, or ask the user to change these.`
  );
}
