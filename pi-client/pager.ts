import type { Host } from "./host.ts";

const ROWS_AROUND = 8;

/** Shows long text in Pi's terminal UI, one screen at a time. Resolves when the user closes it. */
export function page({ ctx, lib }: Host, text: string): Promise<void> {
  return ctx.ui.custom<void>((tui, theme, _keys, done) => {
    let wrapped = { width: 0, lines: [] as string[] };
    let top = 0;
    const height = (): number => Math.max(tui.terminal.rows - ROWS_AROUND, 3);
    return {
      invalidate: () => undefined,
      render(width) {
        if (width !== wrapped.width)
          wrapped = { width, lines: lib.wrapTextWithAnsi(text.replaceAll("\t", "  "), width) };
        const { lines } = wrapped;
        top = Math.max(Math.min(top, lines.length - height()), 0);
        const shown = lines.slice(top, top + height());
        const help = `${top + 1}-${top + shown.length} of ${lines.length} · ↑↓ Space b g G scroll · q closes`;
        return [theme.fg("dim", "─".repeat(width)), ...shown, theme.fg("accent", lib.truncateToWidth(help, width))];
      },
      handleInput(data) {
        const is = (...keys: Parameters<typeof lib.matchesKey>[1][]): boolean =>
          keys.some((key) => lib.matchesKey(data, key));
        if (is("q", "escape", "enter", "ctrl+c")) return done();
        if (is("down", "j")) top++;
        else if (is("up", "k")) top--;
        else if (is("pageDown", "space")) top += height();
        else if (is("pageUp", "b")) top -= height();
        else if (is("home", "g")) top = 0;
        else if (is("end", "shift+g")) top = Infinity;
        tui.requestRender();
      },
    };
  });
}
