/** One row of the report. */
export interface Figure {
  name: string;
  value: string;
  target?: { text: string; met: boolean };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function milliseconds(value: number): string {
  return `${value.toFixed(value < 100 ? 1 : 0)} ms`;
}

/** Times both in pairs, and swaps who goes first, so that a drift of the machine hits both alike. */
export async function inPairs(pairs: number, time: (stock: boolean) => Promise<number>) {
  const times = { stock: [] as number[], ours: [] as number[] };
  for (let pair = 0; pair < pairs; pair++) {
    for (const stock of pair % 2 ? [true, false] : [false, true])
      times[stock ? "stock" : "ours"].push(await time(stock));
  }
  return { ours: median(times.ours), stock: median(times.stock) };
}

export async function againstStock(
  name: string,
  { pairs, limit }: { pairs: number; limit?: number },
  time: (stock: boolean) => Promise<number>,
): Promise<Figure> {
  const { ours, stock } = await inPairs(pairs, time);
  return {
    name,
    value: `${(ours / stock).toFixed(2)}x (${milliseconds(ours)} against ${milliseconds(stock)})`,
    target: limit ? { text: `at most ${limit}x`, met: ours / stock <= limit } : undefined,
  };
}
