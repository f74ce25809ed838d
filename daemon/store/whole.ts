import { basename, dirname, resolve } from "node:path";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { errorText } from "../../shared/errors.ts";
import { type JsonPath, ownValue } from "../../shared/json.ts";
import { LIMITS, megabytes } from "../../shared/limits.ts";
import { namedBooks } from "./lorebooks.ts";
import type { StackVersion } from "./stack-version.ts";

export interface Part {
  selector: string;
  version: StackVersion;
}

/** Every file that a stack is made from, as of one moment. */
export interface Whole {
  /** In the order of the merge, so the stack's own file is the last. */
  parts: Part[];
  /** The files that the parts name, by absolute path. */
  texts: Record<string, string>;
}

/** Where a stack's other files come from. Each throws, in words for the user, what stands in the way. */
export interface Sources<Found extends Part> {
  parent(selector: string, child: Found): Found;
  text(file: string, namedBy: Found): string;
}

/** A name means the same on every system, whichever slash it is written with. */
export function pathOfFile(version: StackVersion, name: string): string {
  return resolve(dirname(version.place), name.trim().replaceAll("\\", "/"));
}

/** The files that a stack file names, and where it does. */
export function namedFiles(version: StackVersion): { file: string; path: JsonPath }[] {
  const items = version.field("items");
  const ofBlocks = (Array.isArray(items) ? items : []).flatMap((item, index) => {
    const name = ownValue(item, "file");
    const isRead = typeof name === "string" && ownValue(item, "content") === undefined && !ownValue(item, "slot");
    return isRead ? [{ file: pathOfFile(version, name), path: ["items", index, "file"] }] : [];
  });
  return [...ofBlocks, ...namedBooks(version)];
}

/** Reads a stack's parents, each once and before its children, and all their files. */
export function gather<Found extends Part>(
  own: Found,
  sources: Sources<Found>,
): { whole: Whole; errors: Diagnostic[] } {
  const whole: Whole = { parts: [], texts: {} };
  const errors: Diagnostic[] = [];
  let chars = 0;

  function visit(part: Found, children: Part[]): void {
    const { version } = part;
    const chain = [...children, part];
    const attempt = (code: string, path: JsonPath, step: () => void, context = ""): void => {
      try {
        step();
      } catch (error) {
        errors.push(...version.locate([{ level: "error", code, path, message: context + errorText(error) }]));
      }
    };
    if (part !== own) errors.push(...version.diagnostics.filter(({ level }) => level === "error"));
    for (const [index, selector] of version.parents.entries()) {
      const names = [...chain.map((it) => it.version.shape?.id ?? it.version.stem), selector].join(" > ");
      const follow = (): void => {
        const parent = sources.parent(selector, part);
        const isIn = (parts: Part[]): boolean => parts.some((it) => it.version.file === parent.version.file);
        if (isIn(chain)) throw new Error("These stacks extend each other in a circle. Remove one link.");
        if (chain.length > LIMITS.extendsDepth)
          throw new Error(`The chain is longer than the limit of ${LIMITS.extendsDepth} parents.`);
        if (!isIn(whole.parts)) visit(parent, chain);
      };
      attempt(
        "bad-parent",
        Array.isArray(version.field("extends")) ? ["extends", index] : [version.parentField],
        follow,
        `${names}: `,
      );
    }
    for (const { file, path } of namedFiles(version)) {
      const read = (): void => {
        chars += (whole.texts[file] = sources.text(file, part)).length;
        if (chars > LIMITS.fileBytes)
          throw new Error(`The stack's files are larger than the limit of ${megabytes(LIMITS.fileBytes)} in all.`);
      };
      attempt("bad-file", path, read, `${basename(file)}: `);
    }
    whole.parts.push({ selector: part.selector, version });
  }

  visit(own, []);
  return { whole, errors };
}
