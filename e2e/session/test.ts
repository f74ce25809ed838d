import { Session, type SessionOptions } from "../support/session.ts";
import { test as base } from "../support/test.ts";

/** Adds `start`, which runs a Pi in this process. Apart from `test` so that only these files load Pi's SDK. */
export const test = base.extend<{ start: (options?: SessionOptions) => Promise<Session> }>({
  start: async ({ project }, use) => {
    const sessions: Session[] = [];
    await use(async (options) => {
      const session = await Session.start(project, options);
      sessions.push(session);
      return session;
    });
    for (const session of sessions) await session.quit();
  },
});
