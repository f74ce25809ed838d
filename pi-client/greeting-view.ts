import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { ShownGreeting } from "../shared/pi-protocol.ts";
import { printable } from "../shared/text.ts";
import type { PiLibrary } from "./host.ts";
import { GREETING_ENTRY } from "./state/branch.ts";

/** Draws the greeting like a reply. One that another has replaced goes from the screen. */
export function drawGreetings(pi: ExtensionAPI, lib: PiLibrary, present: () => ShownGreeting | undefined): void {
  pi.registerEntryRenderer<ShownGreeting>(GREETING_ENTRY, ({ data }) => {
    if (!data?.text) return undefined;
    const markdown = new lib.Markdown(printable(data.text), 1, 0, lib.agent.getMarkdownTheme());
    return {
      invalidate: () => markdown.invalidate(),
      render: (width) => ((present() ?? data) === data ? markdown.render(width) : []),
    };
  });
}
