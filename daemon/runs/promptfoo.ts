/** `pi-forge/promptfoo`: each of promptfoo's calls is one run. */
import { resolve } from "node:path";
import { errorText } from "../../shared/errors.ts";
import type { Run, RunOptions } from "./contract.ts";
import { run } from "./run.ts";

export interface ProviderConfig extends Pick<
  RunOptions,
  "model" | "check" | "setup" | "cwd" | "timeout" | "maxCost" | "approve"
> {
  stack: string;
  /** promptfoo adds the folder of its config file, from which `cwd` counts. */
  basePath?: string;
}

export interface ProviderResponse {
  output?: string;
  error?: string;
  cost?: number;
  tokenUsage?: { prompt: number; completion: number; cached: number; total: number; numRequests: number };
  metadata?: Pick<Run, "stack" | "check" | "diff" | "toolCalls" | "seconds" | "warnings" | "files">;
}

function responseOf({ reply, error, cost, tokens, requests, ...rest }: Run): ProviderResponse {
  const { stack, check, diff, toolCalls, seconds, warnings, files } = rest;
  const { total, output: completion, cacheRead: cached } = tokens;
  return {
    ...(error === undefined ? { output: reply } : { error }),
    cost,
    tokenUsage: { prompt: total - completion, completion, cached, total, numRequests: requests },
    metadata: { stack, check, diff, toolCalls, seconds, warnings, files },
  };
}

export default class PiForgeProvider {
  /** promptfoo looks up the name in `package:pi-forge/promptfoo:Provider` on the default export. */
  static readonly Provider = PiForgeProvider;
  readonly config: ProviderConfig;

  constructor(options: { config: ProviderConfig }) {
    this.config = options.config;
  }

  id(): string {
    return ["pi-forge", this.config.stack, this.config.model].filter(Boolean).join(":");
  }

  async callApi(task: string, _context?: unknown, options?: { abortSignal?: AbortSignal }): Promise<ProviderResponse> {
    try {
      const { stack, basePath = ".", cwd = ".", ...settings } = this.config;
      const signal = options?.abortSignal;
      const { runs, stopped } = await run({ ...settings, task, stacks: [stack], cwd: resolve(basePath, cwd), signal });
      return runs[0] ? responseOf(runs[0]) : { error: stopped };
    } catch (error) {
      return { error: errorText(error) };
    }
  }
}
