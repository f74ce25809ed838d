import type { Api, Model } from "@earendil-works/pi-ai";
import type { Facts } from "../../shared/facts.ts";
import { isRecord, ownValue } from "../../shared/json.ts";
import { fitSampling, LEAST_BUDGET, SAMPLER_FIELDS, SAMPLERS, type SamplingValues } from "../../shared/sampling.ts";
import type { Host } from "../host.ts";
import { modelFacts, type ModelInUse } from "../state/model.ts";

type Node = Record<string, unknown>;

/** The first of these keys that a payload has tells its API. */
const APIS_BY_KEY = {
  contents: "google-generative-ai",
  inferenceConfig: "bedrock-converse-stream",
  generation_config: "google-interactions",
  context: "pi-messages",
  instructions: "openai-codex-responses",
  input: "openai-responses",
  system: "anthropic-messages",
  maxTokens: "mistral-conversations",
  messages: "openai-completions",
};

/** The model that gets this payload. Pi does not say where a virtual model has routed it. */
function recipientOf(payload: Node, host: Host, inUse?: ModelInUse): Pick<Facts, "model" | "traits"> {
  const { modelRegistry } = host.ctx;
  const { model, thinkingLevel } = inUse ?? { model: host.ctx.model, thinkingLevel: host.pi.getThinkingLevel() };
  const id = payload.model ?? payload.modelId;
  if (model?.api !== "pi-virtual") return modelFacts(host, model, thinkingLevel);
  const [, api = "unknown"] = Object.entries(APIS_BY_KEY).find(([key]) => key in payload) ?? [];
  const isRoute = (known: Model<Api>): boolean => known.id === id && SAMPLER_FIELDS[known.api] === SAMPLER_FIELDS[api];
  const route = modelRegistry.getAvailable().find(isRoute) ?? { ...model, id: String(id), api };
  const effort = ownValue(thinkingIn(payload), "type") ?? ownValue(payload.reasoning, "effort");
  const thinks = ![undefined, "disabled", "none"].includes((effort ?? payload.reasoning_effort) as string);
  return modelFacts(host, route, thinks ? "medium" : "off");
}

function thinkingIn(payload: Node): unknown {
  return payload.thinking ?? ownValue(payload.additionalModelRequestFields, "thinking");
}

/** Returns a warning about the values that only the payload shows to be refused. */
export function setSampling(
  payload: Node,
  sampling: SamplingValues,
  host: Host,
  inUse?: ModelInUse,
): string | undefined {
  const recipient = recipientOf(payload, host, inUse);
  const { values, warning } = fitSampling(sampling, recipient);
  const { within, names = {} } = SAMPLER_FIELDS[recipient.model?.api ?? ""] ?? {};
  const place = within ? (payload[within] ??= {}) : payload;
  if (!isRecord(place)) return warning;
  for (const sampler of SAMPLERS) {
    const [name, value] = [names[sampler], values[sampler]];
    if (!name || value === undefined) continue;
    if (sampler !== "maxTokens") place[name] = value;
    else cap(place, "max_tokens" in place ? "max_tokens" : name, Number(value));
  }
  // As Pi does under its own cap, since a budget that leaves no room for an answer is refused.
  const thinking = thinkingIn(payload);
  if (values.maxTokens && isRecord(thinking) && thinking.budget_tokens)
    cap(thinking, "budget_tokens", Math.max(values.maxTokens - LEAST_BUDGET, LEAST_BUDGET));
  return warning;
}

/** A lower cap stays: Pi's fits the context window, and is 1 when it only keeps the cache warm. */
function cap(place: Node, name: string, most: number): void {
  place[name] = Math.min(Number(place[name] ?? Infinity), most);
}
