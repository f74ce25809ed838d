import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import { isRecord } from "../../shared/json.ts";
import { requireInside, writeAtomically } from "../store/files.ts";

const MASK = "[redacted]";
const CREDENTIAL_KEY =
  /api[-_]?key|authorization|bearer|secret|password|cookie|credential|private[-_]?key|token(?!s|izer|[-_]?(budget|count|limit))/i;

const KEY_SHAPES = [
  /\b[sr]k[-_](?=[\w-]{0,200}[\dA-Z])[\w-]{16,}/g,
  /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xai-|gsk_|hf_|npm_|AIza)[\w-]{20,}/g,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/g,
  /(?<=\bBearer )[\w.~+/-]{16,}=*/g,
  /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:[^-]|-(?!----))+/g,
];

/** A payload as JSON, whole but for credentials. Only text is masked, so limits, counters and tool schemas stay. */
export function maskPayload(payload: unknown): string {
  const maskText = (text: string): string => KEY_SHAPES.reduce((rest, shape) => rest.replace(shape, MASK), text);
  const mask = (value: unknown, secret: boolean, inSchema: boolean): unknown => {
    if (typeof value === "string") return secret ? MASK : maskText(value);
    if (Array.isArray(value)) return value.map((element) => mask(element, secret, inSchema));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => {
        // A tool's parameter may be called "password"; its description is no secret.
        const isSchema = inSchema || (key === "properties" && value.type === "object");
        return [key, mask(child, secret || (!inSchema && CREDENTIAL_KEY.test(key)), isSchema)];
      }),
    );
  };
  return JSON.stringify(mask(payload, false, false), null, 2);
}

function isEarlierCapture(file: string): boolean {
  try {
    const value: unknown = JSON.parse(readFileSync(file, "utf8"));
    return isRecord(value) && ["messages", "input", "contents"].some((key) => Array.isArray(value[key]));
  } catch {
    return false;
  }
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
