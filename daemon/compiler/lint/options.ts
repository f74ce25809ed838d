import type { Finding, Level } from "../../../shared/diagnostics.ts";
import { ownValue } from "../../../shared/json.ts";
import type { SlotOption } from "../../../shared/module-api.ts";
import type { Item } from "../../../shared/stack-schema.ts";
import { didYouMean } from "../../../shared/suggest.ts";
import { listOf, quote } from "../../../shared/text.ts";

/** What the option wants, if the value is not that. */
function unmet(option: SlotOption, value: unknown): string | undefined {
  switch (option.type) {
    case "boolean":
      return typeof value === "boolean" ? undefined : "true or false";
    case "string":
      return typeof value === "string" ? undefined : "text";
    case "enum":
      return option.values?.includes(value as string) ? undefined : listOf(option.values ?? []);
    case "stringArray":
      return Array.isArray(value) && value.every((entry) => typeof entry === "string") ? undefined : "a list of texts";
    case "number": {
      const { min = -Infinity, max = Infinity, integer } = option;
      if (typeof value === "number" && value >= min && value <= max && (!integer || Number.isInteger(value)))
        return undefined;
      const bounds = [min > -Infinity ? ` from ${min}` : "", max < Infinity ? ` up to ${max}` : ""].join("");
      return `a ${integer ? "whole " : ""}number${bounds}`;
    }
  }
}

export function checkOptions(item: Item, index: number, declared: Record<string, SlotOption>, level: Level): Finding[] {
  return Object.entries(item.options ?? {}).flatMap(([name, value]): Finding[] => {
    const path = ["items", index, "options", name];
    const option = ownValue(declared, name) as SlotOption | undefined;
    if (!option) {
      const hint = didYouMean(name, Object.keys(declared));
      return hint
        ? [{ level: "warning", code: "unknown-key", message: `${quote(name)} has no effect.${hint}`, path }]
        : [];
    }
    const wanted = unmet(option, value);
    if (wanted) {
      const message = `${quote(value)} is not valid here. Use ${wanted}.`;
      // Any format but "plain" has always meant XML, so such files exist.
      return [{ level: name === "format" ? "warning" : level, code: "invalid-option", message, path }];
    }
    if (
      item.slot === "chat-history" &&
      name === "step" &&
      Number(value) > 1 &&
      Number(value) >= Number(item.options?.maxMessages)
    ) {
      const message = "Each such step empties the history. Keep it to about half of maxMessages.";
      return [{ level: "warning", code: "invalid-option", message, path }];
    }
    const { values } = option;
    const strangers = values && Array.isArray(value) ? value.filter((entry: string) => !values.includes(entry)) : [];
    return strangers.map((entry) => {
      const message = `${quote(entry)} matches nothing. Use ${listOf(values ?? [])}.`;
      return { level: "warning", code: "invalid-option", message, path };
    });
  });
}
