<script setup lang="ts">
import { defaultKeymap } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { onBeforeUnmount, onMounted, useTemplateRef, watch } from "vue";
import type { Diagnostic, Span } from "../../shared/diagnostics.ts";
import { styleNonce } from "../csp.ts";
import "./editor.css";
import { smallestChange } from "../../shared/smallest-change.ts";

const { label, extensions, problems, cursor } = defineProps<{
  label: string;
  /** Read once. Give the component a new key to change them. */
  extensions: Extension;
  /** Undefined while the text is ahead of its last check: the marks then move along with the edits. */
  problems?: (Diagnostic & { span: Span })[];
  /** Moves the cursor here, and the focus into the editor. */
  cursor?: Span;
}>();
const emit = defineEmits<{ cursorMoved: [] }>();
const text = defineModel<string>({ required: true });

const host = useTemplateRef("host");
let view: EditorView;

function within({ start, end }: Span): { from: number; to: number } {
  const { length } = view.state.doc;
  return { from: Math.min(start, length), to: Math.min(end, length) };
}

function showText(): void {
  const shown = view.state.doc.toString();
  if (shown === text.value) return;
  const changes = smallestChange(shown, text.value);
  const follow = view.hasFocus && { selection: { anchor: changes.from + changes.insert.length }, scrollIntoView: true };
  view.dispatch({ changes, ...follow, annotations: Transaction.remote.of(true) });
}

function showProblems(): void {
  const marks = problems?.map(({ span, level, message }) => ({
    ...within(span),
    severity: level === "advice" ? ("info" as const) : level,
    message,
  }));
  if (marks) view.dispatch(setDiagnostics(view.state, marks));
}

function showCursor(): void {
  if (!cursor) return;
  const { from, to } = within(cursor);
  view.dispatch({ selection: { anchor: from, head: to }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  view.focus();
  emit("cursorMoved");
}

onMounted(() => {
  view = new EditorView({
    parent: host.value ?? undefined,
    doc: text.value,
    extensions: [
      extensions,
      // No history of its own: undo belongs to the whole draft.
      keymap.of(defaultKeymap),
      // Carriage returns stay in the text, so nothing is rewritten and the daemon's offsets fit.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
      EditorView.lineWrapping,
      EditorView.cspNonce.of(styleNonce),
      EditorView.contentAttributes.of(() => ({ "aria-label": label, tabindex: "0" })),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((change) => change.annotation(Transaction.remote)))
          text.value = state.doc.toString();
      }),
    ],
  });
  watch(text, showText);
  watch(() => problems, showProblems, { immediate: true, flush: "post" });
  watch(() => cursor, showCursor, { immediate: true, flush: "post" });
});

onBeforeUnmount(() => view.destroy());
</script>

<template>
  <div ref="host" class="code-editor" />
</template>
