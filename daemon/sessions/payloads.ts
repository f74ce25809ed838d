import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import { isRecord, sameJson } from "../../shared/json.ts";
import type { RequestChange } from "../../shared/requests.ts";
import { sharedStartLength } from "../../shared/smallest-change.ts";
import { findCredentials } from "../secrets/detect.ts";
import { requireInside, writeAtomically } from "../store/files.ts";

const MASK = "[redacted]";
const CREDENTIAL_KEY =
  /api[-_]?key|authorization|bearer|secret|password|cookie|credential|private[-_]?key|token(?!s|izer|[-_]?(budget|count|limit))/i;

async function maskText(text: string): Promise<string> {
  let [masked, position] = ["", 0];
  for (const { start, end } of await findCredentials(text)) {
    masked += text.slice(position, start) + MASK;
    position = end;
  }
  return masked + text.slice(position);
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A copy with each text replaced. `isSecret` holds under a credential's name. */
function mapTexts(value: unknown, replace: (text: string) => string, isSecret = false, inSchema = false): unknown {
  if (typeof value === "string") return isSecret ? MASK : replace(value);
  if (Array.isArray(value)) return value.map((element) => mapTexts(element, replace, isSecret, inSchema));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, child]) => {
    // A tool's parameter may be called "password"; its description is no secret.
    const isSchema = inSchema || (key === "properties" && value.type === "object");
    // OpenAI's APIs carry a tool call's arguments as JSON in a string.
    const inner = key === "arguments" && typeof child === "string" ? parseObject(child) : undefined;
    const mapped = mapTexts(inner ?? child, replace, isSecret || (!inSchema && CREDENTIAL_KEY.test(key)), isSchema);
    return [key, !inner ? mapped : sameJson(inner, mapped) ? child : JSON.stringify(mapped)];
  });
  return Object.fromEntries(entries);
}

/** A payload as JSON, whole but for credentials. Only text is masked, so limits, counters and tool schemas stay. */
export async function maskPayload(payload: unknown): Promise<string> {
  const masked = new Map<string, string>();
  mapTexts(payload, (text) => {
    masked.set(text, text);
    return text;
  });
  for (const text of masked.keys()) masked.set(text, await maskText(text));
  return JSON.stringify(
    mapTexts(payload, (text) => masked.get(text) ?? text),
    null,
    2,
  );
}

export async function maskChange({ before, after, breakOffset }: RequestChange): Promise<RequestChange> {
  const masked = { before: await maskText(before), after: await maskText(after) };
  return breakOffset === undefined
    ? masked
    : { ...masked, breakOffset: sharedStartLength(masked.before, masked.after) };
}

function isEarlierCapture(file: string): boolean {
  const value = statSync(file).isFile() ? parseObject(readFileSync(file, "utf8")) : undefined;
  return ["messages", "input", "contents"].some((key) => Array.isArray(value?.[key]));
}

/** Where a payload may be saved: inside the project, never as code, and over nothing but an earlier capture. */
export function payloadFile(project: string, path: string): string {
  const file = resolve(project, path);
  requireInside(project, file);
  if (/\.[cm]?[jt]s$/i.test(file))
    throw new ForgeError("BAD_REQUEST", `${path} would be a script. Save the payload as a .json file.`);
  if (existsSync(file) && !isEarlierCapture(file))
    throw new ForgeError("CONFLICT", `${path} exists and is no captured payload. Choose another name.`);
  return file;
}

export function savePayload(project: string, path: string, text: string): string {
  const file = payloadFile(project, path);
  mkdirSync(dirname(file), { recursive: true });
  writeAtomically(file, `${text}\n`, 0o600);
  return file;
}
