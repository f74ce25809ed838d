import { LIMITS } from "../../../shared/limits.ts";

export const BEAT_MS = 250;

/** The cells: whose code runs now, whose ran since the last beat, who is loading, and a count of signs of life. */
const [RUNNING, RAN, LOADING, PROGRESS] = [0, 1, 2, 3];

/** Allows the worker's own timer to end a slow registration first, which costs no restart. */
const REGISTER_GRACE_MS = 500;

/**
 * Shared memory in which the worker notes whose code it runs. A module that loops blocks the worker, so only the main
 * thread can notice, and only this way. Modules are numbered from 1.
 */
export class ModuleClock {
  private readonly cells: Int32Array;
  private blocked = { progress: 0, ms: 0 };
  private loading = { module: 0, ms: 0 };

  constructor(readonly memory = new SharedArrayBuffer(16)) {
    this.cells = new Int32Array(memory);
  }

  noteRunning(module: number): void {
    Atomics.store(this.cells, RUNNING, module);
    if (module) Atomics.store(this.cells, RAN, module);
  }

  noteLoading(module: number): void {
    Atomics.store(this.cells, LOADING, module);
  }

  /** A render began or the event loop turned. A settled promise is no such sign: a loop of awaits blocks as well. */
  noteProgress(): void {
    Atomics.add(this.cells, PROGRESS, 1);
  }

  suspect(): number {
    return Atomics.load(this.cells, RUNNING) || Atomics.load(this.cells, LOADING);
  }

  /** Call at each beat. Counting beats, not time, keeps a machine's sleep from being blamed on a module. */
  overrun(): { module: number; limitMs: number } | undefined {
    const module = Atomics.exchange(this.cells, RAN, 0) || Atomics.load(this.cells, RUNNING);
    const loading = Atomics.load(this.cells, LOADING);
    const progress = Atomics.load(this.cells, PROGRESS);
    this.blocked = { progress, ms: module && progress === this.blocked.progress ? this.blocked.ms + BEAT_MS : 0 };
    this.loading = { module: loading, ms: loading === this.loading.module ? this.loading.ms + BEAT_MS : 0 };
    if (module !== loading && this.blocked.ms >= LIMITS.moduleRenderMs) {
      return { module, limitMs: LIMITS.moduleRenderMs };
    }
    if (loading && this.loading.ms >= LIMITS.moduleRegisterMs + REGISTER_GRACE_MS) {
      return { module: loading, limitMs: LIMITS.moduleRegisterMs };
    }
    return undefined;
  }
}
