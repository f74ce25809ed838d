import { ForgeError } from "../../../shared/errors.ts";
import { ownValue } from "../../../shared/json.ts";
import { formatJson, rewriteJsonc } from "../../../shared/jsonc-edit.ts";
import type { Stack, StackFile } from "../../../shared/stack-schema.ts";
import type { StackVersion } from "../../store/stack-version.ts";
import { type Card, readCard } from "./card.ts";
import { convertCharacter } from "./character.ts";
import { convert } from "./convert.ts";
import { stemOf, UniqueIds } from "./ids.ts";
import { bookNameFor, budgetOf, readBook, type Surroundings, withBook } from "./lorebook.ts";
import { chooseOrder, readPreset, stockPreset } from "./preset.ts";
import { recognize, type Recognized, type Upload } from "../recognize.ts";
import { convertScripts, inRunningOrder } from "./regex.ts";
import { Report } from "./report.ts";

export interface DraftOptions {
  characterId?: number;
  set?: Record<string, string>;
  card?: Upload;
  keepTools?: boolean;
}

/** A stack's text as an import would write it. */
export interface Draft {
  text: string;
  report?: Report;
  /** The lorebook that comes with it. */
  book?: { name: string; text: string; entries: number };
  /** Each of a preset's orders, with the number of prompts that it lists. */
  orders?: { characterId: number; prompts: number }[];
  characterId?: number;
}

export interface Identity {
  id: string;
  /** That of the stack which is replaced. A new stack never activates itself. */
  autoActivate: boolean | undefined;
}

/** A stack names its report, so that a fork or a renamed stack still finds it. */
export function reportName(id: string): string {
  return `${id}.md`;
}

function cardFrom(upload: Upload): Card {
  const { kind, fileName, document } = recognize(upload);
  if (kind === "card") return readCard(document);
  throw new ForgeError(
    "BAD_REQUEST",
    `${fileName} is a ${kind} file and no character card. Give a card's JSON, PNG or CHARX.`,
  );
}

/** The preset that a card extends. */
export interface Parent {
  selector: string;
  stack: Stack;
}

/** From a preset, a preset with a card, a card alone, or a card on top of `parent`. */
export function draftFromTavern(
  file: Recognized,
  { id, autoActivate }: Identity,
  options: DraftOptions,
  parent?: Parent,
): Draft {
  const { kind, fileName, document } = file;
  const report = new Report(fileName);
  const card = kind === "card" ? readCard(document) : options.card && cardFrom(options.card);
  const preset = kind === "card" ? stockPreset() : readPreset(document);
  const characterId = chooseOrder(preset, options.characterId);
  const book = card?.character_book?.entries.length ? card.character_book : undefined;
  const lore = {
    characterBook: book && id,
    characterTags: card?.tags.length ? card.tags : undefined,
    budget: budgetOf(preset),
  };
  const stack = {
    schemaVersion: 1,
    type: "pi-forge.prompt-stack",
    id,
    name: (kind === "card" && card?.name) || stemOf(fileName),
    autoActivate,
    extends: parent?.selector,
    import: { source: "sillytavern", file: fileName, characterId, report: reportName(id) },
    lore: Object.values(lore).some(Boolean) ? lore : undefined,
    ...(card && parent
      ? convertCharacter(card, parent.stack, options, report)
      : convert({ ...options, preset, card, characterId }, report)),
  } as StackFile;
  const orders = preset.orders.map((order) => ({ characterId: order.characterId, prompts: order.entries.length }));
  const text = formatJson(book ? withBook(stack, id, book, report, parent?.stack) : stack);
  return {
    text,
    report,
    orders,
    characterId,
    book: book && { name: id, text: book.text, entries: book.entries.length },
  };
}

/** From a stack file, whose comments and layout stay. */
export function draftFromStack({ document }: Recognized, { id, autoActivate }: Identity, { set }: DraftOptions): Draft {
  const stack = document.value as StackFile;
  const values = stack.schemaVersion === 2 ? "parameters" : "variables";
  const isInert = stack.autoActivate === undefined && id !== "default";
  const changes = {
    id,
    autoActivate: isInert && !autoActivate ? undefined : autoActivate,
    ...(Object.keys(set ?? {}).length > 0 && { [values]: { ...stack[values], ...set } }),
  };
  return { text: rewriteJsonc(document.text, { ...stack, ...changes }) };
}

/** Adds regex scripts to the end of a stack's rules. */
export function draftWithScripts({ fileName, document }: Recognized, target: StackVersion): Draft {
  const report = new Report(fileName);
  const { id, regex } = target.require();
  const stack = target.document?.value as StackFile;
  const known = new Set(regex?.rules.map((rule) => JSON.stringify(ownValue(rule.source, "sillytavern"))));
  const converted = convertScripts(document.value, new UniqueIds(regex?.rules.map((rule) => rule.id)), report);
  const added = converted.filter((rule) => {
    const isKnown = known.has(JSON.stringify(rule.source?.sillytavern));
    if (isKnown)
      report.add("changed", "The stack already has these regex scripts, so they are not added again.", rule.name);
    return !isKnown;
  });
  const changes = {
    regex: { ...stack.regex, rules: [...(stack.regex?.rules ?? []), ...inRunningOrder(added)] },
    import: { ...stack.import, report: reportName(id) },
  };
  return { text: rewriteJsonc(target.document?.text ?? "", { ...stack, ...changes }), report };
}

/** Gives a stack a lorebook. `whole` is needed for one that extends another. */
export function draftWithBook({ fileName, document }: Recognized, target: StackVersion, whole?: Surroundings): Draft {
  const report = new Report(fileName);
  const [name, book] = [bookNameFor(fileName), readBook(document)];
  const stack = withBook(target.document?.value as StackFile, name, book, report, whole);
  const text = rewriteJsonc(target.document?.text ?? "", {
    ...stack,
    import: { ...stack.import, report: reportName(target.require().id) },
  });
  return { text, report, book: { name, text: book.text, entries: book.entries.length } };
}
