import { crc32 } from "node:zlib";
import { type DraftOptions, draftFromTavern } from "../../daemon/import/sillytavern/draft.ts";
import { recognize } from "../../daemon/import/recognize.ts";
import { lorebookSchema } from "../../shared/lorebook.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { compile, render, type Situation } from "./compile.ts";
import { load } from "./stacks.ts";

export const HISTORY = { identifier: "chatHistory", name: "Chat history", system_prompt: true, marker: true };

export function marker(identifier: string, more: object = {}) {
  return { identifier, name: identifier, system_prompt: true, marker: true, ...more };
}

/** A custom prompt, named after its text unless `more` says otherwise. */
export function prompt(content: string, more: object = {}) {
  return { identifier: content, name: content, system_prompt: false, role: "system", content, ...more };
}

export function inChat(content: string, depth: unknown, more: object = {}) {
  return prompt(content, { injection_position: 1, injection_depth: depth, ...more });
}

/** An order of these identifiers. One that starts with `-` is switched off. */
export function order(characterId: number | string, ...identifiers: string[]) {
  const entries = identifiers.map((name) => ({ identifier: name.replace(/^-/, ""), enabled: !name.startsWith("-") }));
  return { character_id: characterId, order: entries };
}

/** A preset that sends these prompts in this order, and no opening line. */
export function preset(prompts: { identifier: string }[], settings: object = {}) {
  const identifiers = prompts.map(({ identifier }) => identifier);
  return { prompts, prompt_order: [order(100001, ...identifiers)], new_chat_prompt: "", ...settings };
}

/** A prompt-only regex script for both speakers. */
export function script(findRegex: string, replaceString: string, more: object = {}) {
  return { scriptName: "Tidy", findRegex, replaceString, placement: [1, 2], promptOnly: true, ...more };
}

export function card(data: object = {}) {
  return { spec: "chara_card_v2", spec_version: "2.0", data: { name: "Mira", ...data } };
}

/** An image with no pixels, and each value as base64 JSON in a text chunk. `pack` makes what follows the keyword. */
export function png(texts: Record<string, object>, type = "tEXt", pack = (base64: string) => base64): Buffer {
  const uint32 = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, data: string) => {
    const body = Buffer.from(type + data, "latin1");
    return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
  };
  const chunks = Object.entries(texts).map(([keyword, value]) =>
    chunk(type, `${keyword}\0${pack(upload(value).data)}`),
  );
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), ...chunks, chunk("IEND", "")]);
}

export function upload(content: string | object, fileName = "Harbor Tales.json") {
  const bytes = Buffer.isBuffer(content) || typeof content === "string" ? content : JSON.stringify(content);
  return { fileName, data: Buffer.from(bytes).toString("base64") };
}

/** The stack that a preset or a card becomes, and its report. */
export function convert(file: object, options: DraftOptions = {}) {
  const draft = draftFromTavern(recognize(upload(file)), { id: "harbor", autoActivate: false }, options);
  const stack: Stack = load(draft.text).require();
  const lorebooks = draft.book && [
    { name: draft.book.name, entries: lorebookSchema.parse(JSON.parse(draft.book.text)) },
  ];
  return { text: draft.text, stack, lorebooks, report: draft.report!.markdown(), summary: draft.report!.summary() };
}

/** The request that a preset or a card leads to: its system prompt, if any, and its messages, as `role: text`. */
export async function sent(file: object, situation: Situation & DraftOptions = {}): Promise<string[]> {
  const { text, lorebooks } = convert(file, situation);
  const { system, messages } = await compile(text, { lorebooks, ...situation });
  return system ? [`system: ${system}`, ...messages] : messages;
}

/** The names that a report lists under the note that has these words. */
export function listedUnder(report: string, words: string): string[] {
  const note = report.split(/^(?=- |## )/m).find((text) => text.split("\n")[0]?.includes(words));
  return [...(note ?? "").matchAll(/^ {2}- `(.*)`$/gm)].map((match) => match[1]!);
}

/** What a text prints in SillyTavern's syntax, with Mira talking to Ren. */
export function expand(content: string, situation: Situation = {}, variables: object = {}) {
  return render(content, { syntax: "sillytavern", variables: { char: "Mira", user: "Ren", ...variables } }, situation);
}
