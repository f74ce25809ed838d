import type { Item } from "../../shared/stack-schema.ts";
import { alwaysPrints } from "../compiler/template/sillytavern/analysis.ts";
import { sillyTavern } from "../compiler/template/sillytavern/syntax.ts";
import { parseTemplate } from "../compiler/template/templates.ts";
import { UniqueIds } from "./ids.ts";
import { fill, type Filling, hasEffects, type Sources } from "./markers.ts";
import { isBuiltIn, isMarker, type ListedPrompt } from "./preset.ts";

const IN_CHAT = 1;
const DEEPEST = 10_000;
/** Prompts of equal depth and order are sent in this order of roles. */
const ROLES = ["assistant", "user", "system"] as const;

type TavernRole = (typeof ROLES)[number];

/** Where a prompt goes, as SillyTavern has it. */
interface Place {
  role: TavernRole;
  enabled: boolean;
  inChat?: { depth: number; order: number };
  source?: Record<string, unknown>;
}

function isInChat({ identifier, injection_position }: ListedPrompt): boolean {
  return injection_position === IN_CHAT && identifier !== "dialogueExamples";
}

function isDepth(value: unknown): value is number {
  return Number.isInteger(value) && Number(value) >= 0 && Number(value) <= DEEPEST;
}

/** Why SillyTavern never sends an enabled prompt, if it does not. */
function whyLost(prompt: ListedPrompt): string | undefined {
  const { identifier, role, injection_depth, system_prompt } = prompt;
  if (!isInChat(prompt))
    return isBuiltIn(identifier) || system_prompt === false ? undefined : "whose `system_prompt` is not false";
  if (!isDepth(injection_depth)) return "that is in-chat and whose depth is not a number";
  const hasRole = ROLES.some((known) => known === role) || (isMarker(identifier) && !role);
  return hasRole ? undefined : "that is in-chat and has no role";
}

/** Turns prompts into items, in the list's order. */
export class ItemList {
  readonly items: Item[] = [];
  private readonly ids = new UniqueIds();
  private readonly filled = new Set<string>();
  private afterMessage = false;

  constructor(private readonly sources: Sources) {}

  addPrompt(prompt: ListedPrompt): void {
    const { identifier, injection_trigger: triggers } = prompt;
    const { report } = this.sources;
    const name = prompt.name || identifier;
    const isRepeat = this.filled.has(identifier);
    this.filled.add(identifier);
    if (identifier === "chatHistory" && !isRepeat) return this.addHistory(name, prompt.enabled);

    const isTriggered = !triggers.length || triggers.includes("normal");
    const lost = prompt.enabled && isTriggered ? whyLost(prompt) : undefined;
    if (prompt.enabled && !isTriggered)
      report.add("changed", "Disabled, since every Pi turn is a normal one and their triggers leave that out.", name);
    if (lost) report.add("changed", `SillyTavern never sends a prompt ${lost}, so these are disabled.`, name);

    const role = ROLES.find((known) => known === prompt.role) ?? "system";
    const depth = Number(prompt.injection_depth);
    const place: Place = {
      role,
      enabled: prompt.enabled && isTriggered && !lost,
      inChat: isInChat(prompt) ? { depth: isDepth(depth) ? depth : 4, order: prompt.injection_order } : undefined,
      source: { sillytavern: { identifier, role, triggers: triggers.length ? triggers : undefined } },
    };
    const id = identifier.trim() || "prompt";
    if (lost && hasEffects(prompt.content)) {
      report.add(
        "changed",
        "SillyTavern still runs the macros of these, so a comment that prints nothing runs them.",
        name,
      );
      const content = `{{//}}${prompt.content}{{///}}`;
      this.add({ id: `${id}-effects`, name: `${name} (variables only)`, content }, { role, enabled: true });
    }
    if (prompt.enabled && isMarker(identifier) && prompt.content)
      report.add("changed", "These markers have text of their own, which SillyTavern does not send either.", name);
    for (const filling of isRepeat ? [{ content: prompt.content }] : fill(prompt, this.sources))
      this.add({ id, name, ...filling }, place);
  }

  /** What follows the list: the card's in-chat note, and the prefill. */
  finish(isClaude: boolean): void {
    const { card, formats, report } = this.sources;
    if (card?.note) {
      const { role, depth } = card.note;
      const note = { id: "character-note", name: "Character's note", content: "{{charDepthPrompt}}", deferred: true };
      this.add(note, { role, enabled: true, inChat: { depth, order: 100 } });
    }
    const content = formats.assistant_prefill.trimEnd();
    if (!content) return;
    this.add(
      { id: "prefill", name: "Assistant prefill", content, deferred: true },
      { role: "assistant", enabled: isClaude },
    );
    if (isClaude)
      report.add("manual", "The prefill is a closing assistant item. If your model refuses that, make it a user item.");
    else
      report.add(
        "changed",
        "SillyTavern sends the prefill only to Claude, which this preset does not select. It is disabled.",
      );
  }

  private addHistory(name: string, enabled: boolean): void {
    const { card, formats, report } = this.sources;
    if (formats.new_chat_prompt) {
      const opener = {
        id: "new-chat",
        name: "New chat",
        content: formats.new_chat_prompt,
        deferred: true,
        apart: true,
      };
      this.add(opener, { role: "system", enabled });
      report.add("converted", "The `new_chat_prompt` is the item `new-chat`, which opens the history.");
    }
    const greetings = card?.first_mes
      ? ["{{charFirstMessage}}", ...card.alternate_greetings]
      : (card?.alternate_greetings ?? []);
    for (const [index, content] of greetings.entries()) {
      const name = `Greeting ${index + 1}`;
      const greeting = { id: "greeting", name, content, greeting: true, deferred: true, spare: index > 0 };
      this.add(greeting, { role: "assistant", enabled });
    }
    this.items.push({ kind: "slot", id: this.ids.take("chatHistory"), name, enabled, slot: "chat-history" });
    this.afterMessage ||= enabled;
    if (!enabled)
      report.add(
        "manual",
        "The chat history is off, so it and the in-chat prompts are not sent. Your latest message still is.",
      );
  }

  private add({ id = "", name = id, content, deferred, greeting, spare, apart }: Filling, place: Place): void {
    const { formats, report } = this.sources;
    const { inChat, source } = place;
    const enabled = place.enabled && !spare;
    const isDemoted = place.role === "system" && (this.afterMessage || inChat !== undefined);
    const role = isDemoted ? "user" : place.role;
    this.items.push({
      kind: "block",
      id: this.ids.take(id),
      name,
      enabled,
      role,
      depth: inChat?.depth,
      depthOrder: inChat && inChat.order + ROLES.indexOf(place.role) / 10,
      greeting,
      deferred,
      squash: (formats.squash_system_messages && place.role === "system" && !apart) || undefined,
      content,
      source,
    });
    report.add("converted", enabled ? "Enabled items, in order." : "Disabled items.", name);
    if (inChat)
      report.add(
        "changed",
        "In-chat prompts are `depth` items, in SillyTavern's order. System ones have the role `user`.",
        `${name} (depth ${inChat.depth})`,
      );
    else if (isDemoted && enabled && content)
      report.add(
        "changed",
        "System prompts that follow a message or the history keep their place as `user` items.",
        name,
      );
    // Where a message may turn out empty, the system items after it stay so, and the layout decides at each turn.
    if (!this.afterMessage && enabled && !inChat && role !== "system")
      this.afterMessage = alwaysPrints(parseTemplate(sillyTavern, content).nodes);
  }
}
