import type { Stack } from "../../shared/stack-schema.ts";

/**
 * The stacks that jobs name by digest. Parsed templates and cached rule results hang on a stack's objects, so each
 * is sent once. The engine decides which ones stay.
 */
export class HeldStacks {
  private readonly byDigest = new Map<string, Stack>();

  readonly jobs = {
    holdStack: (digest: string, stack: Stack): void => void this.byDigest.set(digest, stack),
    dropStack: (digest: string): void => void this.byDigest.delete(digest),
  };

  /** A job takes its stack before it waits for anything, since the next message may drop it. */
  get(digest: string): Stack {
    const stack = this.byDigest.get(digest);
    if (!stack) throw new Error(`The worker was not sent the stack ${digest}.`);
    return stack;
  }
}
