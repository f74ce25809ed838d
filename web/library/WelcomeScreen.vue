<script setup lang="ts">
import { t } from "../i18n/index.ts";
import FileButton from "../import/FileButton.vue";
import FolderButton from "../import/FolderButton.vue";
import { startImport } from "../import/start.ts";
import { useNavigation } from "../shell/navigation.ts";
import { useCatalog } from "./catalog.ts";

const catalog = useCatalog();
const navigation = useNavigation();
</script>

<template>
  <div class="column">
    <div class="scroll">
      <section class="welcome">
        <h2>{{ t("welcome.title") }}</h2>
        <p class="muted">{{ t("welcome.intro") }}</p>
        <h3 class="caption">{{ t("welcome.examples") }}</h3>
        <ul>
          <li v-for="{ id, name, description } in catalog.examples" :key="id">
            <button type="button" class="card" @click="navigation.dialog = { name: 'new', example: id }">
              <strong>{{ name }}</strong>
              <span class="muted">{{ description }}</span>
            </button>
          </li>
        </ul>
        <h3 class="caption">{{ t("welcome.import") }}</h3>
        <div class="drop row">
          <p class="grow muted">{{ t("welcome.drop") }}</p>
          <FileButton :label="t('import.choose')" @pick="startImport" />
          <FolderButton />
        </div>
      </section>
    </div>
  </div>
</template>

<style scoped>
.welcome {
  max-width: 980px;
  margin: 0 auto;
  padding: 6vh 24px 24px;
}

h2 {
  margin-bottom: 6px;
  font-size: 22px;
}

h3 {
  margin: 28px 0 8px;
}

ul {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(250px, 1fr));
  gap: 10px;
}

.card {
  display: grid;
  align-content: start;
  gap: 4px;
  width: 100%;
  height: 100%;
  padding: 14px;
}

.card:hover {
  border-color: var(--accent);
}

.drop {
  gap: 16px;
  padding: 14px;
  border: 1px dashed var(--line-strong);
  border-radius: 8px;
}
</style>
