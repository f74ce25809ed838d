import { type Facts, PI_SECTIONS, type Section, SECTION_SEPARATOR } from "../../shared/facts.ts";
import type { Piece } from "../../shared/plan.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";
import type { Outputs } from "./dialects/dialect.ts";
import { dialectOf } from "./dialects/index.ts";
import { isSlot } from "./items.ts";
import { separate } from "./pieces.ts";

export function sectionPieces(
  sections: Section[],
  itemOf: (name: string) => string | undefined = () => undefined,
): Piece[] {
  return sections.flatMap(({ name, text, gap = SECTION_SEPARATOR }, index) => [
    ...(index ? [{ text: gap }] : []),
    { text, section: name, itemId: itemOf(name) },
  ]);
}

/** Sections under the items that print them in `system`. */
export function attributed(sections: Section[], system: Piece[]): Piece[] {
  return sectionPieces(sections, (name) => system.find(({ section }) => section === name)?.itemId);
}

/** What other extensions or a newer Pi added, and the stack does not name. */
function extensionSections(stack: Stack, facts: Facts): Section[] {
  const named = stack.items.filter((item) => isSlot(item, "pi-section")).map((item) => item.options?.name);
  return facts.sections.filter(({ name }) => !PI_SECTIONS.includes(name) && !named.includes(name));
}

/** Pi's sections can change in the middle of a turn, so they are read at each request. */
export function piSectionPieces(item: Item, stack: Stack, facts: Facts): Piece[] {
  const name = item.options?.name;
  const sections = name ? facts.sections.filter((section) => section.name === name) : extensionSections(stack, facts);
  return sectionPieces(sections, () => item.id);
}

export function buildSystemPrompt(stack: Stack, facts: Facts, outputs: Outputs): Piece[] {
  const items = stack.items.filter((item) => item.enabled && item.role === "system");
  const dialect = dialectOf(stack);
  const groups = items.map((item) => {
    if (isSlot(item, "pi-section")) return piSectionPieces(item, stack, facts);
    return dialect.systemText(outputs.get(item.id)?.pieces ?? []);
  });
  const own = separate(groups, SECTION_SEPARATOR);
  // A layer adds to the prompt that the stack would make, which may be Pi's.
  const fallsBack = dialect.fallsBackOnPi && items.every((item, index) => item.$layer ?? !groups[index]?.length);
  if (stack.mode === "append" || fallsBack) return separate([sectionPieces(facts.sections), own], SECTION_SEPARATOR);
  if (stack.mode === "prepend") return separate([own, sectionPieces(facts.sections)], SECTION_SEPARATOR);
  const placed = stack.items.some(
    (item) => item.enabled && item.role && isSlot(item, "pi-section") && !item.options?.name,
  );
  const extras = placed || stack.context?.extensionSections === false ? [] : extensionSections(stack, facts);
  return followPiOrder(separate([own, sectionPieces(extras)], SECTION_SEPARATOR), facts);
}

/** Pi sends a section that appeared in mid-session last. A stack that only mirrors Pi does the same. */
function followPiOrder(system: Piece[], { sections }: Facts): Piece[] {
  const names = sections.map(({ name }) => name);
  const asBuilt = [
    ...PI_SECTIONS.filter((name) => names.includes(name)),
    ...names.filter((name) => !PI_SECTIONS.includes(name)),
  ];
  const content = system.filter((piece) => piece.section ?? piece.itemId);
  if (content.length !== names.length || content.some((piece, index) => piece.section !== asBuilt[index]))
    return system;
  return attributed(sections, system);
}
