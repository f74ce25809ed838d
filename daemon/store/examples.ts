import { join } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import { listOf, quote } from "../../shared/text.ts";
import { stackFileNames } from "../lifecycle/paths.ts";
import { StackVersion } from "./stack-version.ts";

/** The example stacks that ship in the package, the mirror first. */
export function readExamples(packageRoot: string): StackVersion[] {
  const dir = join(packageRoot, "examples");
  const examples = stackFileNames(dir).map((name) => StackVersion.read(join(dir, name)));
  return examples.toSorted((a, b) => Number(b.stack?.id === "default") - Number(a.stack?.id === "default"));
}

export function readExample(packageRoot: string, id: string): StackVersion {
  const examples = readExamples(packageRoot);
  const example = examples.find((candidate) => candidate.stack?.id === id);
  if (example) return example;
  const ids = examples.map((candidate) => candidate.require().id);
  throw new ForgeError("NOT_FOUND", `There is no example ${quote(id)}. Use ${listOf(ids)}.`);
}
