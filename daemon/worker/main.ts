/** The worker thread's entry. It is also what a user's module gets when it imports this package. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { ModuleApi } from "../../shared/module-api.ts";
import { createHelpers } from "../../shared/render-helpers.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { type Methods, methodsOf, openChannel } from "./channel.ts";
import { type CheckJobs, checkJobs } from "./checks.ts";
import { Conversations } from "./conversation.ts";
import { HeldStacks } from "./held-stacks.ts";
import { importJobs } from "./imports.ts";
import { type Host, Jobs } from "./jobs.ts";
import { Maskers } from "./masking.ts";
import { ModuleClock } from "./modules/clock.ts";
import { resolveModulesTo } from "./modules/resolution.ts";
import { Modules } from "./modules/modules.ts";
import { Previews } from "./previews.ts";
import { Renderer } from "./renderer.ts";

export interface WorkerSetup {
  paths: Paths;
  clockMemory: SharedArrayBuffer;
  barred: Map<string, string>;
}

export type WorkerJobs = Methods<Jobs> & Methods<Previews> & HeldStacks["jobs"] & CheckJobs & typeof importJobs;

const { paths, clockMemory, barred } = workerData as WorkerSetup;
const modules = new Modules(paths, new ModuleClock(clockMemory), barred, (number, file) =>
  host.moduleNumbered(number, file),
);
const stacks = new HeldStacks();
const conversations = new Conversations();
const maskers = new Maskers(paths);
const renderer: Renderer = new Renderer(modules, (clientId, request) => host.renderInPi(clientId, request));
const jobs: Jobs = new Jobs(paths.project, stacks, conversations, renderer, modules, maskers, {
  logRequest: (entry) => void host.logRequest.asEvent(entry),
});
const allJobs: WorkerJobs = {
  ...methodsOf(jobs),
  ...methodsOf(new Previews(paths, stacks, conversations, renderer, maskers)),
  ...stacks.jobs,
  ...checkJobs(stacks, modules),
  ...importJobs,
};
const host = openChannel<Host, WorkerJobs>(parentPort as MessagePort, allJobs);

resolveModulesTo(import.meta.url);
maskers.guard(process.stdout);
maskers.guard(process.stderr);
process.exit = (): never => {
  throw new Error("it called process.exit, which a module may not do");
};
process.on("uncaughtException", (error) => modules.blame(error) || console.error(error));
process.on("unhandledRejection", (error, promise) => modules.blame(error, promise) || console.error(error));

export const registerMacro: ModuleApi["registerMacro"] = (definition) => modules.currentApi().registerMacro(definition);
export const registerSlot: ModuleApi["registerSlot"] = (definition) => modules.currentApi().registerSlot(definition);
export const getRegisteredMacros: ModuleApi["getRegisteredMacros"] = () => modules.currentApi().getRegisteredMacros();
export const getRegisteredSlots: ModuleApi["getRegisteredSlots"] = () => modules.currentApi().getRegisteredSlots();
export const promptRenderHelpers = createHelpers();
export { createVariableAccess } from "../../shared/render-context.ts";
