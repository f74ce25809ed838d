import { EventEmitter, on } from "node:events";

/** `ready` comes first on every connection: read everything then, and follow the events after it. */
export interface Change {
  type: "ready" | "stacks" | "sessions" | "modules" | "requests";
}

/** Tells subscribers what to read again. Events carry no data, so they need no access check. */
export class Changes {
  private readonly emitter = new EventEmitter().setMaxListeners(0);

  announce(type: Change["type"]): void {
    this.emitter.emit("change", { type });
  }

  async *follow(signal?: AbortSignal): AsyncGenerator<Change> {
    const changes = on(this.emitter, "change", { signal }) as AsyncIterable<[Change]>;
    yield { type: "ready" };
    for await (const [change] of changes) yield change;
  }
}
