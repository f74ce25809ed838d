import { LIMITS } from "../../shared/limits.ts";

const [RUNNING, ENTRIES, LOADING] = [0, 1, 2];

/** Allows the worker's own timer to end a slow registration first, which costs no restart. */
const REGISTER_GRACE_MS = 500;

/**
 * Shared memory in which the worker notes whose code it runs. A module that loops blocks the worker, so only the main
 * thread can notice, and only this way. Modules are numbered from 1.
 */
export class ModuleClock {
  private readonly cells: Int32Array;
  private running = { entries: 0, since: 0 };
  private loading = { module: 0, since: 0 };

  constructor(readonly memory = new SharedArrayBuffer(12)) {
    this.cells = new Int32Array(memory);
  }

  noteRunning(module: number): void {
    Atomics.add(this.cells, ENTRIES, 1);
    Atomics.store(this.cells, RUNNING, module);
  }

  noteLoading(module: number): void {
    Atomics.store(this.cells, LOADING, module);
  }

  suspect(): number {
    return Atomics.load(this.cells, RUNNING) || Atomics.load(this.cells, LOADING);
  }

  /** Call at a steady beat. Counting beats, not time, keeps a machine's sleep from being blamed on a module. */
  overrun(beatMs: number): { module: number; limitMs: number } | undefined {
    const [module = 0, entries = 0, loading = 0] = [RUNNING, ENTRIES, LOADING].map((cell) =>
      Atomics.load(this.cells, cell),
    );
    this.running = { entries, since: entries === this.running.entries ? this.running.since + beatMs : 0 };
    this.loading = { module: loading, since: loading === this.loading.module ? this.loading.since + beatMs : 0 };
    if (module && module !== loading && this.running.since >= LIMITS.moduleRenderMs)
      return { module, limitMs: LIMITS.moduleRenderMs };
    if (loading && this.loading.since >= LIMITS.moduleRegisterMs + REGISTER_GRACE_MS)
      return { module: loading, limitMs: LIMITS.moduleRegisterMs };
    return undefined;
  }
}
