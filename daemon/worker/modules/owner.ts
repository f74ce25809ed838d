import { createHook, executionAsyncResource } from "node:async_hooks";
import { BEAT_MS, type ModuleClock } from "./clock.ts";

/** Follows a module's code through its timers and promises, so that a late loop or throw can be put down to it. */
export class ModuleOwner {
  /** The number of the module whose code runs now, or 0. */
  current = 0;
  private readonly owners = new WeakMap<object, number>();
  private readonly outer: number[] = [];
  private pulse?: NodeJS.Timeout;
  private readonly hook = createHook({
    init: (_id, _type, _trigger, resource) => void (this.current && this.owners.set(resource, this.current)),
    before: () => this.enter(this.of(executionAsyncResource())),
    after: () => this.leave(),
  });

  constructor(private readonly clock: ModuleClock) {}

  run<Result>(module: number, code: () => Result): Result {
    // The hook slows every promise down, so it stays off until there is a module.
    this.hook.enable();
    this.pulse ??= setInterval(() => this.clock.noteProgress(), BEAT_MS).unref();
    this.clock.noteProgress();
    this.enter(module);
    try {
      return code();
    } finally {
      this.leave();
    }
  }

  of(resource: object): number {
    return this.owners.get(resource) ?? 0;
  }

  private enter(module: number): void {
    this.outer.push(this.current);
    this.clock.noteRunning((this.current = module));
  }

  private leave(): void {
    this.clock.noteRunning((this.current = this.outer.pop() ?? 0));
  }
}
