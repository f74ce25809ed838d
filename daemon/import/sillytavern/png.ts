import { inflateSync } from "node:zlib";
import { ownValue } from "../../../shared/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { checkFileSize } from "../../store/files.ts";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
/** A chunk's length and type come before its data, and a checksum follows. */
const HEAD_BYTES = 8;
const CHECKSUM_BYTES = 4;

export function isPng(bytes: Buffer): boolean {
  return bytes.subarray(0, SIGNATURE.length).equals(SIGNATURE);
}

function inflate(packed: Buffer): Buffer {
  try {
    return inflateSync(packed, { maxOutputLength: LIMITS.fileBytes });
  } catch (cause) {
    if (ownValue(cause, "code") === "ERR_BUFFER_TOO_LARGE") checkFileSize(Infinity, "Unpacked, the card");
    throw new Error("The card in this image is damaged. Download or export it again.", { cause });
  }
}

/** What follows the next zero byte. */
function afterField(data: Buffer): Buffer {
  return data.subarray(data.indexOf(0) + 1);
}

/** How each kind of chunk holds its text, after the keyword. */
const TEXT_READERS = new Map<string, (rest: Buffer) => Buffer>([
  ["tEXt", (rest) => rest],
  ["zTXt", (rest) => inflate(rest.subarray(1))],
  [
    "iTXt",
    (rest) => {
      // Whether it is compressed, and how; then a language, and the keyword in that language.
      const text = afterField(afterField(rest.subarray(2)));
      return rest[0] ? inflate(text) : text;
    },
  ],
]);

/** The JSON of the character card in an image. A V3 card goes before the older copy beside it. */
export function cardInPng(bytes: Buffer): Buffer | undefined {
  // Only the chunk that counts is unpacked.
  const texts = new Map<string, () => Buffer>();
  for (let offset = SIGNATURE.length; offset + HEAD_BYTES <= bytes.length;) {
    const start = offset + HEAD_BYTES;
    const data = bytes.subarray(start, start + bytes.readUInt32BE(offset));
    const read = TEXT_READERS.get(bytes.toString("latin1", start - 4, start));
    const keyword = read && data.toString("latin1", 0, data.indexOf(0)).toLowerCase();
    if (keyword && !texts.has(keyword)) texts.set(keyword, () => read(afterField(data)));
    offset = start + data.length + CHECKSUM_BYTES;
  }
  const text = (texts.get("ccv3") ?? texts.get("chara"))?.();
  // A brace is no base64: some tools put the JSON itself into an international chunk.
  return !text || text.includes("{") ? text : Buffer.from(text.toString("latin1"), "base64");
}
