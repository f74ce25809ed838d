import { readFileSync } from "node:fs";
import { test as base, expect, type Page } from "@playwright/test";
import { parse } from "jsonc-parser";
import type { Pi } from "../support/pi.ts";
import { Project } from "../support/project.ts";
import { Editor } from "./editor.ts";

interface Fixtures {
  project: Project;
  /** Writes the stacks, and opens the editor in a new tab. */
  open: (...stacks: Parameters<Project["writeStack"]>[0][]) => Promise<Editor>;
}

/** Every test also fails on an error in the browser's console, and on a request that leaves the editor's origin. */
export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  project: async ({}, use) => {
    const project = await Project.create();
    await use(project);
    await project.close();
  },

  open: async ({ project, context }, use, { tags }) => {
    const faults: string[] = [];
    context.on("weberror", (thrown) => faults.push(String(thrown.error().stack)));
    context.on("console", (message) => {
      const isOutage = tags.includes("@outage") && message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isOutage) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (!/^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url())) faults.push(request.url());
    });
    await use(async (...stacks) => {
      for (const stack of stacks) project.writeStack(stack);
      const page = await context.newPage();
      await page.goto(await editorUrl(project));
      return new Editor(page);
    });
    expect(faults).toEqual([]);
  },
});

export async function editorUrl(project: Project): Promise<string> {
  return (await (await project.connect()).editor.open.mutate()).url;
}

export async function startPi(project: Project, name: string, ...args: string[]): Promise<Pi> {
  const pi = project.startPi({ args: ["--approve", "--name", name, ...args] });
  await pi.sessionId();
  return pi;
}

export function onDisk(project: Project, id: string): any {
  return parse(project.readStack(id).replace("\uFEFF", ""));
}

export async function downloaded(page: Page, start: () => Promise<void>): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  return readFileSync(await download.path(), "utf8");
}
