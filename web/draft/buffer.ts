import { computed, ref, shallowRef } from "vue";
import { sameJson } from "../../shared/json.ts";
import type { StackFile } from "../../shared/stack-schema.ts";
import type { Place } from "../shell/navigation.ts";
import { Draft, type FileEdits } from "./draft.ts";
import type { OwnEdit } from "./overrides.ts";
import { UndoHistory } from "./undo.ts";

const SETTLE_MS = 150;

interface State {
  draft: Draft;
  /** Shared by the states that go back to one version on disk, so that saving one of them moves them all on. */
  base: { revision: string };
  place: Place;
}

/** The draft that is being edited, with undo. An undo returns to the place where its edit was made. */
export class DraftBuffer {
  readonly history = new UndoHistory<State>();
  /** The revision that the draft started from. A save over any other is a conflict. */
  readonly base = ref({ revision: "" });
  readonly current = shallowRef(Draft.fromText(""));
  /** The draft as of the last pause in typing. Whatever is costly follows this one. */
  readonly settled = shallowRef(this.current.value);
  readonly isSettled = computed(() => this.current.value === this.settled.value);
  /** What the forms show. While raw JSON is typed, it waits for the pause. */
  readonly stack = shallowRef<StackFile>();
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly navigation: { place: Place }) {}

  /** Starts afresh from the disk. No undo leads back over this. */
  load({ text, revision }: { text: string; revision: string }): void {
    this.history.clear();
    this.base.value = { revision };
    this.show(Draft.fromText(text));
  }

  /** Replaces the whole draft, as a step that can be undone. */
  replace(draft: Draft, revision: string): void {
    const { text, files } = this.current.value;
    if (draft.text !== text || !sameJson(draft.files, files)) this.record();
    if (revision !== this.base.value.revision) this.base.value = { revision };
    this.show(draft);
  }

  /** The disk now holds `draft`, and further edits start from its text. */
  markSaved(draft: Draft, revision: string): void {
    this.base.value.revision = revision;
    if (draft === this.current.value) this.show(Draft.fromText(draft.text));
  }

  type(text: string): void {
    this.edit(Draft.fromText(text).withFiles(this.current.value.files), "raw JSON");
  }

  /** Sets values as one step, or with `undefined` removes them. `files` are added to the draft's. */
  set(edits: OwnEdit[], files?: FileEdits): void {
    const [path, value] = edits[0] ?? [];
    const edited = edits.reduce((draft, edit) => draft.with(...edit), this.current.value);
    const isTyped = typeof value === "string" || typeof value === "number" || value === undefined;
    this.edit(
      files ? edited.withFiles({ ...edited.files, ...files }) : edited,
      isTyped ? JSON.stringify(path) : undefined,
    );
    this.stack.value = this.current.value.stack;
  }

  /** `opened` is the present draft, with the file as it was before this edit. An undo comes back to that. */
  typeInFile(opened: Draft, path: string, text: string): void {
    this.current.value = opened;
    this.edit(opened.withFiles({ ...opened.files, [path]: { ...opened.files[path], text } }), path);
  }

  step(direction: "undo" | "redo"): void {
    const target = this.history.step(direction, ({ place }) => this.state(place));
    if (!target) return;
    this.navigation.place = target.place;
    this.base.value = target.base;
    this.show(target.draft);
  }

  settle(): Draft {
    clearTimeout(this.timer);
    this.stack.value = this.current.value.stack;
    return (this.settled.value = this.current.value);
  }

  private edit(draft: Draft, field?: string): void {
    this.record(field);
    this.current.value = draft;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.settle(), SETTLE_MS);
  }

  private record(field?: string): void {
    this.history.record(this.state(this.navigation.place), field);
  }

  private state(place: Place): State {
    return { draft: this.current.value, base: this.base.value, place };
  }

  private show(draft: Draft): void {
    this.current.value = draft;
    this.settle();
  }
}
