import { Writable } from "node:stream";
import { printable } from "../shared/text.ts";
import { type Host, IS_PI_PROCESS } from "./host.ts";
import { page } from "./pager.ts";

const LINES_WITHOUT_PAGER = 20;

/** Speaks to the user in whichever mode Pi runs. None of it is stored, so none of it reaches the model. */
export class Output {
  private readonly warned = new Set<string>();

  constructor(private readonly host: Host) {}

  async show(text: string): Promise<void> {
    const { ctx } = this.host;
    const safe = printable(text);
    if (ctx.mode === "tui" && safe.split("\n").length > LINES_WITHOUT_PAGER) return page(this.host, safe);
    if (ctx.hasUI) return ctx.ui.notify(safe, "info");
    // Pi points `process.stdout.write` at stderr, which suits its JSON mode and not its print mode.
    const stream = ctx.mode === "print" ? process.stdout : process.stderr;
    await new Promise((resolve) => Writable.prototype.write.call(stream, `${safe}\n`, "utf8", resolve));
  }

  warn(text: string, level: "warning" | "error" = "warning"): void {
    const { ctx } = this.host;
    if (ctx.hasUI) ctx.ui.notify(printable(`pi-forge: ${text}`), level);
    else console.error(printable(`pi-forge: ${text}`));
  }

  /** For what would otherwise be said at every turn. */
  warnOnce(text: string, about = ""): void {
    if (!this.warned.has(about + text)) this.warn(text);
    this.warned.add(about + text);
  }

  fail(text: string): void {
    this.warn(text, "error");
    this.failProcess();
  }

  /** Tells a script that runs Pi. */
  failProcess(): void {
    if (IS_PI_PROCESS && !this.host.ctx.hasUI) process.exitCode = 1;
  }

  setStatus(text: string | undefined): void {
    this.host.ctx.ui.setStatus("pi-forge", text && printable(text));
  }
}
