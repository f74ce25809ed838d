import { existsSync } from "node:fs";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { isInside } from "../lifecycle/paths.ts";
import { decodeText, readBytes, realLocation, stampOf } from "./files.ts";

/** A cloned repository could name, or link to, any file of the user's. */
export function requireWithin(roots: string[], file: string): void {
  const real = realLocation(file);
  if (roots.some((root) => isInside(realLocation(root), real))) return;
  throw new ForgeError("FORBIDDEN", `${real} lies outside ${roots[0]}, once links are followed. Move it in there.`);
}

interface Reading {
  file: string;
  stamp: string;
  text?: string;
  failure?: string;
}

/** The files that stacks name. Each is read again only when it has changed. */
export class TextFiles {
  private readings = new Map<string, Reading>();
  private earlier = new Map<string, Reading>();

  /** Those that were asked for since `restart`, found or not. */
  get files(): string[] {
    return [...this.readings.values()].map(({ file }) => file);
  }

  haveChanged(): boolean {
    return [...this.readings.values()].some(({ file, stamp }) => stampOf(file) !== stamp);
  }

  invalidate(file?: string): void {
    for (const reading of this.readings.values()) if (!file || reading.file === file) reading.stamp = "";
  }

  restart(): void {
    [this.earlier, this.readings] = [this.readings, new Map<string, Reading>()];
  }

  /** `roots` are the folders that the file may lie in. */
  read(file: string, roots: string[]): string {
    const [key, stamp] = [[file, ...roots].join("\0"), stampOf(file)];
    const known = this.readings.get(key) ?? this.earlier.get(key);
    const reading = known?.stamp === stamp ? known : { file, stamp, ...readWithin(roots, file) };
    this.readings.set(key, reading);
    if (reading.text === undefined) throw new ForgeError("UNPROCESSABLE_CONTENT", reading.failure ?? "");
    return reading.text;
  }
}

function readWithin(roots: string[], file: string): Pick<Reading, "text" | "failure"> {
  try {
    requireWithin(roots, file);
    if (!existsSync(file)) return { failure: `There is no file ${file}. Create it, or mend the name.` };
    return { text: decodeText(readBytes(file)) };
  } catch (error) {
    return { failure: errorText(error) };
  }
}
