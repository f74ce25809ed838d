import { countLevel, type Diagnostic, type Finding } from "../../shared/diagnostics.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { loadFailure, revisionOf, type StackVersion } from "./stack-version.ts";

/** A stack as all but the store see it: one value, whatever files it was made from. */
export interface ResolvedStack {
  /** The same digest means the same stack, and the same places for its findings. */
  digest: string;
  /** That of the stack's own file, by which users and scripts know its versions. */
  revision: string;
  stack: Stack;
  /** What loading found. An error among them keeps the stack from loading, though it can still be checked. */
  diagnostics: Diagnostic[];
  /** Points each finding at the file, line and column that it came from. */
  locate(findings: Finding[]): Diagnostic[];
}

/** Files that are too broken to make a stack leave only the reasons. */
export type Resolution = ResolvedStack | { stack?: undefined; diagnostics: Diagnostic[] };

export function resolveStack(version: StackVersion): Resolution {
  const { shape: stack, revision, diagnostics } = version;
  if (!stack) return { diagnostics };
  // A schema 1 file may take its id from its name.
  const digest = revisionOf(`${revision} ${stack.id}`);
  return { digest, revision, stack, diagnostics, locate: (findings) => version.locate(findings) };
}

export function loads(resolution: Resolution): resolution is ResolvedStack {
  return resolution.stack !== undefined && !countLevel(resolution.diagnostics, "error");
}

export function requireLoaded(resolution: Resolution): ResolvedStack {
  if (loads(resolution)) return resolution;
  throw loadFailure(resolution.diagnostics);
}
