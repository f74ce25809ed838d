import { test as base } from "vitest";
import { Project } from "./project.ts";

/** Gives each test a `project`, and stops all that the test started in it. */
export const test = base.extend<{ project: Project }>({
  // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
  project: async ({}, use) => {
    const project = await Project.create();
    await use(project);
    await project.close();
  },
});
