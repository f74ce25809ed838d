import type { EditorAddress } from "../../shared/editor.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { readEditorPort } from "../store/config.ts";
import type { Remembered } from "../store/remembered.ts";
import type { Listener } from "./listener.ts";

/** The editor's own listener and token, so that closing it never disturbs a Pi. */
export class EditorDoor {
  private opening?: Promise<{ listener: Listener; warning?: string }>;

  constructor(
    private readonly paths: Paths,
    private readonly remembered: Remembered,
    private readonly listen: (port: number) => Promise<Listener>,
  ) {}

  async open(): Promise<EditorAddress> {
    try {
      const { listener, warning } = await (this.opening ??= this.start());
      // A fragment is never sent to a server, or to a log.
      return { url: `http://127.0.0.1:${listener.port}/#token=${listener.token}`, warning };
    } catch (error) {
      this.opening = undefined;
      throw error;
    }
  }

  /** Returns whether it was open. */
  async close(): Promise<boolean> {
    const { opening } = this;
    this.opening = undefined;
    (await opening)?.listener.close();
    return opening !== undefined;
  }

  private async start(): Promise<{ listener: Listener; warning?: string }> {
    const { port, warning } = readEditorPort(this.paths);
    const former = this.remembered.values.editorPort;
    const wanted = port ?? former;
    const listener = await this.listen(wanted ?? 0).catch(() => this.listen(0));
    this.remembered.set({ editorPort: listener.port });
    const warnings = [
      warning,
      wanted && wanted !== listener.port && `Port ${wanted} is not free, so the editor uses ${listener.port}.`,
      former &&
        former !== listener.port &&
        `The port has changed. Open tabs and unsaved drafts stay with port ${former}.`,
    ];
    return { listener, warning: warnings.filter(Boolean).join(" ") || undefined };
  }
}
