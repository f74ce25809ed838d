<script setup lang="ts">
import { DialogContent, DialogDescription, DialogOverlay, DialogPortal, DialogRoot, DialogTitle } from "reka-ui";
import { ref } from "vue";
import { errorText } from "../../shared/errors.ts";
import { t } from "../i18n/index.ts";
import NoteBanner from "./NoteBanner.vue";

const { submit } = defineProps<{
  title: string;
  description: string;
  /** Runs when the form is sent. The dialog then closes, or shows why it failed. */
  submit?: () => Promise<unknown>;
  /** The user cannot dismiss it. */
  required?: boolean;
  wide?: boolean;
}>();
const emit = defineEmits<{ close: [] }>();

const failure = ref<string>();
const isBusy = ref(false);

async function send(): Promise<void> {
  if (isBusy.value) return;
  isBusy.value = true;
  try {
    await submit?.();
    emit("close");
  } catch (error) {
    failure.value = errorText(error);
  } finally {
    isBusy.value = false;
  }
}
</script>

<template>
  <DialogRoot open @update:open="emit('close')">
    <DialogPortal>
      <DialogOverlay class="overlay">
        <DialogContent class="dialog" :class="{ wide }">
          <form class="column" @submit.prevent="send">
            <header>
              <DialogTitle class="title">{{ title }}</DialogTitle>
              <DialogDescription class="muted">{{ description }}</DialogDescription>
            </header>
            <div class="form body">
              <slot />
              <NoteBanner v-if="failure" level="error" :text="failure" />
            </div>
            <footer v-if="$slots.actions" class="row">
              <button v-if="!required" type="button" class="button" @click="emit('close')">
                {{ t("common.cancel") }}
              </button>
              <slot name="actions" />
            </footer>
          </form>
        </DialogContent>
      </DialogOverlay>
    </DialogPortal>
  </DialogRoot>
</template>

<style scoped>
.overlay {
  position: fixed;
  inset: 0;
  z-index: 20;
  display: grid;
  place-items: start center;
  padding-top: 9vh;
  background: #0b0d1299;
}

.dialog {
  width: min(480px, 94vw);
  border: 1px solid var(--line);
  border-radius: 12px;
  outline: none;
  background: var(--surface);
  box-shadow: var(--shadow);
  overflow-wrap: anywhere;
}

.wide {
  width: min(940px, 94vw);
}

form {
  max-height: 82vh;
}

header {
  padding: 18px 20px 0;
}

.title {
  margin-bottom: 4px;
  font-size: 15px;
}

.body {
  padding: 14px 20px 18px;
  overflow: auto;
}

footer {
  justify-content: end;
  gap: 8px;
  padding: 12px 20px;
  border-top: 1px solid var(--line);
}
</style>
