import type { Item } from "../../../shared/stack-schema.ts";
import { alwaysPrints } from "../../compiler/dialects/sillytavern/analysis.ts";
import { sillyTavern } from "../../compiler/dialects/sillytavern/dialect.ts";
import { parseTemplate } from "../../compiler/dialects/index.ts";
import { UniqueIds } from "./ids.ts";
import { effectsOf, examples, fill, type Filling, type Sources } from "./markers.ts";
import { depthOrderOf, type Place, placeOf } from "./place.ts";
import { isMarker, type ListedPrompt, USUAL_INJECTION_ORDER } from "./preset.ts";

/** Turns prompts into items, in the list's order. */
export class ItemList {
  readonly items: Item[] = [];
  private readonly ids: UniqueIds;
  private readonly seen = new Set<string>();
  private afterMessage = false;

  constructor(
    private readonly sources: Sources,
    takenIds: string[] = [],
  ) {
    this.ids = new UniqueIds(takenIds);
  }

  addPrompt(prompt: ListedPrompt): void {
    const { identifier, name, content, enabled } = prompt;
    const { report, formats } = this.sources;
    const isRepeat = this.seen.has(identifier);
    this.seen.add(identifier);
    if (enabled && isMarker(identifier) && content)
      report.add("changed", "These markers have text of their own, which SillyTavern does not send either.", name);
    if (identifier === "chatHistory" && !isRepeat) return this.addHistory(name, enabled);

    const id = identifier.trim() || "prompt";
    const place = placeOf(prompt, report);
    // Lore that stands among the examples gets their heading, even from a book that is imported later.
    if (identifier === "dialogueExamples") place.source = { ...place.source, heading: formats.new_example_chat_prompt };
    const effects = place.lost && effectsOf(content);
    if (effects) {
      report.add("changed", "SillyTavern still runs the macros of these, so a comment runs them here.", name);
      const silent = { id: `${id}-effects`, name: `${name} (variables only)`, content: effects };
      this.add(silent, { role: place.role, enabled: true });
    }
    for (const filling of isRepeat ? [{ content }] : fill(prompt, this.sources))
      this.add({ id, name, ...filling }, place);
  }

  addGreetings(enabled: boolean): void {
    const { card } = this.sources;
    const greetings = [...(card?.first_mes ? ["{{charFirstMessage}}"] : []), ...(card?.alternate_greetings ?? [])];
    for (const [index, content] of greetings.entries()) {
      const greeting = { id: "greeting", name: `Greeting ${index + 1}`, content, greeting: true };
      this.add({ ...greeting, deferred: true, spare: index > 0 }, { role: "assistant", enabled });
    }
  }

  addExamples(place: Place): void {
    for (const filling of examples(this.sources)) if (filling.id) this.add(filling, place);
  }

  addCharacterNote(): void {
    const note = this.sources.card?.note;
    if (!note) return;
    this.add(
      { id: "character-note", name: "Character's note", content: "{{charDepthPrompt}}", deferred: true },
      { role: note.role, enabled: true, inChat: { depth: note.depth, order: USUAL_INJECTION_ORDER } },
    );
  }

  addPrefill(enabled: boolean): void {
    const { formats, report } = this.sources;
    const text = formats.assistant_prefill.trimEnd();
    if (!text) return;
    // Claude refuses a prefill that ends in white space, as one may whose last macro is empty. An if trims its text.
    const content = text.endsWith("}}") ? `{{if true}}${text}{{/if}}` : text;
    this.add({ id: "prefill", name: "Assistant prefill", content, deferred: true }, { role: "assistant", enabled });
    if (!enabled) report.add("changed", "The prefill is disabled, since SillyTavern sends it only to Claude.");
  }

  private addHistory(name: string, enabled: boolean): void {
    const { formats, report } = this.sources;
    if (formats.new_chat_prompt) {
      const opener = { id: "new-chat", name: "New chat", content: formats.new_chat_prompt };
      this.add({ ...opener, deferred: true, apart: true }, { role: "system", enabled });
      report.add("converted", "The `new_chat_prompt` is the item `new-chat`, which opens the history.");
    }
    this.addGreetings(enabled);
    this.items.push({ kind: "slot", id: this.ids.take("chatHistory"), name, enabled, slot: "chat-history" });
    this.afterMessage ||= enabled;
    if (!enabled) report.add("manual", "The chat history is off, and so are in-chat prompts. Your message is sent.");
  }

  private add(
    { id = "", name = id, content, slot, options, greeting, deferred, spare, apart }: Filling,
    place: Place,
  ): void {
    const { formats, report } = this.sources;
    const { inChat, source } = place;
    const enabled = place.enabled && !spare;
    const isDemoted = place.role === "system" && (this.afterMessage || inChat !== undefined);
    const role = isDemoted ? "user" : place.role;
    this.items.push({
      kind: slot ? "slot" : "block",
      id: this.ids.take(id),
      name,
      enabled,
      role,
      depth: inChat?.depth,
      depthOrder: depthOrderOf(place),
      greeting,
      deferred,
      squash: (formats.squash_system_messages && place.role === "system" && !apart) || undefined,
      content,
      slot,
      options,
      source,
    });
    report.add("converted", enabled ? "Enabled items, in order." : "Disabled items.", name);
    if (inChat) {
      const sentence = "In-chat prompts are `depth` items, in SillyTavern's order. System ones have the role `user`.";
      report.add("changed", sentence, `${name} (depth ${inChat.depth})`);
    } else if (isDemoted && enabled && content) {
      const sentence = "System prompts that follow a message or the history keep their place as `user` items.";
      report.add("changed", sentence, name);
    }
    // Where a message may turn out empty, the system items after it stay so, and the layout decides at each turn.
    if (!this.afterMessage && enabled && !inChat && role !== "system")
      this.afterMessage = alwaysPrints(parseTemplate(sillyTavern, content ?? "").nodes);
  }
}
