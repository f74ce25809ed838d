import { ForgeError } from "../../../shared/errors.ts";
import { ownValue } from "../../../shared/json.ts";
import { formatJson, rewriteJsonc } from "../../../shared/jsonc-edit.ts";
import type { StackFile } from "../../../shared/stack-schema.ts";
import type { StackVersion } from "../../store/stack-version.ts";
import { type Card, readCard } from "./card.ts";
import { convert } from "./convert.ts";
import { stemOf, UniqueIds } from "./ids.ts";
import { chooseOrder, readPreset, stockPreset } from "./preset.ts";
import { recognize, type Recognized, type Upload } from "../recognize.ts";
import { convertScripts } from "./regex.ts";
import { Report } from "./report.ts";

export interface DraftOptions {
  characterId?: number;
  set?: Record<string, string>;
  card?: Upload;
}

/** A stack's text as an import would write it. */
export interface Draft {
  text: string;
  report?: Report;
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
    `${fileName} is a ${kind} file and no character card. Give a card's JSON or PNG.`,
  );
}

/** From a preset, a preset with a card, or a card alone. */
export function draftFromTavern(file: Recognized, { id, autoActivate }: Identity, options: DraftOptions): Draft {
  const { kind, fileName, document } = file;
  const report = new Report(fileName);
  const card = kind === "card" ? readCard(document) : options.card && cardFrom(options.card);
  const preset = kind === "card" ? stockPreset() : readPreset(document);
  const characterId = chooseOrder(preset, options.characterId);
  const stack: StackFile = {
    schemaVersion: 1,
    type: "pi-forge.prompt-stack",
    id,
    name: (kind === "card" && card?.name) || stemOf(fileName),
    autoActivate,
    import: { source: "sillytavern", file: fileName, characterId, report: reportName(id) },
    ...convert({ preset, card, characterId, set: options.set }, report),
  };
  const orders = preset.orders.map((order) => ({ characterId: order.characterId, prompts: order.entries.length }));
  return { text: formatJson(stack), report, orders, characterId };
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
    regex: { ...stack.regex, rules: [...(stack.regex?.rules ?? []), ...added] },
    import: { ...stack.import, report: reportName(id) },
  };
  return { text: rewriteJsonc(target.document?.text ?? "", { ...stack, ...changes }), report };
}
