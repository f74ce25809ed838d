<script setup lang="ts">
import { defaultKeymap } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { onBeforeUnmount, onMounted, useTemplateRef, watch } from "vue";
import type { Diagnostic, Span } from "../../shared/diagnostics.ts";
import { smallestChange } from "../../shared/smallest-change.ts";
import { styleNonce } from "../csp.ts";
import "./editor.css";
import { shownOffset, shownText, withEdits } from "./line-breaks.ts";

const { label, extensions, readonly, problems, cursor } = defineProps<{
  label: string;
  /** Read once. Give the component a new key to change them. */
  extensions: Extension;
  /** Read once too. */
  readonly?: boolean;
  /** Undefined while the text is ahead of its last check: the marks then move along with the edits. */
  problems?: (Diagnostic & { span: Span })[];
  /** Moves the cursor here, and the focus into the editor. */
  cursor?: Span;
}>();
const emit = defineEmits<{ cursorMoved: [] }>();
const text = defineModel<string>({ required: true });

const host = useTemplateRef("host");
let view: EditorView;
/** The text with its own line breaks. The model gets it a moment later. */
let source = text.value;

function within({ start, end }: Span): { from: number; to: number } {
  return { from: shownOffset(source, start), to: shownOffset(source, end) };
}

function showText(): void {
  source = text.value;
  const [shown, wanted] = [view.state.doc.toString(), shownText(source)];
  if (shown === wanted) return;
  const changes = smallestChange(shown, wanted);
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
    doc: shownText(source),
    extensions: [
      extensions,
      // No history of its own: undo belongs to the whole draft.
      keymap.of(defaultKeymap),
      // A carriage return on its own is a character like any other, so that it is not rewritten.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
      EditorState.readOnly.of(readonly),
      EditorView.lineWrapping,
      EditorView.cspNonce.of(styleNonce),
      EditorView.contentAttributes.of(() => ({ "aria-label": label, tabindex: "0" })),
      EditorView.updateListener.of(({ docChanged, transactions, changes }) => {
        if (docChanged && !transactions.some((change) => change.annotation(Transaction.remote)))
          text.value = source = withEdits(source, changes);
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
