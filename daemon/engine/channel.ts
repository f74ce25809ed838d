import type { MessagePort, Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import { type ErrorCode, errorText, ForgeError } from "../../shared/errors.ts";

interface Envelope {
  e?: unknown;
}

/** Typed calls in both directions between the daemon and its worker. A ForgeError keeps its code on the way. */
export function openChannel<Remote extends object, Local extends object>(
  port: MessagePort | Worker,
  local: Local,
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(local, {
    timeout: -1,
    bind: "functions",
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on("message", listener),
    serialize: (message: Envelope) => {
      const { e } = message;
      return e
        ? { ...message, e: [e instanceof ForgeError ? e.code : "INTERNAL_SERVER_ERROR", errorText(e)] }
        : message;
    },
    deserialize: (message: Envelope) =>
      message.e ? { ...message, e: new ForgeError(...(message.e as [ErrorCode, string])) } : message,
  });
}
