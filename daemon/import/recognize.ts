import { formatDiagnostic } from "../../shared/diagnostics.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { isRecord, ownValue } from "../../shared/json.ts";
import { checkFileSize, decodeText } from "../store/files.ts";
import { JsonDocument } from "../store/json-document.ts";
import { archiveIn, cardInArchive } from "./sillytavern/charx.ts";
import { cardInPng, isPng } from "./sillytavern/png.ts";

export type ImportKind = "stack" | "preset" | "card" | "regex" | "lorebook";

/** These make no stack of their own. They are added to one. */
export function joinsStack(kind: ImportKind): kind is "regex" | "lorebook" {
  return kind === "regex" || kind === "lorebook";
}

export interface Upload {
  fileName: string;
  /** Base64. */
  data: string;
}

export interface Recognized {
  kind: ImportKind;
  fileName: string;
  document: JsonDocument;
}

const USABLE =
  "Import a Chat Completion preset, a character card, a lorebook, regex scripts, a stack, or agent and rule files.";

/** Other files that users mistake for a preset, each known by any one of its keys. */
const STRANGERS: [what: string, keys: string[]][] = [
  ["a SillyTavern chat log", ["chat_metadata", "user_name", "mes"]],
  ["a lorebook in NovelAI's or Agnai's format", ["entries"]],
  [
    "a text-completion preset, which holds only samplers",
    ["temp", "rep_pen", "sampler_order", "repetition_penalty_range"],
  ],
  ["an instruct template for text completion", ["input_sequence", "output_sequence"]],
  ["a context template for text completion", ["story_string"]],
  ["a bundle of text-completion templates", ["instruct", "context", "sysprompt"]],
  ["a system prompt for text completion", ["post_history", "content"]],
  ["a set of quick replies", ["qrList"]],
  ["a SillyTavern theme", ["main_text_color"]],
  ["SillyTavern's settings file", ["oai_settings"]],
  ["an npm package's manifest", ["dependencies", "devDependencies", "scripts", "main", "exports", "license"]],
];

function has(value: unknown, ...keys: string[]): boolean {
  return keys.some((key) => ownValue(value, key) !== undefined);
}

function kindOf(value: unknown): ImportKind | undefined {
  if (Array.isArray(value)) return value.some((script) => has(script, "findRegex")) ? "regex" : undefined;
  const data = ownValue(value, "data");
  if (
    has(value, "items") ||
    (has(value, "extends") && has(value, "id", "schemaVersion")) ||
    ownValue(value, "type") === "pi-forge.prompt-stack"
  )
    return "stack";
  if (has(value, "prompts", "prompt_order", "main_prompt", "nsfw_prompt", "jailbreak_prompt")) return "preset";
  if (has(data, "prompts", "prompt_order") || has(value, "chat_completion_source", "openai_max_context"))
    return "preset";
  if (has(value, "findRegex")) return "regex";
  const entries = ownValue(value, "entries") ?? ownValue(data, "entries");
  if (entries !== undefined)
    return has(value, "lorebookVersion") || ownValue(value, "kind") === "memory" ? undefined : "lorebook";
  // Countless other files have a name and a description too, but hardly one has nothing else.
  const isCard = (fields: unknown): boolean =>
    has(fields, "name") &&
    (has(fields, "personality", "scenario", "first_mes", "mes_example") ||
      (has(fields, "description") && Object.keys(fields as object).length === 2));
  return isCard(value) || isCard(data) || (isRecord(data) && /^chara_card/.test(String(ownValue(value, "spec"))))
    ? "card"
    : undefined;
}

function strangerIn(value: unknown): string | undefined {
  const subjects = [Array.isArray(value) ? (value[0] as unknown) : value, ownValue(value, "data")];
  return STRANGERS.find(([, keys]) => subjects.some((subject) => has(subject, ...keys)))?.[0];
}

function jsonText(bytes: Buffer): string {
  checkFileSize(bytes.length);
  const head = bytes.toString("latin1", 0, 12);
  const archive = archiveIn(bytes);
  if (archive) return decodeText(cardInArchive(archive));
  if (head.startsWith("\xff\xd8\xff") || head.endsWith("WEBP"))
    throw new Error("This image is no PNG, so it holds no card. Export the card as PNG or JSON.");
  const json = isPng(bytes) ? cardInPng(bytes) : bytes;
  if (!json) throw new Error("This image holds no character card. Export the card again, as PNG or JSON.");
  return decodeText(json);
}

/** Reads an uploaded file and tells what it is, or refuses it with the reason. */
export function recognize(upload: Upload): Recognized {
  const fileName = upload.fileName.split(/[\\/]/).at(-1) ?? "";
  let document: JsonDocument;
  try {
    document = new JsonDocument(jsonText(Buffer.from(upload.data, "base64")), fileName);
  } catch (error) {
    throw new ForgeError(error instanceof ForgeError ? error.code : "BAD_REQUEST", `${fileName}: ${errorText(error)}`);
  }
  const kind = kindOf(document.value);
  // A chat log has one object on each line, so it is named before its syntax is faulted.
  const stranger = kind ? undefined : strangerIn(document.value);
  if (stranger) throw new ForgeError("BAD_REQUEST", `${fileName} is ${stranger}. ${USABLE}`);
  if (document.error) throw new ForgeError("BAD_REQUEST", formatDiagnostic(document.error), [document.error]);
  if (!kind) throw new ForgeError("BAD_REQUEST", `${fileName} is JSON of an unknown kind. ${USABLE}`);
  return { kind, fileName, document };
}
