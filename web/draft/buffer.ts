import { computed, shallowRef } from "vue";
import type { JsonPath } from "../../shared/json.ts";
import type { StackFile } from "../../shared/stack-schema.ts";
import type { Place } from "../shell/navigation.ts";
import { Draft } from "./draft.ts";
import { UndoHistory } from "./undo.ts";

const SETTLE_MS = 150;

/** The draft that is being edited, with undo. An undo returns to the place where its edit was made. */
export class DraftBuffer {
  readonly history = new UndoHistory<{ draft: Draft; place: Place }>();
  readonly current = shallowRef(Draft.fromText(""));
  /** The draft as of the last pause in typing. Whatever is costly follows this one. */
  readonly settled = shallowRef(this.current.value);
  readonly isSettled = computed(() => this.current.value === this.settled.value);
  /** What the forms show. While raw JSON is typed, it waits for the pause. */
  readonly stack = shallowRef<StackFile>();
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly navigation: { place: Place }) {}

  /** Starts on another file. */
  load(text: string): void {
    this.history.clear();
    this.show(Draft.fromText(text));
  }

  /** Replaces the whole text, as a step that can be undone. */
  replace(text: string): void {
    if (text === this.current.value.text) return;
    this.record();
    this.show(Draft.fromText(text));
  }

  type(text: string): void {
    this.edit(Draft.fromText(text), "raw JSON");
  }

  /** Sets one value, or with `undefined` removes it. */
  set(path: JsonPath, value: unknown): void {
    const isTyped = typeof value === "string" || typeof value === "number" || value === undefined;
    this.edit(this.current.value.with(path, value), isTyped ? JSON.stringify(path) : undefined);
    this.stack.value = this.current.value.stack;
  }

  step(direction: "undo" | "redo"): void {
    const target = this.history.step(direction, ({ place }) => ({ draft: this.current.value, place }));
    if (!target) return;
    this.navigation.place = target.place;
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
    this.history.record({ draft: this.current.value, place: this.navigation.place }, field);
  }

  private show(draft: Draft): void {
    this.current.value = draft;
    this.settle();
  }
}
