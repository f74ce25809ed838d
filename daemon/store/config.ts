import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { formatDiagnostic } from "../../shared/diagnostics.ts";
import { errorText } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { quote } from "../../shared/text.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { decodeText, readBytes } from "./files.ts";
import { JsonDocument } from "./json-document.ts";

/** The editor port that the project's config.json asks for. A bad file only costs the preference. */
export function readEditorPort(paths: Paths): { port?: number; warning?: string } {
  const file = join(paths.forge.project, "config.json");
  if (!existsSync(file)) return {};
  try {
    const { value, error } = new JsonDocument(decodeText(readBytes(file)), file);
    if (error) return { warning: formatDiagnostic(error) };
    const port = ownValue(ownValue(value, "webEditor"), "port") ?? ownValue(value, "webEditorPort");
    const parsed = z.int().min(1).max(65535).optional().safeParse(port);
    return parsed.success
      ? { port: parsed.data }
      : { warning: `config.json: ${quote(port)} is not a port. Use a number from 1 to 65535.` };
  } catch (error) {
    return { warning: `config.json: ${errorText(error)}` };
  }
}
