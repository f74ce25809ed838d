const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
/** A chunk's length and type come before its data, and a checksum follows. */
const HEAD_BYTES = 8;
const CHECKSUM_BYTES = 4;

export function isPng(bytes: Buffer): boolean {
  return bytes.subarray(0, SIGNATURE.length).equals(SIGNATURE);
}

/** The JSON of the character card in an image. A V3 card goes before the older copy beside it. */
export function cardInPng(bytes: Buffer): Buffer | undefined {
  const texts = new Map<string, string>();
  for (let offset = SIGNATURE.length; offset + HEAD_BYTES <= bytes.length;) {
    const start = offset + HEAD_BYTES;
    const end = start + bytes.readUInt32BE(offset);
    if (bytes.toString("latin1", start - 4, start) === "tEXt") {
      const [keyword = "", text = ""] = bytes.toString("latin1", start, end).split("\0", 2);
      if (!texts.has(keyword.toLowerCase())) texts.set(keyword.toLowerCase(), text);
    }
    offset = end + CHECKSUM_BYTES;
  }
  const encoded = texts.get("ccv3") ?? texts.get("chara");
  return encoded === undefined ? undefined : Buffer.from(encoded, "base64");
}
