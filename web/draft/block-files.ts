import { shallowReactive } from "vue";
import { inlined } from "../../shared/block-file.ts";
import type { StackFile } from "../../shared/stack-schema.ts";
import { api, type Inputs, type Outputs } from "../connection/api.ts";
import type { Draft, FileEdits } from "./draft.ts";

type DiskFile = Outputs["parts"]["files"][number];

/** The files that blocks keep their text in: what the disk has, and how a draft's edits stand to that. */
export class BlockFiles {
  /** By the name that a block has for a file. */
  private readonly paths = shallowReactive(new Map<string, string>());
  private readonly disk = shallowReactive(new Map<string, DiskFile>());
  /** By path, the text that this page saved or chose to replace. It takes the place of an edit's own `base`. */
  private readonly accepted = shallowReactive(new Map<string, string | undefined>());

  async read(id: string, names: string[]): Promise<void> {
    for (const file of names.length ? await api.parts.files.query({ id, names }) : []) {
      this.disk.set(file.path, file);
      this.paths.set(file.name, file.path);
    }
  }

  clear(): void {
    this.paths.clear();
    this.disk.clear();
    this.accepted.clear();
  }

  /** The edits that a save would write. */
  pendingIn(draft: Draft): FileEdits {
    const rebased = Object.entries(draft.files)
      .filter(([path]) => this.mayName(draft, path))
      .map(
        ([path, { text, base }]) =>
          [path, { text, base: this.accepted.has(path) ? this.accepted.get(path) : base }] as const,
      );
    return Object.fromEntries(rebased.filter(([, { text, base }]) => text !== base));
  }

  conflictsIn(draft: Draft): { path: string; before?: string; after: string }[] {
    return Object.entries(this.pendingIn(draft)).flatMap(([path, { text, base }]) => {
      const theirs = this.disk.get(path)?.text;
      return this.disk.has(path) && theirs !== base && theirs !== text ? { path, before: theirs, after: text } : [];
    });
  }

  /** A block's file with the draft's edit. Undefined until it has been read. */
  shown(draft: Draft, name: string): DiskFile | undefined {
    const file = this.disk.get(this.paths.get(name) ?? "");
    return file && { ...file, text: this.pendingIn(draft)[file.path]?.text ?? file.text };
  }

  wrote(path: string, text: string): void {
    this.accept(path, text);
    this.disk.set(path, { name: path, path, text });
  }

  accept(path: string, text: string | undefined): void {
    this.accepted.set(path, text);
  }

  /** The draft with this file's edit starting from the disk, unless it has one under way. */
  opened(draft: Draft, path: string): Draft {
    if (path in this.pendingIn(draft)) return draft;
    const base = this.disk.get(path)?.text;
    if (this.accepted.get(path) !== base) this.accepted.delete(path);
    return draft.withFiles({ ...draft.files, [path]: { text: base ?? "", base } });
  }

  /** The draft's text, with each file that has unsaved edits in its block. */
  exported(draft: Draft): string {
    const pending = this.pendingIn(draft);
    const inline = (whole: Draft, item: StackFile["items"][number], index: number): Draft => {
      const edit = item.file === undefined ? undefined : pending[this.paths.get(item.file) ?? ""];
      return edit ? whole.with(["items", index], inlined(item, edit.text)) : whole;
    };
    return (draft.stack?.items ?? []).reduce(inline, draft).text;
  }

  /** The edit of a block that was deleted goes with it. In doubt, it stays. */
  private mayName({ stack }: Draft, path: string): boolean {
    return (
      !stack || (stack.items ?? []).some(({ file }) => file !== undefined && (this.paths.get(file) ?? path) === path)
    );
  }

  toSave(draft: Draft): NonNullable<Inputs["stacks"]["save"]["files"]> {
    return Object.entries(this.pendingIn(draft)).map(([path, { text }]) => ({
      path,
      text,
      revision: this.disk.get(path)?.revision,
    }));
  }
}
