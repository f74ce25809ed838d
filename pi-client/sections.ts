import { PI_SECTIONS, type Section, SECTION_SEPARATOR } from "../shared/facts.ts";

export function joinSections(sections: Section[]): string {
  return sections.map(({ text }) => text).join(SECTION_SEPARATOR);
}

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

/** Takes apart a prompt that another extension forced: the sections of Pi's that it kept, and its own text. */
export function splitForced(prompt: string, piSections: Section[]): Section[] {
  const sections: Section[] = [];
  let position = 0;
  const addOwnText = (end: number): void => {
    const text = prompt.slice(position, end).trim();
    const replacesPreamble = position === 0 && !prompt.includes(piSections[0]?.text ?? "");
    if (text) sections.push({ name: replacesPreamble ? "preamble" : `forced-${sections.length + 1}`, text });
  };
  for (const section of piSections) {
    const start = prompt.indexOf(section.text, position);
    if (start < 0) continue;
    addOwnText(start);
    sections.push(section);
    position = start + section.text.length;
  }
  addOwnText(prompt.length);
  return sections;
}
