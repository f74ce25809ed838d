/** Draws the README's picture of the editor, from a real daemon and a real Pi. */
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { Project, ROOT } from "../support/project.ts";
import { Editor } from "./editor.ts";
import { showcase } from "./showcase.ts";
import { editorUrl } from "./test.ts";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const project = await Project.create();
try {
  await showcase(project);
  const editor = new Editor(await browser.newPage({ viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1.5 }));
  await editor.page.goto(await editorUrl(project));
  await editor.field("Try a message").fill("And partial refunds?");
  await editor.preview.getByText("partial refunds").waitFor();
  await editor.field("Try a message").blur();
  await editor.page.screenshot({ path: join(ROOT, "docs/editor.png") });
} finally {
  await browser.close();
  await project.close();
}
