import * as fc from "fast-check";

/** The same cases on every run. */
export const SEEDED = { seed: 1, numRuns: 200 };

const BRACES = ["{{", "}}", "{", "}", "{%", "%}", "::", "|", '"', " ", "\n", "😀"];
const NAMES = ["a", "char", "cwd", "setvar", "upper", "ifvar", "runtime.cwd", "{{char}}", "{{iftools::read::"];
const TAGS = ["{% if char %}", "{% else %}", "{% endif %}", "{% raw %}", "{% endraw %}"];

/** Fragments of both template syntaxes, in any order. */
export const templateSoup = fc.string({ unit: fc.constantFrom(...BRACES, ...NAMES, ...TAGS), size: "+1" });
