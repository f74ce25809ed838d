import { type UnzipFileInfo, unzipSync } from "fflate";
import { ForgeError } from "../../../shared/errors.ts";
import { checkFileSize } from "../../store/files.ts";

const CARD = "card.json";

/** A CHARX card is a zip archive, which may follow a JPEG portrait. */
export function archiveIn(bytes: Buffer): Buffer | undefined {
  const start = bytes.indexOf("PK\x03\x04");
  return start === 0 || (start > 0 && bytes.readUInt16BE() === 0xffd8) ? bytes.subarray(start) : undefined;
}

/** The card's JSON. No asset is unpacked, and fflate writes no more than the size that an entry declares. */
export function cardInArchive(archive: Buffer): Uint8Array {
  let seen = 0;
  const filter = ({ name, originalSize }: UnzipFileInfo): boolean => {
    if (name !== CARD || seen++) return false;
    checkFileSize(originalSize, "Unpacked, the card");
    return true;
  };
  let card;
  try {
    card = unzipSync(archive, { filter })[CARD];
  } catch (cause) {
    if (cause instanceof ForgeError) throw cause;
    throw new Error("This zip archive is damaged. Download or export the card again.", { cause });
  }
  if (!card)
    throw new Error(`This zip archive has no ${CARD}, so it is no CHARX card. Unpack it, and import what is inside.`);
  return card;
}
