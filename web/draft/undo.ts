import { shallowReactive } from "vue";

const MOST_STEPS = 200;
const PAUSE_MS = 1000;

/** Earlier and later states of something that is being edited. */
export class UndoHistory<State> {
  private readonly past = shallowReactive<State[]>([]);
  private readonly future = shallowReactive<State[]>([]);
  private last?: { field: string; at: number };

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  /** Keeps the state that an edit is about to replace. Typing in one field without a pause is one step. */
  record(state: State, field?: string, now = Date.now()): void {
    const continues = this.last && this.last.field === field && now - this.last.at < PAUSE_MS;
    this.last = field === undefined ? undefined : { field, at: now };
    this.future.length = 0;
    if (!continues && this.past.push(state) > MOST_STEPS) this.past.shift();
  }

  /** The next edit is a step of its own. */
  endStep(): void {
    this.last = undefined;
  }

  /** Returns the state to go to. `leave` gives the state to come back to from there. */
  step(direction: "undo" | "redo", leave: (target: State) => State): State | undefined {
    const [from, to] = direction === "undo" ? [this.past, this.future] : [this.future, this.past];
    const target = from.pop();
    if (target !== undefined) to.push(leave(target));
    this.endStep();
    return target;
  }

  clear(): void {
    this.past.length = this.future.length = 0;
    this.endStep();
  }
}
