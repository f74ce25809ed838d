import type { StackFile } from "../../../shared/stack-schema.ts";
import type { Agent, FileRule } from "./read.ts";

type ItemFile = StackFile["items"][number];
/** A link to the source, or a copy of its body. Neither is a template. */
export type Body = { file: string } | { content: string; template: false };

const PI_SECTIONS = ["preamble", "tools", "rules", "docs", "addendum", "project_context", "skills", "model", "cwd"];

/** The sections that the body stands in for stay in the stack, disabled, so that one click brings them back. */
export function stackOf({ stack, replaces }: Agent, body: Body | undefined): Partial<StackFile> {
  const prompt: ItemFile[] = body ? [{ kind: "block", id: "prompt", role: "system", ...body }] : [];
  const section = { kind: "slot", role: "system", slot: "pi-section" } as const;
  const sections = PI_SECTIONS.map((name) => ({
    ...section,
    id: name,
    enabled: replaces.includes(name) ? false : undefined,
    options: { name },
  }));
  const system = replaces.length && body ? [...prompt, ...sections, { ...section, id: "other-sections" }] : prompt;
  return {
    ...stack,
    mode: system === prompt ? "append" : "replace",
    context: { followUps: "keep-layout" },
    items: [...system, { kind: "slot", id: "history", slot: "chat-history" }],
  };
}

export function blockOf({ label, applies }: FileRule, id: string, body: Body, origin: string): ItemFile {
  const when = Array.isArray(applies) ? { files: applies } : undefined;
  const enabled = applies === "by hand" ? false : undefined;
  return {
    kind: "block",
    id,
    name: label,
    enabled,
    role: when ? "user" : "system",
    when,
    ...body,
    source: { rule: origin },
  };
}

/** A system block goes after the last one, or else first, as a system item among messages would be a fault. */
export function withBlock(items: ItemFile[], block: ItemFile): ItemFile[] {
  const others = items.filter(({ id }) => id !== block.id);
  const former = items.find(({ id }) => id === block.id);
  if (former && former.role === block.role) return items.with(items.indexOf(former), block);
  const position = block.role === "system" ? others.findLastIndex(({ role }) => role === "system") + 1 : others.length;
  return others.toSpliced(position, 0, block);
}
