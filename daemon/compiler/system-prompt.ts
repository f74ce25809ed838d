import { type Facts, PI_SECTIONS, type Section, SECTION_SEPARATOR } from "../../shared/facts.ts";
import type { Piece, RenderedItem } from "../../shared/plan.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";
import { dialectOf } from "./dialects/index.ts";
import { isSlot } from "./items.ts";
import { separate } from "./pieces.ts";

function sectionPieces(sections: Section[], itemId?: string): Piece[] {
  return separate(
    sections.map(({ name, text }) => [{ text, section: name, itemId }]),
    SECTION_SEPARATOR,
  );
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
  return sectionPieces(sections, item.id);
}

export function piSystemPrompt(facts: Facts): Piece[] {
  return sectionPieces(facts.sections);
}

export function buildSystemPrompt(stack: Stack, facts: Facts, rendered: Map<string, RenderedItem>): Piece[] {
  const items = stack.items.filter((item) => item.enabled && item.role === "system");
  const dialect = dialectOf(stack);
  const groups = items.map((item) => {
    if (isSlot(item, "pi-section")) return piSectionPieces(item, stack, facts);
    return dialect.systemText(rendered.get(item.id)?.pieces ?? []);
  });
  const own = separate(groups, SECTION_SEPARATOR);
  if (!own.length && dialect.fallsBackOnPi) return piSystemPrompt(facts);
  if (stack.mode === "append") return separate([piSystemPrompt(facts), own], SECTION_SEPARATOR);
  if (stack.mode === "prepend") return separate([own, piSystemPrompt(facts)], SECTION_SEPARATOR);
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
  return separate(
    names.map((name) => content.filter((piece) => piece.section === name)),
    SECTION_SEPARATOR,
  );
}
