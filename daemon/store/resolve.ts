import { countLevel, type Diagnostic, type Finding } from "../../shared/diagnostics.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { Assembly } from "./assemble.ts";
import { loadFailure, revisionOf, type StackVersion } from "./stack-version.ts";
import { gather, namedFiles, type Part, type Sources, type Whole } from "./whole.ts";

const FILE_CHECKS = ["duplicate-key", "mixed-policy", "schema-version"];
const NOT_ALONE: Finding = {
  level: "error",
  code: "not-alone",
  message: "This stack needs the stacks that it extends, and the files that it names.",
  path: [],
};

/** A stack as all but the store see it: one value, whatever files it was made from. */
export interface ResolvedStack {
  /** The same digest means the same stack, and the same places for its findings. */
  digest: string;
  /** By this users and scripts know its versions. It is that of the stack's own file, or begins with that. */
  revision: string;
  stack: Stack;
  /** What loading found. An error among them keeps the stack from loading, though it can still be checked. */
  diagnostics: Diagnostic[];
  /** Both are present if the stack is made of more than its own file. */
  whole?: Whole;
  assembly?: Assembly;
  /** Those that are on top of it. */
  layers?: { selector: string; resolved: ResolvedStack }[];
  /** Points each finding at the file, line and column that it came from. */
  locate(findings: Finding[]): Diagnostic[];
}

/** Files that are too broken to make a stack leave only the reasons, and as much as could be read. */
export type Resolution = ResolvedStack | { stack?: undefined; diagnostics: Diagnostic[]; whole?: Whole };

/** Whether the file is all there is to its stack. */
export function standsAlone(version: StackVersion): boolean {
  return version.field("extends") === undefined && !namedFiles(version).length;
}

/** A file with nothing around it, such as one that is being imported. */
export function resolveStack(version: StackVersion): Resolution {
  const { shape: stack, revision, diagnostics } = version;
  if (!stack) return { diagnostics };
  if (!standsAlone(version)) return { diagnostics: version.locate([NOT_ALONE]) };
  // A schema 1 file may take its id from its name.
  const digest = revisionOf(`${revision} ${stack.id}`);
  return { digest, revision, stack, diagnostics, locate: (findings) => version.locate(findings) };
}

/** `known` is returned if none of its files has changed. */
export function resolveFrom<Found extends Part>(own: Found, sources: Sources<Found>, known?: Resolution): Resolution {
  const { version } = own;
  if (!version.shape || standsAlone(version)) return resolveStack(version);
  const { whole, errors } = gather(own, sources);
  if (errors.length) return { diagnostics: [...errors, ...version.diagnostics], whole };
  return known?.stack && known.digest === digestOf(whole) ? known : resolveWhole(whole);
}

export function resolveWhole(whole: Whole): Resolution {
  const assembly = new Assembly(whole);
  // The check of the whole repeats those of its parts, but for what only a file by itself can show.
  const ofFiles = whole.parts.flatMap(({ version }) =>
    version.diagnostics.filter(({ code }) => FILE_CHECKS.includes(code)),
  );
  const diagnostics = [...assembly.diagnostics, ...ofFiles];
  if (!assembly.stack) return { diagnostics, whole };
  const digest = digestOf(whole);
  return {
    digest,
    revision: revisionOfWhole(whole),
    stack: assembly.stack,
    diagnostics,
    whole,
    assembly,
    locate: (findings) => assembly.locate(findings),
  };
}

export function revisionOfWhole(whole: Whole): string {
  return whole.parts.at(-1)?.version.revision + digestOf(whole).slice(0, 8);
}

function digestOf({ parts, texts }: Whole): string {
  return revisionOf(
    JSON.stringify([parts.map(({ selector, version }) => [selector, version.file, version.revision]), texts]),
  );
}

export function loads(resolution: Resolution): resolution is ResolvedStack {
  return resolution.stack !== undefined && !countLevel(resolution.diagnostics, "error");
}

export function requireLoaded(resolution: Resolution): ResolvedStack {
  if (loads(resolution)) return resolution;
  throw loadFailure(resolution.diagnostics);
}
