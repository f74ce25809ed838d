import { countOf, listOf, printable, shorten } from "../../../shared/text.ts";

const HEADINGS = { manual: "Needs a hand", changed: "Changed", converted: "Converted" };
const SUMMARY_NOTES = 8;
const SUMMARY_SUBJECTS = 3;

type Section = keyof typeof HEADINGS;

function oneLine(text: string): string {
  return printable(shorten(text, 200)).replace(/\s+/g, " ").trim();
}

/** Users' text as a code span, in which Markdown and HTML mean nothing. */
function code(text: string): string {
  const line = oneLine(text) || "(no name)";
  const fence = "`".repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence;
}

/** What an import did. A note is one of our sentences; its subjects are names from the user's file. */
export class Report {
  private readonly notes: Record<Section, Map<string, string[]>> = {
    manual: new Map(),
    changed: new Map(),
    converted: new Map(),
  };

  constructor(
    private readonly fileName: string,
    private readonly title = "SillyTavern import",
  ) {}

  add(section: Section, sentence: string, subject?: string): void {
    const subjects = this.notes[section].get(sentence) ?? [];
    if (subject !== undefined) subjects.push(subject);
    this.notes[section].set(sentence, subjects);
  }

  markdown(): string {
    const sections = Object.entries(HEADINGS).flatMap(([section, heading]) => {
      const notes = [...this.notes[section as Section]].map(([sentence, subjects]) =>
        [`- ${sentence}`, ...subjects.map((subject) => `  - ${code(subject)}`)].join("\n"),
      );
      return notes.length ? [`## ${heading}`, notes.join("\n")] : [];
    });
    return `${[`# ${this.title} of ${code(this.fileName)}`, ...sections].join("\n\n")}\n`;
  }

  /** The notes that ask for attention, as lines for a terminal. */
  summary(): string[] {
    return (["manual", "changed"] as const).flatMap((section) => {
      const notes = [...this.notes[section]];
      const lines = notes.slice(0, SUMMARY_NOTES).map(([sentence, subjects]) => {
        const names = subjects.slice(0, SUMMARY_SUBJECTS).map((subject) => shorten(oneLine(subject), 40));
        const rest = subjects.length - names.length;
        const named = listOf(rest ? [...names, `${rest} more`] : names, "and");
        return `  - ${sentence.replaceAll("`", "")}${named && ` (${named})`}`;
      });
      if (notes.length > lines.length)
        lines.push(`  - ${countOf(notes.length - lines.length, "more note")} in the report.`);
      return lines.length ? [`${HEADINGS[section]}:`, ...lines] : [];
    });
  }
}
