import { readText } from "../../../shared/conversation.ts";
import { smallestChange } from "../../../shared/smallest-change.ts";

/**
 * A text part that rules have changed. It holds only the stretch that differs from the original and puts its text
 * together when asked, so that the results for a long history do not double its size.
 */
export class RewrittenText {
  // An own property, since one on the prototype would not be copied into an answer.
  private static readonly text: PropertyDescriptor = {
    enumerable: true,
    get(this: RewrittenText): string {
      const original = readText(this.#original);
      const tail = this.chars - this.#head - this.#middle.length;
      return original.slice(0, this.#head) + this.#middle + original.slice(original.length - tail);
    },
  };

  readonly type = "text";
  readonly chars: number;
  declare readonly text: string;
  readonly #original: { text?: string };
  readonly #head: number;
  readonly #middle: string;

  constructor(original: { text?: string }, after: string) {
    const { from, insert } = smallestChange(readText(original), after);
    this.chars = after.length;
    this.#original = original;
    this.#head = from;
    // A plain slice would keep all of `after` alive.
    this.#middle = structuredClone(insert);
    Object.defineProperty(this, "text", RewrittenText.text);
  }

  /** The change, if it was made to that very part. */
  spliceOf(part: object | undefined): [head: number, middle: string, tail: number] | undefined {
    return part === this.#original
      ? [this.#head, this.#middle, this.chars - this.#head - this.#middle.length]
      : undefined;
  }
}
