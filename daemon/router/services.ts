import type { Catalog } from "../engine/catalog.ts";
import type { Engine } from "../engine/engine.ts";
import type { Workbench } from "../engine/workbench.ts";
import type { Paths } from "../lifecycle/paths.ts";
import type { Changes } from "../server/changes.ts";
import type { EditorDoor } from "../server/editor-door.ts";
import type { RequestLog } from "../sessions/request-log.ts";
import type { Caller, Sessions } from "../sessions/sessions.ts";
import type { Store } from "../store/store.ts";

/** What the routers delegate to. `main.ts` builds it. */
export interface Services extends Store {
  paths: Paths;
  packageRoot: string;
  instance: string;
  url: string;
  engine: Engine;
  catalog: Catalog;
  workbench: Workbench;
  sessions: Sessions;
  requests: RequestLog;
  editor: EditorDoor;
  changes: Changes;
  stop: (reason: string) => void;
  /** Stops the daemon if it has a reason to, and says whether it does. */
  isLeaving: () => boolean;
}

export interface Context extends Services {
  caller: Caller;
}
