/** Where the texts of a request are. Each function copies only what it changes. */
import type { Tool } from "@earendil-works/pi-ai";
import { isRecord, ownValue } from "../../shared/json.ts";
import { SECRETS_NOTE, SECRETS_SECTION } from "../../shared/secrets.ts";
import type { Message } from "../host.ts";

export type Change = (text: string) => string;
/** Changes the texts of one kind of value. */
export type Mapper<Value> = (value: Value, change: Change) => Value;

/** Under the Completions API, this field only names the key that thinking came in. */
const NO_SIGNATURE = /^(?:reasoning(?:_content|_text)?)?$/;
/** Other fields of a schema name its properties, and must go on matching them. */
const SCHEMA_TEXT = new Set(["description", "title", "default", "examples", "enum", "const"]);
const BLOCK_TEXT = new Map<unknown, string>([
  ["text", "text"],
  ["toolCall", "arguments"],
  ["thinking", "thinking"],
]);
const PAYLOAD_TEXT = new Set([
  "text",
  "content",
  "system",
  "systemInstruction",
  "instructions",
  "description",
  "output",
]);

function mapFields<Value>(value: Value, map: (child: unknown, key: string) => unknown): Value {
  if (Array.isArray(value)) {
    const mapped = value.map((child) => map(child, ""));
    return (mapped.every((child, index) => child === value[index]) ? value : mapped) as Value;
  }
  let copy: Value | undefined;
  for (const key in value) {
    const mapped = map(value[key], key) as Value[typeof key];
    if (mapped !== value[key]) (copy ??= { ...value })[key] = mapped;
  }
  return copy ?? value;
}

function isContainer(value: unknown): value is object {
  return Array.isArray(value) || (isRecord(value) && Object.getPrototypeOf(value) === Object.prototype);
}

/** Every text of a JSON value. A key or a number can be a secret too. */
export function mapJson<Value>(value: Value, change: Change): Value {
  if (typeof value === "string") return change(value) as Value;
  if (typeof value === "number")
    return change(String(value)) === String(value) ? value : (change(String(value)) as Value);
  if (typeof value !== "object" || !value) return value;
  const mapped = mapFields(value, (child) => mapJson(child, change));
  if (Array.isArray(value) || Object.keys(value).every((key) => change(key) === key)) return mapped;
  return Object.fromEntries(Object.entries(mapped).map(([key, child]) => [change(key), child])) as Value;
}

function mapTool(tool: Tool, change: Change): Tool {
  const walk = (value: unknown, key: string): unknown => {
    if (typeof value === "string") return SCHEMA_TEXT.has(key) ? change(value) : value;
    return isContainer(value)
      ? mapFields(value, (child, inner) => walk(child, Array.isArray(value) ? key : inner))
      : value;
  };
  return mapFields(tool, walk);
}

function isSigned({ redacted, thinkingSignature }: Record<string, unknown>): boolean {
  return Boolean(redacted) || !NO_SIGNATURE.test((thinkingSignature as string | undefined) ?? "");
}

function mapBlock(block: Record<string, unknown>, change: Change, keepsSigned: boolean): unknown {
  const field = BLOCK_TEXT.get(block.type);
  if (field === "thinking" && keepsSigned && isSigned(block)) return block;
  const mapped = field && mapJson(block[field], change);
  return field && mapped !== block[field] ? { ...block, [field]: mapped } : block;
}

export function mapMessages(messages: Message[], change: Change, keepsSigned = true): Message[] {
  const field = (value: unknown, key: string): unknown => {
    if (!value) return value;
    switch (key) {
      case "content":
        return typeof value === "string"
          ? change(value)
          : mapFields(value, (block) => mapBlock(block as Record<string, unknown>, change, keepsSigned));
      case "command":
      case "output":
      case "summary":
        return mapJson(value, change);
      case "sections":
        return mapFields(value, (text) => mapJson(text, change));
      case "toolsAdded":
        return mapFields(value, (tool) => mapTool(tool as Tool, change));
      default:
        return value;
    }
  };
  return messages.map((message) => mapFields(message, field));
}

/** A request for a summary quotes thinking as plain text, signed or not. */
export const mapQuotedMessages: Mapper<Message[]> = (messages, change) => mapMessages(messages, change, false);

/** The prose of any API's payload, without its ids, images and reasoning. */
export const mapPayload: Mapper<unknown> = (payload, change) => {
  const walk = (value: unknown, key: string): unknown => {
    if (typeof value === "string") return PAYLOAD_TEXT.has(key) ? change(value) : value;
    if (!isContainer(value)) return value;
    const { type, thought } = value as { type?: unknown; thought?: unknown };
    return thought || (typeof type === "string" && /^reasoning|thinking$/.test(type)) ? value : mapFields(value, walk);
  };
  return walk(payload, "");
};

export function textsOf<Value>(value: Value, map: Mapper<Value>): string[] {
  const texts: string[] = [];
  map(value, (text) => (texts.push(text), text));
  return texts;
}

/** The note closes the prompt. That is the first system message, or the sum of all for a model that takes no updates. */
export function withNote(messages: Message[], model?: { compat?: unknown }): Message[] {
  const takesUpdates = ownValue(model?.compat, "supportsMidConvoSystemMessages") === true;
  const isSystem = ({ role }: Message): boolean => role === "system";
  const index = takesUpdates ? messages.findIndex(isSystem) : messages.findLastIndex(isSystem);
  const carrier = messages[index];
  if (carrier?.role !== "system") return [{ role: "system", content: SECRETS_NOTE, timestamp: 0 }, ...messages];
  return messages.with(index, { ...carrier, sections: { ...carrier.sections, [SECRETS_SECTION]: SECRETS_NOTE } });
}
