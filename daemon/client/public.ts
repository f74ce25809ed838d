/** `pi-forge/client` */
import { pathsFor } from "../lifecycle/paths.ts";
import { ensureDaemon } from "./locate.ts";
import { type DaemonApi, Transport } from "./transport.ts";

export type { Run, RunOptions, RunProgress, RunReport } from "../runs/contract.ts";
export { run } from "../runs/run.ts";
export { errorCode } from "./error-code.ts";

export type ForgeClient = Omit<DaemonApi, "pi"> & {
  /** Ends calls and subscriptions. The daemon stays, and exits by itself once it is idle. */
  close(): void;
};

/** Finds or starts the daemon of the project at `cwd`, and again whenever it has gone away. */
export async function connect({ cwd = process.cwd() }: { cwd?: string } = {}): Promise<ForgeClient> {
  const paths = pathsFor(cwd);
  const transport = new Transport(await ensureDaemon(paths), { relocate: () => ensureDaemon(paths) });
  const close = (): void => transport.close();
  return new Proxy({} as ForgeClient, {
    get: (_target, key): unknown => (key === "close" ? close : Reflect.get(transport.api, key)),
  });
}
