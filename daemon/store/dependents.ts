import type { Diagnostic } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { rewriteJsonc } from "../../shared/jsonc-edit.ts";
import { parseSelector } from "../../shared/selector.ts";
import { listOf, quote } from "../../shared/text.ts";
import type { LayerOwner } from "../lifecycle/paths.ts";
import { OWNER, type Access, needsTrust, type StackEntry } from "./entries.ts";
import { type LayerList, type LayerLists, reachOf } from "./layer-lists.ts";
import type { Library, Placed } from "./library.ts";
import { loads } from "./resolve.ts";
import { firstError } from "./stack-version.ts";

type SaveChild = (child: StackEntry, text: string) => void;

/** What names a stack: its children, and the config files that make it a layer. */
export class Dependents {
  constructor(
    private readonly library: Library,
    private readonly lists: LayerLists,
  ) {}

  of(entry: StackEntry, access: Access): { children: string[]; layerOf: LayerOwner[] } {
    const children = this.library.entries.childrenOf(entry).map(({ child }) => child);
    return {
      children: children.filter(({ folder }) => access.trusted || !needsTrust(folder)).map(({ selector }) => selector),
      layerOf: this.listsNaming(entry, access).map(({ list }) => list.owner),
    };
  }

  /** The stacks that load now, and would not once this draft of their parent is saved. */
  brokenBy(draft: Placed): Diagnostic[] {
    const { file } = draft.version;
    const heirs = this.library.entries.all.filter(
      ({ version, resolution }) =>
        version.file !== file &&
        loads(resolution) &&
        resolution.whole?.parts.some((part) => part.version.file === file),
    );
    return heirs.flatMap((heir) => {
      const { diagnostics } = this.library.resolveDraft(heir, undefined, draft);
      const cause = firstError(diagnostics.filter((found) => found.file !== file));
      const message = `${heir.selector} extends this stack, and would no longer load. ${cause}`;
      return cause ? { level: "error", code: "breaks-child", message, file: heir.version.file } : [];
    });
  }

  requireNone(entry: StackEntry): void {
    const children = this.of(entry, OWNER).children;
    const files = this.listsNaming(entry, OWNER).map(({ list }) => list.file);
    const uses = [
      children.length && `the parent of ${listOf(children, "and")}`,
      files.length && `a layer in ${listOf(files, "and")}`,
    ].filter(Boolean);
    if (!uses.length || entry.clash) return;
    const message = `${quote(entry.id)} is ${uses.join(", and ")}. Nothing is deleted. --force deletes it all the same.`;
    throw new ForgeError("PRECONDITION_FAILED", message);
  }

  /** Notes who names a stack. The function that it returns makes them name the renamed one. */
  beforeRename(entry: StackEntry): (renamed: StackEntry, save: SaveChild) => void {
    const children = this.library.entries.childrenOf(entry).filter(({ child }) => child.scope !== "package");
    const lists = this.listsNaming(entry, OWNER).filter(({ list }) => list.document);
    return (renamed, save) => {
      const reword = (words: string[], meant: string[], access: Access, file?: string): string[] =>
        words.map((word) => {
          if (!meant.includes(word)) return word;
          return parseSelector(word).scope ? renamed.selector : this.nameFor(renamed, access, file);
        });
      for (const { child, selectors } of children) {
        const { parents, file, document, fields, parentField } = child.version;
        const words = reword(parents, selectors, { trusted: needsTrust(child.folder) }, file);
        const named = Array.isArray(fields.extends) ? words : words[0];
        save(child, rewriteJsonc(document?.text ?? "", { ...(document?.value as object), [parentField]: named }));
      }
      for (const { list, selectors } of lists)
        this.lists.write(list, reword(list.selectors ?? [], selectors, reachOf(list)));
    };
  }

  /** Makes a stack a layer for one owner, or no longer. A layer whose stack is gone can be switched off too. */
  switchLayer(selector: string, owner: LayerOwner, on: boolean): void {
    const entry = on ? this.library.get(selector, OWNER) : this.library.find(selector, OWNER);
    const lists = this.lists.of(owner);
    const [first] = lists;
    if (!first) throw new ForgeError("BAD_REQUEST", "This folder holds your global stacks, and is no project.");
    if (on && entry) {
      if (needsTrust(entry.folder) && !reachOf(first).trusted)
        throw new ForgeError(
          "BAD_REQUEST",
          "A project's stack cannot be a layer for all projects. Fork it to global:ID.",
        );
      if (owner === "team" && !needsTrust(entry.folder))
        throw new ForgeError("BAD_REQUEST", "Your teammates do not have this stack. Fork it into the project first.");
      if (lists.some((list) => this.wordsFor(entry, list).length)) return;
      return this.lists.write(first, [...(first.selectors ?? []), this.nameFor(entry, reachOf(first))]);
    }
    for (const list of lists) {
      const words = entry ? this.wordsFor(entry, list) : [selector];
      this.lists.write(list, list.selectors?.filter((word) => !words.includes(word)) ?? []);
    }
  }

  /** The bare id, unless that would mean another stack. */
  private nameFor(entry: StackEntry, access: Access, ownFile?: string): string {
    const meant = this.library.entries.referredTo(entry.id, access, ownFile);
    return meant?.version.file === entry.version.file ? entry.id : entry.selector;
  }

  private wordsFor({ version }: StackEntry, list: LayerList): string[] {
    const { entries } = this.library;
    return (
      list.selectors?.filter((word) => entries.referredTo(word, reachOf(list))?.version.file === version.file) ?? []
    );
  }

  private listsNaming(entry: StackEntry, access: Access): { list: LayerList; selectors: string[] }[] {
    const named = this.lists.read(access).map((list) => ({ list, selectors: this.wordsFor(entry, list) }));
    return named.filter(({ selectors }) => selectors.length);
  }
}
