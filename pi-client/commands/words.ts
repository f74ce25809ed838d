/** Splits a command's text as a shell would, with quotes and `\ `. Other backslashes stay, for Windows paths. */
export function splitWords(text: string): string[] {
  const words = text.match(/(?:"[^"]*"|(?<=^|[\s=])'[^']*'|\\ |\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|(?<=^|=)'([^']*)'|\\( )/g, "$1$2$3"));
}
