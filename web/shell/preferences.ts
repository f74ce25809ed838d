import { defineStore } from "pinia";
import { watchEffect } from "vue";
import { type Language, language as shownLanguage } from "../i18n/index.ts";
import { useStored } from "../ui/stored.ts";

export const THEMES = ["system", "light", "dark"] as const;

export const usePreferences = defineStore("preferences", () => {
  const theme = useStored<(typeof THEMES)[number]>("theme", "system", localStorage);
  const language = useStored<Language>("language", navigator.language.startsWith("zh") ? "zh-CN" : "en", localStorage);

  watchEffect(() => {
    document.documentElement.dataset.theme = theme.value;
    document.documentElement.lang = shownLanguage.value = language.value;
  });

  return { theme, language };
});
