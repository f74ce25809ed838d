<script setup lang="ts">
import { Check, Settings2 } from "@lucide/vue";
import { DropdownMenuItemIndicator, DropdownMenuLabel, DropdownMenuRadioGroup, DropdownMenuRadioItem } from "reka-ui";
import { LANGUAGES, t } from "../i18n/index.ts";
import IconButton from "../ui/IconButton.vue";
import MenuButton from "../ui/MenuButton.vue";
import { THEMES, usePreferences } from "./preferences.ts";

const preferences = usePreferences();
</script>

<template>
  <MenuButton>
    <template #button><IconButton :icon="Settings2" :label="t('preferences.title')" /></template>
    <DropdownMenuRadioGroup v-model="preferences.theme">
      <DropdownMenuLabel class="caption">{{ t("preferences.theme") }}</DropdownMenuLabel>
      <DropdownMenuRadioItem v-for="value in THEMES" :key="value" :value>
        <span class="grow">{{ t(`preferences.${value}`) }}</span>
        <DropdownMenuItemIndicator as-child><Check /></DropdownMenuItemIndicator>
      </DropdownMenuRadioItem>
    </DropdownMenuRadioGroup>
    <DropdownMenuRadioGroup v-model="preferences.language">
      <DropdownMenuLabel class="caption">{{ t("preferences.language") }}</DropdownMenuLabel>
      <DropdownMenuRadioItem v-for="(name, value) in LANGUAGES" :key="value" :value>
        <span class="grow" :lang="value">{{ name }}</span>
        <DropdownMenuItemIndicator as-child><Check /></DropdownMenuItemIndicator>
      </DropdownMenuRadioItem>
    </DropdownMenuRadioGroup>
  </MenuButton>
</template>
