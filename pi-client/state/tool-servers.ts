import type { ExtensionAPI, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { withDeadline } from "../../shared/deadline.ts";
import { errorText } from "../../shared/errors.ts";
import { isRecord, ownValue } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { permits, type Policy } from "../../shared/policy.ts";
import type { Output } from "../output.ts";

const PARAMETER_NAME = /^[\w.-]{1,64}$/;
const KEYS_OF_DATA = ["const", "enum", "default", "examples"];

/** One parameter name that a provider refuses fails every request, so Pi leaves such a tool to scripts. */
export function isDeclarable(schema: unknown): boolean {
  if (Array.isArray(schema)) return schema.every(isDeclarable);
  return Object.entries(isRecord(schema) ? schema : {}).every(([key, value]) =>
    key === "properties" && isRecord(value)
      ? Object.entries(value).every(([name, inner]) => PARAMETER_NAME.test(name) && isDeclarable(inner))
      : KEYS_OF_DATA.includes(key) || isDeclarable(value),
  );
}

function namesServer({ allow = [], initial = [] }: Policy, namespace: string): boolean {
  const prefix = `${namespace}__`;
  return [...allow, ...initial].some((pattern) => {
    const [stem = "", wildcard] = pattern.split("*");
    return stem.startsWith(prefix) || (stem !== "" && wildcard !== undefined && prefix.startsWith(stem));
  });
}

/** Waits for the MCP servers whose tools a policy names. Pi starts a run without those that it would not declare. */
export class ToolServers {
  private readonly awaited = new Set<string>();

  constructor(
    /** Before Pi 1.10 nothing tells of a server that is connecting. */
    private readonly pi: Partial<Pick<ExtensionAPI, "getPendingNamespaces">>,
    private readonly output: Output,
  ) {}

  async ready(policy: Policy = {}): Promise<void> {
    const waits = this.pi.getPendingNamespaces?.().map(async ({ namespace: { name }, ready }) => {
      if (this.awaited.has(name) || !namesServer(policy, name)) return;
      this.awaited.add(name);
      await withDeadline(() => ready, LIMITS.toolServerMs, "it is still connecting").catch((error: unknown) =>
        this.output.warn(`This run starts without the tools of ${name}: ${errorText(error)}`),
      );
    });
    await Promise.all(waits ?? []);
  }
}

/** What `tool_search` found, without the tools that the model may not call. */
export function permittedSearchResult(
  { toolName, content, details }: ToolResultEvent,
  policy: Policy | undefined,
): ToolResultEventResult | undefined {
  const found = ownValue(details, "loaded");
  if (toolName !== "tool_search" || !Array.isArray(found)) return undefined;
  const loaded = (found as string[]).filter((name) => permits(policy, name));
  if (loaded.length === found.length) return undefined;
  const lines = content.flatMap((block) => (block.type === "text" ? block.text.split("\n") : []));
  const listed = lines.filter((line) => loaded.some((name) => line.startsWith(`- ${name}:`)));
  const text = listed.length
    ? ["You can call these tools from now on:", ...listed].join("\n")
    : "No tool that you may use matches.";
  return { content: [{ type: "text", text }], details: { loaded } };
}
