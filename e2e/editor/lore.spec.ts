import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { block, history } from "../support/stacks.ts";
import { onDisk, test } from "./test.ts";

const GUIDE = { id: "guide", items: [block("main", "Guide."), history()] };
const entries = {
  0: { uid: 0, key: ["tide"], comment: "Tides", content: "It turns at six.", own: true },
  1: { uid: 1, key: ["ferry"], comment: "Fares", content: "A coin a head." },
};

test("a dropped lorebook is searched, edited, saved and seen to fire", async ({ open, project }) => {
  const editor = await open(GUIDE);
  await editor.openStack("guide");
  await editor.dropFile("coast.json", { entries });
  await expect(editor.field("Add the book to")).toHaveValue("project:guide");
  await editor.dialog.getByRole("button", { name: "Import", exact: true }).click();
  await editor.dialog.waitFor({ state: "hidden" });

  await editor.tab("Lore");
  const rows = editor.find("list", "Lorebook entries").getByRole("button");
  await editor.field("Search the entries").fill("coin");
  await expect(rows).toHaveText([/Fares/]);
  await rows.click();
  await editor.addChip("Keys", "toll");
  await editor.field("Position").selectOption("After the character");
  await editor.click("Add an entry");
  await editor.field("Content").fill("Fog at dawn.");
  await editor.field("Always on").check();
  await editor.page.keyboard.press("ControlOrMeta+s");
  await expect(editor.page.getByText("unsaved entries")).toBeHidden();

  expect(JSON.parse(readFileSync(project.path(".pi/forge/lorebooks/coast.json"), "utf8")).entries).toMatchObject({
    0: entries[0],
    1: { key: ["ferry", "toll"], position: 1 },
    2: { uid: 2, content: "Fog at dawn.", constant: true },
  });
  await editor.page.locator(".trial textarea").fill("What is the toll?");
  await expect(editor.preview).toContainText("Fog at dawn.\nA coin a head.");
  await editor.page.getByText("Lore: 2 fired, 0 cut by the budget").click();
  await editor.find("list", "Entries that fired").getByText("key toll").click();
  await expect(editor.field("Title")).toHaveValue("Fares");

  await editor.click("Lore settings of the stack");
  await editor.field("Budget in tokens").fill("1");
  await expect(editor.page.getByText("Lore: 0 fired, 2 cut by the budget")).toBeVisible();
});

test("a stack without a lorebook starts an empty one", async ({ open, project }) => {
  const editor = await open(GUIDE);
  await editor.openStack("guide");
  await editor.tab("Lore");
  await editor.click("New lorebook");
  await expect(editor.page.getByText("This book has no entries yet.")).toBeVisible();
  expect(onDisk(project, "guide")).toMatchObject({ lore: { books: ["guide"] }, items: [{}, { slot: "lore" }, {}] });
});

test("a dropped card goes on top of a preset, and keeps tools only if asked", async ({ open, project }) => {
  const editor = await open({ id: "tales", syntax: "sillytavern", items: [block("main", "Be {{char}}."), history()] });
  await editor.dropFile("Mira.json", { name: "Mira", first_mes: "Ahoy." });
  await expect(editor.dialog).toContainText("The model has no tools.");
  await editor.field("Play with the preset").selectOption("project:tales");
  await editor.field("Keep Pi's tools").check();
  await expect(editor.dialog).toContainText("The model keeps Pi's tools");
  await editor.dialog.getByRole("button", { name: "Import", exact: true }).click();

  await expect(editor.preview).toContainText("Be Mira.");
  expect(JSON.parse(project.readStack("mira"))).toMatchObject({
    extends: "project:tales",
    items: [{ greeting: true }],
  });
  expect(project.readStack("mira")).not.toContain("tools");
});
