import type { MessagePort, Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { type ErrorCode, errorText, ForgeError } from "../../shared/errors.ts";

interface Envelope<Failure> {
  e?: Failure;
}

interface PackedError {
  code?: ErrorCode;
  message: string;
  diagnostics?: Diagnostic[];
}

function packError(error: unknown): PackedError {
  const ours = error instanceof ForgeError ? error : undefined;
  return { code: ours?.code, message: errorText(error), diagnostics: ours?.diagnostics };
}

/** A ForgeError ends a compile, where any other costs one macro, so the two must stay apart. */
function unpackError({ code, message, diagnostics }: PackedError): Error {
  return code ? new ForgeError(code, message, diagnostics) : new Error(message);
}

/** Typed calls in both directions between the daemon and its worker. */
export function openChannel<Remote extends object, Local extends object>(
  port: MessagePort | Worker,
  local: Local,
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(local, {
    timeout: -1,
    bind: "functions",
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on("message", listener),
    serialize: (message: Envelope<unknown>) => (message.e ? { ...message, e: packError(message.e) } : message),
    deserialize: (message: Envelope<PackedError>) => (message.e ? { ...message, e: unpackError(message.e) } : message),
  });
}

export type Methods<Instance> = Pick<Instance, keyof Instance>;

/** An instance's methods as a plain object, so that several can answer on one channel. */
export function methodsOf<Instance extends object>(instance: Instance): Methods<Instance> {
  const names = Object.getOwnPropertyNames(Object.getPrototypeOf(instance)).filter((name) => name !== "constructor");
  const bound = names.map((name) => [name, (Reflect.get(instance, name) as () => unknown).bind(instance)]);
  return Object.fromEntries(bound) as Methods<Instance>;
}
