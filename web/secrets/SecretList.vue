<script setup lang="ts">
import { t } from "../i18n/index.ts";
import { usePreview } from "../preview/store.ts";

const preview = usePreview();

function sourceName(source: string): string {
  return source === "env" || source === "detect" || source === "patterns" ? t(`secrets.${source}`) : source;
}
</script>

<template>
  <section v-if="preview.request?.secrets" :aria-label="t('secrets.found')">
    <h3>{{ t("secrets.found") }}</h3>
    <p class="small muted">{{ t(preview.request.sample ? "secrets.withoutPi" : "secrets.foundHint") }}</p>
    <table v-if="preview.request.secrets.length" class="card">
      <thead>
        <tr class="small muted">
          <th>{{ t("secrets.name") }}</th>
          <th>{{ t("secrets.source") }}</th>
          <th>{{ t("secrets.hits") }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ name, source, hits } in preview.request.secrets" :key="`${name} ${source}`">
          <td>
            <code>{{ name }}</code>
          </td>
          <td>{{ sourceName(source) }}</td>
          <td :class="{ muted: !hits }">{{ hits }}</td>
        </tr>
      </tbody>
    </table>
    <p v-else>{{ t("secrets.none") }}</p>
  </section>
</template>

<style scoped>
section {
  display: grid;
  gap: 6px;
}

table {
  border-spacing: 0;
}

th,
td {
  padding: 5px 10px;
  overflow-wrap: anywhere;
  text-align: start;
}

td {
  border-top: 1px solid var(--line);
}

tr > :last-child {
  text-align: end;
  white-space: nowrap;
}
</style>
