import { PI_SECTIONS, type Section, SECTION_SEPARATOR } from "../../shared/facts.ts";

/** Takes apart a prompt that Pi rendered. Its first section is bare, and each other is wrapped in its name. */
export function splitRendered(prompt: string, customPrompt: string | undefined, addedNames: string[]): Section[] {
  const unseen = new Set([...PI_SECTIONS, ...addedNames]);
  const sections: Section[] = [];
  for (let name: string | undefined = "preamble", start = 0; name;) {
    unseen.delete(name);
    const closing: string = sections.length ? `\n</${name}>` : "";
    const boundary: RegExp = new RegExp(`${closing}\n\n<(${[...unseen].join("|")})>\n`, "g");
    boundary.lastIndex = sections.length ? start : (customPrompt?.length ?? 0);
    const next: RegExpExecArray | null = boundary.exec(prompt);
    const end = next ? next.index + closing.length : prompt.length;
    sections.push({ name, text: prompt.slice(start, end) });
    [name, start] = [next?.[1], end + SECTION_SEPARATOR.length];
  }
  return sections;
}

interface Found {
  name: string;
  start: number;
  text: string;
}

/** Where each of Pi's sections stands in a prompt: word for word, or else by its tags, if its author edited it. */
function findSections(prompt: string, versions: Section[]): Found[] {
  const found: Found[] = [];
  const add = (name: string, start: number, text: string): void => {
    const overlaps = (other: Found): boolean =>
      start < other.start + other.text.length && other.start < start + text.length;
    if (start >= 0 && !found.some((other) => other.name === name || overlaps(other))) found.push({ name, start, text });
  };
  // The longest first, since a context file may quote a shorter one.
  for (const { name, text } of versions.toSorted((a, b) => b.text.length - a.text.length))
    add(name, prompt.indexOf(text), text);
  for (const { name } of found.length ? versions : []) {
    const tagged = new RegExp(`^<${name}>\n[^]*?\n</${name}>`, "m").exec(prompt);
    if (tagged) add(name, tagged.index, tagged[0]);
  }
  return found.sort((a, b) => a.start - b.start);
}

/** A section that was copied before the policies applied, as it is under them. Its author's own edits stay. */
function underPolicies({ name, text }: Found, was?: string, is?: string): string | undefined {
  if (was === is) return text;
  if (text === was || text === is || name === "skills" || !is) return is;
  const [before, now] = [new Set(was?.split("\n")), new Set(is.split("\n"))];
  return text
    .split("\n")
    .filter((line) => now.has(line) || !before.has(line))
    .join("\n");
}

/**
 * Takes apart a prompt that another extension forced: the sections that it took from Pi, and its own text. It may have
 * taken them from `unfiltered`, Pi's prompt before the stack's policies. Without policies, the parts add up to the prompt.
 */
export function splitForced(prompt: string, current: Section[], unfiltered = current): Section[] {
  const sections: Section[] = [];
  const found = findSections(prompt, [...current, ...unfiltered]);
  const textIn = (versions: Section[], name: string): string | undefined =>
    versions.find((section) => section.name === name)?.text;
  let position = 0;
  let gap = "";
  const add = (name: string, text: string | undefined): void => {
    if (!text) return;
    sections.push(
      sections.length ? { name, text, ...(gap !== SECTION_SEPARATOR && { gap }) } : { name, text: gap + text },
    );
  };
  const addOwnText = (end: number): void => {
    const raw = prompt.slice(position, end);
    const start = position ? raw.length - raw.trimStart().length : 0;
    const stop = end < prompt.length ? raw.trimEnd().length : raw.length;
    const replacesPreamble = position === 0 && !found.some(({ name }) => name === "preamble");
    gap = raw.slice(0, start);
    add(replacesPreamble ? "preamble" : `forced-${sections.length + 1}`, raw.slice(start, stop));
    gap = raw.slice(stop);
  };
  for (const section of found) {
    addOwnText(section.start);
    add(section.name, underPolicies(section, textIn(unfiltered, section.name), textIn(current, section.name)));
    position = section.start + section.text.length;
  }
  const last = sections.at(-1);
  if (last && !prompt.slice(position).trim())
    sections.splice(-1, 1, { ...last, text: last.text + prompt.slice(position) });
  else addOwnText(prompt.length);
  return sections;
}
