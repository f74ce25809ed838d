/** The daemon's one door, for the Pi extension and the command line. */
export { BUILD } from "../lifecycle/build.ts";
export { type Paths, pathsFor } from "../lifecycle/paths.ts";
export { errorCode } from "./error-code.ts";
export { importInput, type ImportOptions } from "./import-input.ts";
export { ensureDaemon, findDaemon, hasProjectModules, hasProjectStacks, hasStacks } from "./locate.ts";
export { type DaemonApi, Transport } from "./transport.ts";
