import { errorText } from "../../shared/errors.ts";
import { countOf } from "../../shared/text.ts";
import type { DaemonLink } from "../daemon-link.ts";
import type { Output } from "../output.ts";
import type { Selection } from "../state/selection.ts";

const DATA_URL = /^data:[\w.+/-]+;base64,[\w+/=-]*$/;

/** Providers carry images as data URLs, as base64 beside a media type, or as raw bytes. */
function withoutBinary(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  if (ArrayBuffer.isView(original)) return `[binary data, ${countOf(original.byteLength, "byte")}]`;
  const isEncoded =
    typeof value === "string" &&
    (DATA_URL.test(value) || (key === "data" && ("media_type" in this || "mimeType" in this)));
  return isEncoded ? `[binary data, ${countOf(value.length, "character")}]` : value;
}

export interface Arming {
  /** Show it in this Pi, and not only in the editor. */
  show: boolean;
  savePath?: string;
}

/** Captures the provider's real payload of the next request. Nothing is serialised until it is armed. */
export class PayloadCapture {
  arming?: Arming;
  private lastSeen?: string;

  constructor(private readonly parts: { link: DaemonLink; output: Output; selection: Selection }) {}

  async arm(arming: Arming | undefined): Promise<void> {
    const { link, selection } = this.parts;
    this.arming = arming;
    if (arming ?? link.isAttached) await link.call((api) => selection.refresh(api));
  }

  async capture(original: unknown, requestId: string | undefined): Promise<void> {
    const { link, output } = this.parts;
    const { arming, lastSeen } = this;
    this.lastSeen = requestId;
    // Pi's cache warming passes this hook too, with a request that has been here before.
    if (!arming || !requestId || requestId === lastSeen) return;
    this.arming = undefined;
    try {
      const payload: unknown = JSON.parse(JSON.stringify(original, withoutBinary));
      const { text, file } = await link.call((api) =>
        api.pi.payload.mutate({ requestId, payload, savePath: arming.savePath }),
      );
      // The request does not wait for the user to close the pager.
      if (arming.show) link.inBackground(output.show(file ? `The payload is saved in ${file}\n\n${text}` : text));
    } catch (error) {
      output.warn(`The payload was not captured. ${errorText(error)}`);
    }
  }
}
