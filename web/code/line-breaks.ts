/** The editor shows each CRLF as one line break, while the text behind it keeps the line breaks that it has. */
import type { ChangeSet } from "@codemirror/state";

export function shownText(source: string): string {
  return source.replaceAll("\r\n", "\n");
}

export function shownOffset(source: string, offset: number): number {
  return shownText(source.slice(0, offset)).length;
}

function sourceOffset(source: string, shown: number): number {
  let offset = shown;
  for (let at = source.indexOf("\r\n"); at >= 0 && at < offset; at = source.indexOf("\r\n", at + 2)) offset++;
  return offset;
}

/** Makes the edits of the shown text in its source. */
export function withEdits(source: string, edits: ChangeSet): string {
  const lineBreak = source.includes("\r\n") ? "\r\n" : "\n";
  let [result, position] = ["", 0];
  edits.iterChanges((from, to, _newFrom, _newTo, inserted) => {
    result += source.slice(position, sourceOffset(source, from)) + inserted.sliceString(0, inserted.length, lineBreak);
    position = sourceOffset(source, to);
  });
  return result + source.slice(position);
}
