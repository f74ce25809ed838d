import { deflateSync } from "node:zlib";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { LIMITS } from "../../../shared/limits.ts";
import { card, convert, png } from "../../support/tavern.ts";

const MIRA = card({ name: "灯台 Mira" });
const JSON_BYTES = Buffer.from(JSON.stringify(MIRA));
const HUGE = Buffer.alloc(LIMITS.fileBytes + 1, " ");
const deflated = (text: string | Buffer) => deflateSync(text).toString("latin1");
const zip = (files: Record<string, Buffer>) => Buffer.from(zipSync(files, { level: 1 }));

test.each([
  ["a compressed chunk", png({ chara: MIRA }, "zTXt", (text) => `\0${deflated(text)}`)],
  ["an international chunk", png({ chara: MIRA }, "iTXt", (text) => `\0\0de\0Figur\0${text}`)],
  ["a compressed international chunk", png({ ccv3: MIRA }, "iTXt", (text) => `\x01\0\0\0${deflated(text)}`)],
  ["a chunk of plain JSON", png({ chara: MIRA }, "iTXt", () => `\0\0\0\0${JSON_BYTES.toString("latin1")}`)],
  ["CHARX, whose assets stay packed", zip({ "assets/card.json": HUGE, "card.json": JSON_BYTES })],
  ["CHARX behind a portrait", Buffer.concat([Buffer.from("ffd8ffe0ffd9", "hex"), zip({ "card.json": JSON_BYTES })])],
])("reads %s", (_form, file) => {
  expect(convert(file).stack.name).toBe("灯台 Mira");
});

test.each([
  ["Unpacked, the card is larger than the limit", png({ chara: MIRA }, "zTXt", () => `\0${deflated(HUGE)}`)],
  ["Unpacked, the card is larger than the limit", zip({ "card.json": HUGE })],
  ["card in this image is damaged", png({ chara: MIRA }, "zTXt", (text) => `\0${deflated(text).slice(0, 20)}`)],
  ["archive is damaged", zip({ "card.json": JSON_BYTES }).subarray(0, 60)],
  ["has no card.json", zip({ "preset.json": JSON_BYTES })],
])("refuses: %s", (words, file) => {
  expect(() => convert(file)).toThrow(words);
});
