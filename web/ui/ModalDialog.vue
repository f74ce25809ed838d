<script setup lang="ts">
import { DialogContent, DialogDescription, DialogOverlay, DialogPortal, DialogRoot, DialogTitle } from "reka-ui";
import { ref } from "vue";
import { errorText } from "../../shared/errors.ts";
import { t } from "../i18n/index.ts";
import { yieldFocus } from "./focus.ts";
import NoteBanner from "./NoteBanner.vue";

const { submit } = defineProps<{
  title: string;
  description: string;
  /** Runs when the form is sent. The dialog then closes, unless this gives `false` or fails. */
  submit?: () => Promise<unknown>;
  /** The user cannot dismiss it. */
  required?: boolean;
  wide?: boolean;
  /** Stands above the buttons, where no scrolling hides it. */
  error?: string;
}>();
const emit = defineEmits<{ close: [] }>();

const failure = ref<string>();
const isBusy = ref(false);

async function send(): Promise<void> {
  if (isBusy.value) return;
  isBusy.value = true;
  try {
    if ((await submit?.()) !== false) emit("close");
  } catch (refusal) {
    failure.value = errorText(refusal);
  } finally {
    isBusy.value = false;
  }
}
</script>

<template>
  <DialogRoot open @update:open="emit('close')">
    <DialogPortal>
      <DialogOverlay class="overlay">
        <DialogContent class="dialog" :class="{ wide }" @close-auto-focus="yieldFocus">
          <form class="column" @submit.prevent="send" @input="failure = undefined">
            <header>
              <DialogTitle class="title">{{ title }}</DialogTitle>
              <DialogDescription class="muted">{{ description }}</DialogDescription>
            </header>
            <div v-if="$slots.default" class="form body">
              <slot />
            </div>
            <NoteBanner v-if="error ?? failure" class="failure" level="error" :text="error ?? failure ?? ''" />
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
  padding: 18px 20px 14px;
}

.title {
  margin-bottom: 4px;
  font-size: 15px;
}

.body {
  padding: 0 20px 18px;
  overflow: auto;
}

.failure {
  max-height: 24vh;
  padding-inline: 20px;
  overflow: auto;
}

footer {
  justify-content: end;
  gap: 8px;
  padding: 12px 20px;
  border-top: 1px solid var(--line);
}
</style>
