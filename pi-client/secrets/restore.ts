import type { Masker } from "../../daemon/client/index.ts";
import { matchesPattern } from "../../shared/policy.ts";
import { PLACEHOLDER } from "../../shared/secrets.ts";
import { escapeRegExp } from "../../shared/text.ts";
import { asShellText } from "./shell.ts";
import { mapJson, textsOf } from "./texts.ts";

const FILE_TOOLS = ["read", "write", "edit", "grep", "find", "ls"];

type Input = Record<string, unknown>;

/** Either end of an id is enough to tell that a placeholder was meant. */
function endsOf(id: string): string[] {
  return [id.slice(0, 8).toLowerCase(), id.slice(-8).toLowerCase()];
}

/** What is left of placeholders that were cut, altered or made up. */
function remnantsIn(text: string, masker: Masker): string[] {
  const rest = text.replace(PLACEHOLDER, (placeholder) =>
    masker.valueFor(placeholder) === undefined ? placeholder : " ",
  );
  const { known } = masker;
  const names = [...new Set(known.map(({ name }) => name))].join("|") || "(?!)";
  const shapes = new RegExp(String.raw`${PLACEHOLDER.source}|\[secret:(?:${names})\b|secret:(?:${names}):`, "gi");
  const idParts = new Set(known.flatMap(({ id }) => endsOf(id)));
  const ids = rest.match(/\b[\da-f]{8,13}\b/gi)?.filter((id) => endsOf(id).some((part) => idParts.has(part)));
  return [...(rest.match(shapes) ?? []), ...(ids ?? [])];
}

/**
 * A call's arguments with the values put back, or why it may not run. `target` is the text of the file that the call
 * changes: what only looks like a placeholder there is the file's own text.
 */
export function restoreCall(
  masker: Masker,
  tool: string,
  input: Input,
  target = "",
): { input: Input } | { refusal: string } {
  // A script's own calls come here one by one.
  if (tool === "codemode") return { input };
  const remnant = textsOf(input, mapJson)
    .flatMap((text) => remnantsIn(text, masker))
    .find((found) => !target.includes(found));
  if (remnant) {
    return {
      refusal: `The call was not run: ${remnant} belongs to a placeholder that is damaged, or whose value is not known. Copy a placeholder whole and exactly. If you did, read its file again.`,
    };
  }
  const isNamed = masker.settings.restoreIn?.some((pattern) => matchesPattern(pattern, tool));
  let refusal: string | undefined;
  const restore = (text: string, field: string): string =>
    text.replace(PLACEHOLDER, (placeholder, _id, position: number) => {
      const value = masker.valueFor(placeholder);
      if (value === undefined || (target.includes(placeholder) && !target.includes(value))) return placeholder;
      if (tool === "grep" && field === "pattern" && !input.literal) return escapeRegExp(value);
      if (tool === "bash" || tool === "powershell") {
        const word =
          tool === "bash" ? asShellText(text, position, value) : isNamed && /^\w[\w-]*$/.test(value) && value;
        if (!word)
          refusal ??= `The command was not run: the shell might not take the value of ${placeholder} as text there. Use a file tool, or let the command read the variable.`;
        return word || placeholder;
      }
      if (!FILE_TOOLS.includes(tool) && !isNamed)
        refusal ??= `The call was not run: ${tool} is not given the value of ${placeholder}. Leave it out, or ask the user to add the tool to secrets.restoreIn.`;
      return value;
    });
  const restored = Object.entries(input).map(([field, value]) => [
    field,
    mapJson(value, (text) => restore(text, field)),
  ]);
  return refusal ? { refusal } : { input: Object.fromEntries(restored) as Input };
}
