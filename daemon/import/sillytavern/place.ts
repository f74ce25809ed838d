import { ownValue } from "../../../shared/json.ts";
import type { Item } from "../../../shared/stack-schema.ts";
import { isBuiltIn, isMarker, type ListedPrompt } from "./preset.ts";
import type { Report } from "./report.ts";

const IN_CHAT = 1;
const USUAL_DEPTH = 4;
const STOCK_HEADING = "[Example Chat]";
const DEEPEST = 10_000;
/** Prompts of equal depth and order are sent in this order of roles. */
const ROLES = ["assistant", "user", "system"] as const;

type TavernRole = (typeof ROLES)[number];

/** Where a prompt goes, as SillyTavern has it. */
export interface Place {
  role: TavernRole;
  enabled: boolean;
  inChat?: { depth: number; order: number };
  /** It is switched on, and its macros run, yet SillyTavern never sends it. */
  lost?: boolean;
  source?: Record<string, unknown>;
}

function isInChat({ identifier, injection_position }: ListedPrompt): boolean {
  return injection_position === IN_CHAT && identifier !== "dialogueExamples";
}

function isDepth(value: unknown): value is number {
  return Number.isInteger(value) && Number(value) >= 0 && Number(value) <= DEEPEST;
}

function knownRole({ role }: ListedPrompt): TavernRole | undefined {
  return ROLES.find((known) => known === role);
}

function whyLost(prompt: ListedPrompt): string | undefined {
  const { identifier, role, injection_depth, system_prompt } = prompt;
  if (!isInChat(prompt))
    return isBuiltIn(identifier) || system_prompt === false ? undefined : "whose `system_prompt` is not false";
  if (!isDepth(injection_depth)) return "that is in-chat and whose depth is not a number";
  return knownRole(prompt) || (isMarker(identifier) && !role) ? undefined : "that is in-chat and has no known role";
}

/** SillyTavern passes any role on to the provider, and Gemini calls the assistant `model`. */
function roleOf(prompt: ListedPrompt, report: Report): TavernRole {
  const known = knownRole(prompt);
  if (known || !prompt.role) return known ?? "system";
  const role = prompt.role === "model" ? "assistant" : "system";
  report.add("changed", `Prompts with a role that Pi does not have count as ${role} prompts.`, prompt.name);
  return role;
}

export function placeOf(prompt: ListedPrompt, report: Report): Place {
  const { identifier, name, injection_trigger: triggers, injection_order: order } = prompt;
  const isTriggered = !triggers.length || triggers.includes("normal");
  const loss = prompt.enabled && isTriggered ? whyLost(prompt) : undefined;
  if (prompt.enabled && !isTriggered)
    report.add("changed", "Disabled, since every Pi turn is a normal one and their triggers leave that out.", name);
  if (loss) report.add("changed", `SillyTavern never sends a prompt ${loss}, so these are disabled.`, name);
  if (prompt.enabled && prompt.injection_position === String(IN_CHAT))
    report.add("manual", "An `injection_position` in quotes is not in-chat, here or in SillyTavern.", name);

  const role = roleOf(prompt, report);
  const forbidOverrides = (prompt.forbid_overrides === true && isBuiltIn(identifier)) || undefined;
  const depth = Number(prompt.injection_depth);
  return {
    role,
    enabled: prompt.enabled && isTriggered && !loss,
    inChat: isInChat(prompt) ? { depth: isDepth(depth) ? depth : USUAL_DEPTH, order } : undefined,
    lost: loss !== undefined,
    source: { sillytavern: { identifier, role, triggers: triggers.length ? triggers : undefined, forbidOverrides } },
  };
}

/** The role goes into the tenths, since a system prompt loses its own when it becomes a user item. */
export function depthOrderOf({ inChat, role }: Place): number | undefined {
  return inChat && inChat.order + ROLES.indexOf(role) / 10;
}

/** The identifier of the prompt that an item was made from. */
export function markerOf({ source }: Pick<Item, "source">): unknown {
  return ownValue(source?.sillytavern, "identifier");
}

/** What stands above each example, by the item of the examples' marker. */
export function headingOf({ source }: Pick<Item, "source">): string {
  return typeof source?.heading === "string" ? source.heading : STOCK_HEADING;
}
