import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { errorText, ForgeError } from "../../shared/errors.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { STATE_REMEDY } from "../lifecycle/state-folder.ts";
import { writeAtomically } from "./files.ts";

const schema = z.looseObject({
  /** The user's answer on running the project's modules. */
  projectCode: z.boolean().optional(),
  /** A browser keeps drafts by origin, so the editor returns to its last port when it can. */
  editorPort: z.int().optional(),
  /** The digest of each stack's version that was last in force, by selector. */
  inForce: z.record(z.string(), z.string()).optional(),
  /** The layers that each config file named when it was last good. */
  always: z.record(z.string(), z.array(z.string())).optional(),
});

/** What the daemon remembers about a project, in its private folder. */
export class Remembered {
  private readonly file: string;
  values: z.infer<typeof schema> = {};

  constructor(paths: Paths) {
    this.file = join(paths.state, "remembered.json");
    try {
      this.values = schema.parse(JSON.parse(readFileSync(this.file, "utf8")));
    } catch {
      // With nothing readable, nothing was agreed to.
    }
  }

  set(changes: z.infer<typeof schema>): void {
    const values = { ...this.values, ...changes };
    try {
      writeAtomically(this.file, JSON.stringify(values), 0o600);
    } catch (error) {
      throw new ForgeError("INTERNAL_SERVER_ERROR", `${errorText(error)}. ${STATE_REMEDY}`);
    }
    this.values = values;
  }
}
