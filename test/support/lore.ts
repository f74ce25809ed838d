import { lorebookSchema, NEW_ENTRY } from "../../shared/lorebook.ts";
import { compile, type Situation } from "./compile.ts";
import { assistant, user } from "./conversation.ts";
import { history, slot } from "./stacks.ts";

/** An entry with no keys is constant. */
export function entry(content: string, key: string[] = [], more: object = {}) {
  return { ...NEW_ENTRY, content, comment: content, key, constant: !key.length, ...more };
}

/** A World Info file. */
export function world(...entries: object[]) {
  return { entries: Object.fromEntries(entries.map((fields, uid) => [uid, { uid, ...fields }])) };
}

export function book(entries: object[], name = "coast") {
  return { name, entries: lorebookSchema.parse(world(...entries)) };
}

/** Plays a chat that the user opens, turn by turn with its timers, and returns the last request. */
export async function play(source: string | object, chat: string[], situation: Situation) {
  const conversation = chat.map((text, index) => (index % 2 ? assistant : user)(text));
  let { lore } = situation;
  for (let length = 1; length < chat.length; length += 2) {
    const { timers = [] } = await compile(source, { ...situation, lore, conversation: conversation.slice(0, length) });
    lore = { timers, compacted: 0 };
  }
  return compile(source, { ...situation, lore, conversation });
}

/** The last request of a chat under a stack with a plain lore slot. `sent` are the entries that fired and fit. */
export async function withLore(entries: object[], chat: string[], stack: object = {}, situation: Situation = {}) {
  const source = { items: [slot("lore"), history()], ...stack };
  const request = await play(source, chat, { lorebooks: [book(entries)], ...situation });
  const sent = request.lore!.entries.filter(({ outcome }) => outcome !== "cut").map(({ title }) => title);
  return { ...request, sent };
}
