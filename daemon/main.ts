/** The daemon's entry. It serves the project that its first argument names. */
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { Catalog } from "./engine/catalog.ts";
import { Engine } from "./engine/engine.ts";
import { Workbench } from "./engine/workbench.ts";
import { BUILD } from "./lifecycle/build.ts";
import { Activity, watchForExit } from "./lifecycle/exit-watch.ts";
import { takeLock } from "./lifecycle/lock.ts";
import { log } from "./lifecycle/log.ts";
import { projectPaths } from "./lifecycle/paths.ts";
import { type DaemonRecord, readRecord, recordFile } from "./lifecycle/record.ts";
import type { Services } from "./router/services.ts";
import { createApi } from "./router/http.ts";
import { Changes } from "./server/changes.ts";
import { EditorDoor } from "./server/editor-door.ts";
import { listen } from "./server/listener.ts";
import { createPages } from "./server/pages.ts";
import { RequestLog } from "./sessions/request-log.ts";
import { Sessions } from "./sessions/sessions.ts";
import { writeAtomically } from "./store/files.ts";
import { openStore } from "./store/store.ts";
import { watchFiles } from "./store/watcher.ts";

const FAREWELL_MS = 20;

const dist = import.meta.dirname;
// A Pi that was started before an update launches this file in the project, with no arguments.
const paths = projectPaths(process.argv[2] ?? process.cwd(), process.env.PI_FORGE_DAEMON);
const releaseLock = takeLock(paths);
// Another daemon won the race. The client that started this one waits for that one's record.
if (!releaseLock) process.exit(0);

const instance = randomUUID();
let isStopping = false;
const changes = new Changes();
const activity = new Activity();
const sessions = new Sessions(() => changes.announce("sessions"));
const requests = new RequestLog(() => changes.announce("requests"));
const store = openStore(paths, announceStacks);
const { library, remembered, goodVersions } = store;
const engine = new Engine(join(dist, "worker.js"), paths, {
  renderInPi: (clientId, request) => sessions.own(clientId).ask("render", request),
  logRequest: ({ request, ...entry }) =>
    requests.add({
      ...entry,
      request: { ...request, stack: request.stack && goodVersions.asFileVersion(request.stack) },
    }),
  // Modules may rely on the project being their working directory, as it is in Pi.
  beforeModule: () => process.chdir(paths.project),
});
engine.start();
const catalog = new Catalog(paths, engine, () => changes.announce("modules"));

const api = createApi(() => services);
const listener = await listen(0, { api }, activity);
const services: Services = {
  paths,
  packageRoot: dirname(dist),
  instance,
  url: `http://127.0.0.1:${listener.port}/trpc`,
  ...store,
  engine,
  catalog,
  workbench: new Workbench(engine, catalog, sessions, remembered),
  sessions,
  requests,
  editor: new EditorDoor(paths, remembered, (port) =>
    listen(port, { api, pages: createPages(join(dist, "web")) }, activity),
  ),
  changes,
  stop,
  isLeaving: watchForExit(paths, instance, activity, stop),
};

const record: DaemonRecord = { pid: process.pid, port: listener.port, token: listener.token, instance };
writeAtomically(recordFile(paths), JSON.stringify(record), 0o600);
log(`pi-forge ${BUILD.version} serves ${paths.project} at ${services.url} (pid ${process.pid}).`);

watchFiles(paths, library, announceStacks, () => {
  if (!catalog.markStale()) sessions.broadcast({ type: "modules-changed" });
});
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stop(`it got ${signal}`));
process.on("unhandledRejection", (error) => log(`Unhandled: ${error instanceof Error ? error.stack : String(error)}`));

function announceStacks(): void {
  changes.announce("stacks");
  sessions.broadcast({ type: "stacks-changed" });
}

function stop(reason: string): void {
  if (isStopping) return;
  isStopping = true;
  log(`The daemon stops, because ${reason}.`);
  if (readRecord(paths)?.instance === instance) rmSync(recordFile(paths), { force: true });
  // Pis that hear this do not start another daemon until they need one.
  sessions.broadcast({ type: "stopping" });
  void engine.stop().finally(() =>
    setTimeout(() => {
      releaseLock?.();
      process.exit(0);
    }, FAREWELL_MS),
  );
}
