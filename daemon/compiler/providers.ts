import type { Facts } from "../../shared/facts.ts";
import { versionOf } from "../../shared/sampling.ts";

/** What a model's API insists on, beyond tool calls that have their results. */
export interface Demands {
  /** The id of a message or call is refused without the reasoning that came with it. */
  linksIdsToReasoning: boolean;
  /** An empty user message is sent as it is, and accepted. */
  takesEmptyText: boolean;
  /** A call must follow the user's text or a tool's result. */
  callsFollowUser: boolean;
  /** A closing assistant message is continued, and must not end in white space. */
  continuesLastReply: boolean;
  /** Why a closing assistant message is refused, if it is. */
  refusesPrefill?: string;
  /** Thinking is valid only after the very messages that it followed at first. */
  bindsThinking: boolean;
  /** Pi sends its later system messages where they stand. */
  takesSystemUpdates: boolean;
  /** Pi sends a change of tools where it happens, so the cache holds. */
  takesToolUpdates: boolean;
  /** It caches only up to the blocks that are marked. */
  cachesAtMarks: boolean;
  /** A change of thinking level costs the cached messages. */
  cachesByLevel: boolean;
}

export function demandsOf({ model, traits }: Facts): Demands {
  const { api = "", id = "" } = model ?? {};
  const { compat = {}, thinkingLevel = "off" } = traits ?? {};
  // A virtual model's route is not known yet, so its request must suit them all.
  const mayBe = (pattern: RegExp): boolean => api === "pi-virtual" || pattern.test(api);
  const isClaude = api === "anthropic-messages" || id.includes("claude");
  const isNewClaude =
    versionOf("claude", id) >= 4.6 || Boolean(compat.forceAdaptiveThinking ?? compat.supportsMidConvoEffort);
  const thinks = thinkingLevel !== "off";
  const prefillFault = isNewClaude ? "takes none" : thinks ? "takes none while thinking is on" : undefined;
  return {
    linksIdsToReasoning: mayBe(/responses$/),
    takesEmptyText: !mayBe(/^(anthropic|bedrock|google)/),
    callsFollowUser: mayBe(/^google/),
    continuesLastReply: isClaude || mayBe(/^anthropic/),
    refusesPrefill: isClaude ? prefillFault : undefined,
    bindsThinking: thinks && ((isClaude && compat.supportsMidConvoEffort === true) || versionOf("gpt", id) >= 6.2),
    takesSystemUpdates: compat.supportsMidConvoSystemMessages === true && !/^(google|bedrock)/.test(api),
    takesToolUpdates: Boolean(
      compat.supportsMidConvoSystemMessages && (compat.supportsMidConvoToolChanges ?? compat.supportsAdditionalTools),
    ),
    cachesAtMarks:
      api === "anthropic-messages" || compat.cacheControlFormat === "anthropic" || id.startsWith("anthropic/"),
    cachesByLevel: !compat.supportsMidConvoEffort,
  };
}
