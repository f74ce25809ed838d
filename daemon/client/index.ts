/** The daemon's one door, for the Pi extension and the command line. */
export { BUILD } from "../lifecycle/build.ts";
export { hasProjectModules, hasProjectStacks, hasStacks, mayHaveLayers } from "../lifecycle/folders.ts";
export { isInside, type Paths, pathsFor } from "../lifecycle/paths.ts";
export { SecretKey } from "../secrets/key.ts";
export { type AllMasked, Masker } from "../secrets/masker.ts";
export { isEnvFile, SecretSources } from "../secrets/sources.ts";
export { digestsOf, MESSAGES_PER_DIGEST } from "./digest.ts";
export { errorCode } from "./error-code.ts";
export { importInput, type ImportOptions } from "./import-input.ts";
export { ensureDaemon, findDaemon, stopDaemon } from "./locate.ts";
export { type DaemonApi, Transport } from "./transport.ts";
