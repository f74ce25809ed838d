import { computed } from "vue";
import { createI18n } from "vue-i18n";
import builtInsZh from "./built-ins.zh-CN.json";
import en from "./en.json";
import zh from "./zh-CN.json";

type Messages = typeof en;
type Group = keyof Messages;
export type MessageKey = { [Name in Group]: `${Name}.${keyof Messages[Name] & string}` }[Group];

export const LANGUAGES = { en: "English", "zh-CN": "简体中文" };
export type Language = keyof typeof LANGUAGES;

const { global: i18n } = createI18n({ legacy: false, messages: { en, "zh-CN": zh satisfies Messages } });

export const language = i18n.locale;

/** vue-i18n's `t`, but a key that does not exist fails the type check. `count` picks the plural form. */
export function t(key: MessageKey, values: Record<string, string | number> = {}): string {
  return i18n.t(key, values);
}

const BUILT_INS: Partial<Record<Language, Map<string, string>>> = { "zh-CN": new Map(Object.entries(builtInsZh)) };

/** The daemon describes its examples, slots and macros in English. Those of users' modules stay as they are. */
export function translated(english = ""): string {
  return BUILT_INS[language.value]?.get(english) ?? english;
}

// Making a format costs far more than using one, and a long list has a number in each row.
const numbers = computed(() => new Intl.NumberFormat(language.value));

export function formatNumber(value: number): string {
  return numbers.value.format(value);
}

export function formatPercent(share: number): string {
  return share.toLocaleString(language.value, { style: "percent" });
}

/** `a, b, or c` */
export function formatList(parts: string[]): string {
  return new Intl.ListFormat(language.value, { type: "disjunction" }).format(parts);
}

export function formatTime(at: number): string {
  return new Date(at).toLocaleTimeString(language.value, { hour12: false });
}

export function formatDateTime(at: number): string {
  return new Date(at).toLocaleString(language.value, { dateStyle: "medium", timeStyle: "medium", hour12: false });
}
