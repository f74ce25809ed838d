import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { formatDiagnostic } from "../../shared/diagnostics.ts";
import { errorText } from "../../shared/errors.ts";
import { quote } from "../../shared/text.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { decodeText, readBytes } from "./files.ts";
import { JsonDocument } from "./json-document.ts";
import { checkSchema } from "./schema-check.ts";

const port = z
  .int({ error: ({ input }) => `${quote(input)} is not a port. Use a number from 1 to 65535.` })
  .min(1)
  .max(65535)
  .optional();

const configSchema = z.looseObject({ webEditor: z.looseObject({ port }).optional(), webEditorPort: port });

/** The editor port that the project's config.json asks for. A bad file only costs the preference. */
export function readEditorPort(paths: Paths): { port?: number; warning?: string } {
  const file = join(paths.forge.project, "config.json");
  if (!existsSync(file)) return {};
  try {
    const document = new JsonDocument(decodeText(readBytes(file)), file);
    if (document.error) return { warning: formatDiagnostic(document.error) };
    const { data, findings } = checkSchema(configSchema, document.value);
    const [problem] = [...findings.map((finding) => document.locate(finding)), ...document.duplicateKeys];
    return { port: data?.webEditor?.port ?? data?.webEditorPort, warning: problem && formatDiagnostic(problem) };
  } catch (error) {
    return { warning: `config.json: ${errorText(error)}` };
  }
}
