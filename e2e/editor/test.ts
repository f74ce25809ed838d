import { readFileSync } from "node:fs";
import { test as base, type BrowserContext, expect, type Page } from "@playwright/test";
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
export const test = base.extend<Fixtures, { window: BrowserContext }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  project: async ({}, use) => {
    const project = await Project.create();
    await use(project);
    await project.close();
  },

  // A new window costs Chromium a second. Tests can share one, as each has its own port and so its own storage.
  window: [
    async ({ browser }, use) => {
      const window = await browser.newContext({
        viewport: { width: 1440, height: 900 },
        permissions: ["clipboard-read", "clipboard-write"],
      });
      await window.newPage(); // Keeps it open between tests.
      await use(window);
    },
    { scope: "worker" },
  ],

  open: async ({ project, window }, use, { tags }) => {
    const faults: string[] = [];
    const pages: Page[] = [];
    await use(async (...stacks) => {
      for (const stack of stacks) project.writeStack(stack);
      const [page, url] = await Promise.all([window.newPage(), editorUrl(project)]);
      pages.push(page);
      page.setDefaultTimeout(15_000);
      page.on("pageerror", (error) => faults.push(String(error.stack)));
      page.on("console", (message) => {
        const isOutage = tags.includes("@outage") && message.text().startsWith("Failed to load resource");
        if (message.type() === "error" && !isOutage) faults.push(message.text());
      });
      page.on("request", (request) => {
        if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
      });
      await page.goto(url);
      return new Editor(page);
    });
    await Promise.all(pages.map((page) => page.close()));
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
