/** Measures the time from a key press to the next painted frame, in a stack of 300 items. A benchmark, not a test. */
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Locator, type Page } from "@playwright/test";
import { Project } from "../support/project.ts";
import { block, history } from "../support/stacks.ts";
import { Editor } from "./editor.ts";
import { editorUrl } from "./test.ts";

const SENTENCE = "the quick brown fox jumps over the lazy dog ".repeat(3);
const KEY_MS = 80;
/** Long enough for the preview to start compiling, so that its answer arrives among the next word's keys. */
const WORD_MS = 200;

const items = Array.from({ length: 300 }, (_, index) =>
  block(`item-${index}`, `Rule ${index} for {{char}}. ${SENTENCE.repeat(7)}`, index < 200 ? "system" : "user"),
);

async function measure(page: Page, field: Locator, spot = field): Promise<Record<string, number>> {
  await spot.click();
  await sleep(1000);
  const probe = await field.evaluateHandle((element) => {
    const delays: number[] = [];
    element.addEventListener("keydown", ({ timeStamp }) => {
      // A task that is queued in an animation frame runs once that frame is painted.
      requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp)));
    });
    return delays;
  });
  for (const key of SENTENCE) await Promise.all([page.keyboard.type(key), sleep(key === " " ? WORD_MS : KEY_MS)]);
  const delays = (await probe.jsonValue()).sort((a, b) => a - b);
  const at = (share: number): number => Math.round(delays[Math.ceil(share * delays.length) - 1] ?? NaN);
  return { keys: delays.length, "median ms": at(0.5), "p95 ms": at(0.95), "worst ms": at(1) };
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const project = await Project.create();
try {
  project.writeStack({ id: "large", variables: { char: "Mira" }, items: [...items, history()] });
  const editor = new Editor(await browser.newPage({ viewport: { width: 1440, height: 900 } }));
  await editor.page.goto(await editorUrl(project));
  await editor.preview.waitFor();
  const text = await measure(editor.page, editor.text);
  const name = await measure(editor.page, editor.field("Name"));
  await editor.tab("JSON");
  const json = await measure(editor.page, editor.json, editor.json.getByText("Rule 1 for"));
  console.table({ "a block's text": text, "an item's name": name, "raw JSON": json });
} finally {
  await browser.close();
  await project.close();
}
