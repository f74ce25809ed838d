/** Where a text can stand in a request. `followUp` is the user's message, as a tool follow-up sends it again. */
export const BENCH_PLACES = ["message", "followUp", "toolResult", "reply", "bash", "summary", "system"] as const;
export type BenchPlace = (typeof BENCH_PLACES)[number];

export interface BenchSample {
  text: string;
  place: BenchPlace;
}
