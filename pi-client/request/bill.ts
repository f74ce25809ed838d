import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ProviderUsage } from "../../shared/replies.ts";
import { dollars } from "../../shared/requests.ts";
import { countOf } from "../../shared/text.ts";
import type { Host } from "../host.ts";

const TOKENS_PER_PRICE = 1_000_000;

export function usageOf({
  usage: { input, output, cacheRead, cacheWrite, cost },
}: AssistantMessage): Required<ProviderUsage> {
  return { input, output, cacheRead, cacheWrite, cost: cost.total };
}

/** What the provider reported for each reply on this branch. The session has it all, whatever became of the daemon. */
export function usagesOnBranch({ ctx }: Host): ProviderUsage[] {
  return ctx.sessionManager
    .getBranch()
    .flatMap((entry) =>
      entry.type === "message" && entry.message.role === "assistant" && entry.message.usage.totalTokens
        ? usageOf(entry.message)
        : [],
    );
}

/** What a switch of stack costs in a conversation that is under way, as a sentence to append. */
export function switchCost(host: Host): string {
  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = usagesOnBranch(host).at(-1) ?? {};
  const tokens = input + output + cacheRead + cacheWrite;
  const price = host.ctx.model?.cost.cacheWrite || host.ctx.model?.cost.input;
  const cost = price ? `, for about ${dollars((tokens * price) / TOKENS_PER_PRICE)}` : "";
  return tokens
    ? ` If the prompt or the tools differ, about ${countOf(tokens, "token")} will be read again without the cache${cost}.`
    : "";
}
