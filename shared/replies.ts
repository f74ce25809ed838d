/** Token counts as the provider reported them. */
export interface ProviderUsage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** In US dollars, at the prices that Pi has for the model. */
  cost?: number;
}

/** What a model answered to a previewed request. */
export interface TriedReply {
  model: string;
  text: string;
  thinking: string;
  /** The tools that it asked for. None of them was run. */
  calls: { name: string; arguments: string }[];
  usage: Required<ProviderUsage>;
  seconds: number;
  /** The model reached its limit on output. */
  isCutShort: boolean;
  /** About sampling values that the model does not take. */
  warning?: string;
  /** The provider refused the request. */
  error?: string;
}
