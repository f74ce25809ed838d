export const EDITOR_ACTIONS = ["open", "stop", "restart"] as const;
export type EditorAction = (typeof EDITOR_ACTIONS)[number];

export interface EditorAddress {
  url: string;
  warning?: string;
}

export function editorText(outcome: EditorAddress | { wasOpen: boolean }): string {
  if ("wasOpen" in outcome) return outcome.wasOpen ? "The editor is stopped." : "The editor was not open.";
  return [outcome.warning, `The editor is at ${outcome.url}`].filter(Boolean).join("\n");
}
