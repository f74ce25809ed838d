import { daemonRouter, editorRouter } from "./daemon.ts";
import { layersRouter, partsRouter } from "./parts.ts";
import { piRouter } from "./pi.ts";
import { requestsRouter } from "./requests.ts";
import { sessionsRouter } from "./sessions.ts";
import { stacksRouter } from "./stacks.ts";
import { procedure, router } from "./trpc.ts";
import { catalog, modulesRouter, preview, regexRouter } from "./workbench.ts";

export const appRouter = router({
  stacks: stacksRouter,
  parts: partsRouter,
  layers: layersRouter,
  preview,
  catalog,
  regex: regexRouter,
  modules: modulesRouter,
  sessions: sessionsRouter,
  requests: requestsRouter,
  changes: procedure.subscription(({ ctx, signal }) => ctx.changes.follow(signal)),
  editor: editorRouter,
  daemon: daemonRouter,
  pi: piRouter,
});

export type AppRouter = typeof appRouter;
