/** A run of a line, and whether it is a code span. */
export interface Run {
  text: string;
  isCode: boolean;
}

export interface ReportLine {
  kind: "title" | "heading" | "note" | "subject" | "text";
  runs: Run[];
}

const PREFIXES = [
  ["# ", "title"],
  ["## ", "heading"],
  ["- ", "note"],
  ["  - ", "subject"],
] as const;

const RUN = /(`+)(?!`) ?(?<code>.+?) ?(?<!`)\1(?!`)|[^`]+|`+/g;

function runsOf(line: string): Run[] {
  return Array.from(line.matchAll(RUN), ({ 0: text, groups }) => ({
    text: groups?.code ?? text,
    isCode: groups?.code !== undefined,
  }));
}

/** Reads the little Markdown that reports are written in. Anything else, HTML and links included, stays text. */
export function reportLines(markdown: string): ReportLine[] {
  const lines = markdown.split(/\r?\n/).filter((line) => line.trim());
  return lines.map((line) => {
    const [prefix = "", kind = "text"] = PREFIXES.find(([start]) => line.startsWith(start)) ?? [];
    return { kind, runs: runsOf(line.slice(prefix.length)) };
  });
}
