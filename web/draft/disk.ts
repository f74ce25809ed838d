/** Reads the open stack from the daemon, and keeps track of it when it or its file is renamed. */
import { ownValue } from "../../shared/json.ts";
import { parseJsonc, withId } from "../../shared/jsonc-edit.ts";
import { parseSelector } from "../../shared/selector.ts";
import { api, type Outputs, refusalOf } from "../connection/api.ts";

export type SavedStack = Omit<Outputs["stacks"]["get"], "stack"> & { text: string };
export type StackFileRef = Pick<SavedStack, "scope" | "file">;
export type ListedStack = Outputs["stacks"]["list"][number];

function unlessGone(error: unknown): undefined {
  if (refusalOf(error)?.code === "NOT_FOUND") return undefined;
  throw error;
}

/** By its file, since two files can have one id. Undefined if the file is gone. */
export async function readStackFile({ scope, file }: StackFileRef): Promise<SavedStack | undefined> {
  const found = await api.stacks.get.query({ id: `${scope}:${file}` }).catch(unlessGone);
  if (!found) return undefined;
  const { stack, text = "", ...saved } = found;
  return { ...saved, text };
}

/** The stack that was known by this file and selector, whatever it is called now. */
export function successorOf(was: { file: string; selector?: string }, stacks: ListedStack[]): ListedStack | undefined {
  return (
    stacks.find(({ file }) => file === was.file) ??
    stacks.find(({ selector, formerSelectors }) => [selector, ...formerSelectors].includes(was.selector ?? ""))
  );
}

export async function readAgain(saved: SavedStack): Promise<SavedStack | undefined> {
  const found = await readStackFile(saved);
  const moved = found ? undefined : successorOf(saved, await api.stacks.list.query());
  return found ?? (moved && readStackFile(moved));
}

/** A rename makes a new revision, but is no conflict for a draft of the one before it. */
export async function baseAfterRename(revision: string, saved: SavedStack): Promise<string> {
  const base = await api.stacks.revision.query({ id: saved.selector, revision }).catch(unlessGone);
  return base?.text === saved.text ? saved.revision : revision;
}

/** A draft that kept the old id would take the rename back. */
export function textAfterRename(text: string, formerSelector: string, { id }: SavedStack): string {
  const formerId = parseSelector(formerSelector).id;
  return (ownValue(parseJsonc(text), "id") ?? formerId) === formerId ? withId(text, id) : text;
}
