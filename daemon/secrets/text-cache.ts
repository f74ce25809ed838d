const EDGE_CHARS = 24;
const SPREAD_CHARS = 16;
/** A text that was not asked for in so many rounds is forgotten. */
const KEPT_ROUNDS = 16;

interface Entry<Value> {
  text: string;
  value: Value;
  round: number;
}

function sampleOf(text: string): number {
  const step = Math.ceil(text.length / SPREAD_CHARS);
  let hash = text.length;
  for (let at = 0; at < text.length; at += at < EDGE_CHARS || at >= text.length - EDGE_CHARS ? 1 : step)
    hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash >> 2;
}

/** Values by text. Pi copies its messages for each request, and a Map would hash all of each copy anew. */
export class TextCache<Value> {
  private readonly buckets = new Map<number, Entry<Value>[]>();
  private round = 0;

  get(text: string): Value | undefined {
    const entry = this.buckets.get(sampleOf(text))?.find((candidate) => candidate.text === text);
    if (!entry) return undefined;
    // This copy is asked for again, and then needs no comparing.
    entry.text = text;
    entry.round = this.round;
    return entry.value;
  }

  add(text: string, value: Value): void {
    const sample = sampleOf(text);
    this.buckets.set(sample, [...(this.buckets.get(sample) ?? []), { text, value, round: this.round }]);
  }

  endRound(): void {
    if (++this.round % KEPT_ROUNDS) return;
    for (const [sample, entries] of this.buckets) {
      const kept = entries.filter(({ round }) => round >= this.round - KEPT_ROUNDS);
      if (kept.length) this.buckets.set(sample, kept);
      else this.buckets.delete(sample);
    }
  }
}
