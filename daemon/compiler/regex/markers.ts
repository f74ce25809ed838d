import type { FileChange } from "../../../shared/pi-protocol.ts";
import type { Rule, Stack } from "../../../shared/stack-schema.ts";
import { REFERENCE, Replacer } from "./replacer.ts";
import { finalizeRules, outgoingRules, takesRole, targets } from "./selection.ts";
import { runWithinLimit } from "./time-limit.ts";

/** A shorter part of a replacement is only punctuation. */
const SHORTEST_PART = 3;

/** The rules that can change a file's text on its way to the model: in a tool result, or in the system prompt. */
export function fileRules(stack: Stack): Rule[] {
  const outgoing = [...outgoingRules(stack, "history"), ...outgoingRules(stack, "compiled")];
  const readsResults = (rule: Rule): boolean => targets(rule, "messages") && takesRole(rule, "toolResult");
  return [
    ...outgoing.filter((rule) => readsResults(rule) || targets(rule, "system")),
    ...finalizeRules(stack).filter(readsResults),
  ].filter(({ replace, macros }) => replace.trim() && !macros);
}

function occurrences(text: string, part: string): number {
  return text.split(part).length - 1;
}

/** What a replacement says by itself. The model may write that with another name before it, or in other quotes. */
function fixedPartsOf({ replace }: Rule): string[] {
  const parts = replace.split(REFERENCE).flatMap((text) => text.split(/["'`:=]/));
  return parts.map((part) => part.trim()).filter((part) => part.length >= SHORTEST_PART);
}

function writesOver(file: string, hidden: string, marker: string, { oldText = file, newText }: FileChange): boolean {
  if (!marker.trim() || !newText.includes(marker)) return false;
  // Such an edit would fail, and its failure invites the model to write the whole file anew.
  if (oldText.includes(marker) && !file.includes(oldText)) return true;
  const change = (part: string): number => occurrences(newText, part) - occurrences(oldText, part);
  return change(marker) > 0 && change(hidden) < 0;
}

/** The rule whose replacement these changes would put where the file has the text that it hides. */
export function markerWrittenBy(
  stack: Stack,
  file: string,
  changes: FileChange[],
): { ruleId: string; marker: string } | undefined {
  let found: ReturnType<typeof markerWrittenBy>;
  runWithinLimit(fileRules(stack), file.length, (rule) => {
    const edits = new Replacer({ ...rule, maxChars: undefined }).edits(file);
    const parts = fixedPartsOf(rule);
    for (const { start, end, text } of edits) {
      const hidden = file.slice(start, end);
      // A rule that only adds to a text hides nothing.
      const markers = text.includes(hidden) ? [] : [text, ...parts.filter((part) => !hidden.includes(part))];
      const marker = markers.find((shown) => changes.some((change) => writesOver(file, hidden, shown, change)));
      if (marker) found ??= { ruleId: rule.id, marker };
    }
  });
  return found;
}
