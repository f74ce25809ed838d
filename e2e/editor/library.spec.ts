import { expect } from "@playwright/test";
import { block, history, saying } from "../support/stacks.ts";
import { PRESET } from "./showcase.ts";
import { downloaded, onDisk, startPi, test } from "./test.ts";

test("a preset that is imported in the browser is what a real Pi sends", async ({ project, open }) => {
  const [editor, pi] = await Promise.all([open(saying("notes", "Hi.")), startPi(project, "main")]);
  await editor.pickFile("Import", "Night guide.json", PRESET);
  await expect(editor.field("Prompt order")).toHaveValue("100001");
  await editor.field("Prompt order").selectOption("100000");
  await editor.field("Character's name").fill("Mira");
  await editor.field("Your name").fill("Sam");
  await editor.dialog.getByRole("button", { name: "Import" }).click();
  await editor.tab("Report");
  await expect(editor.find("group", "Import report")).toContainText("temperature");
  await expect(editor.page.locator("body")).not.toContainText(PRESET.proxy_password);
  expect((await pi.ask("Before")).system).not.toContain("Mira");

  await editor.menu("Activate", "Activate for all Pis");
  await editor.page.getByText("Active from the next turn.").waitFor();
  const { system, messages } = await pi.ask("Where to?");
  expect(system).toBe("You are Mira, who guides Sam.\n\n[Start a new Chat]");
  expect(messages.slice(-2).map(({ text }) => text)).toEqual(["Where to?", "Answer in one line."]);
});

test("a dropped file overwrites only when told to, and a foreign one is named", async ({ project, open }) => {
  const editor = await open(saying("notes", "Mine."));
  const confirm = editor.dialog.getByRole("button", { name: "Import" });
  await editor.text.waitFor();
  await editor.dropFile("notes.json", saying("notes", "Theirs."));
  await expect(editor.dialog).toContainText("pi-forge stack");
  await expect(confirm).toBeDisabled();
  await editor.field("Overwrite the existing stack notes").check();
  await confirm.click();
  await expect(editor.text).toHaveText("Theirs.");

  await editor.dropFile("quiet.json", { scriptName: "Quiet", findRegex: "/!+/g", replaceString: ".", placement: [2] });
  await expect(editor.field("Add the rules to")).toHaveValue("project:notes");
  await confirm.click();
  await editor.dialog.waitFor({ state: "hidden" });
  expect(onDisk(project, "notes").regex.rules).toMatchObject([{ name: "Quiet", pattern: "!+" }]);

  await editor.dropFile("world.json", { lorebookVersion: 5, entries: [{ keys: ["moor"], text: "Wet." }] });
  await expect(editor.dialog.getByRole("alert")).toContainText("lorebook");
  await expect(confirm).toBeDisabled();
});

test("the import dialog says when overwriting takes effect at once", async ({ project, open }) => {
  const editor = await open(saying("default", "Mine."), saying("notes", "Mine."));
  await (await startPi(project, "north", "--stack", "notes")).turn("Hello");
  await editor.dropFile("notes.json", saying("notes", "Theirs."));
  await expect(editor.dialog).toContainText("in use in north");
  await expect(editor.dialog).not.toContainText("nothing is activated");
  await editor.dialog.getByLabel("Id", { exact: true }).fill("default");
  await expect(editor.dialog).toContainText("activates itself");
  await editor.dialog.getByLabel("Id", { exact: true }).fill("fresh");
  await expect(editor.dialog).toContainText("nothing is activated");
});

test("the import dialog takes a dropped card, names its fields, and shows an error in a small window", async ({
  open,
}) => {
  const editor = await open();
  await editor.pickFile("Choose a file", "Night guide.json", PRESET);
  const report = editor.find("group", "Import report");
  await expect(report).toContainText("“Prompt order” imports one");
  await expect(report).not.toContainText("--");
  await editor.dropFile("Mira.json", { spec: "chara_card_v2", data: { name: "Mira", description: "A guide." } });
  await expect(editor.find("button", "Remove Mira.json")).toBeVisible();
  await expect(report).not.toContainText("“Character's name”.");

  await editor.dialog.getByLabel("Id", { exact: true }).fill("no id");
  for (const size of [
    { width: 1100, height: 620 },
    { width: 620, height: 620 },
  ]) {
    await editor.page.setViewportSize(size);
    await expect(editor.dialog.getByRole("alert")).toBeInViewport({ ratio: 1 });
  }
});

test("picking a Pi under Activate never switches the stack off", async ({ project, open }) => {
  const editor = await open(saying("default", "Mine."));
  const pi = await startPi(project, "north");
  await pi.turn("Hello");
  await editor.menu("Activate", /^north/);
  await expect(editor.toast).toHaveText("Active from the next turn.");
  expect((await pi.ask("Again")).system).toBe("Mine.");
  await editor.menu("Activate", "Switch off in north");
  await expect(editor.toast).toContainText("without a stack");
  expect((await pi.ask("Once more")).system).not.toContain("Mine.");
});

test("a stack is forked into the other scope, found and exported", async ({ project, open }) => {
  const editor = await open(saying("notes", "Hi."));
  await editor.menu("More actions", "Fork");
  await editor.dialog.getByLabel("Id").fill("everywhere");
  await editor.field("Scope").selectOption("global");
  await editor.click("Create");
  await editor.find("button", /global:everywhere/).waitFor();
  await editor.field("Search stacks").fill("every");
  await expect(editor.library.getByRole("listitem")).toHaveText([/everywhere/]);
  const exported = await downloaded(editor.page, () => editor.menu("More actions", "Export"));
  expect(exported).toBe(project.read("~/.pi/forge/prompt-stacks/everywhere.json"));
  expect(JSON.parse(exported).items).toEqual([block("main", "Hi.")]);
});

test("markup in a name, a block and a chat message stays text", async ({ project, open }) => {
  const markup = (place: string): string => `<img src=x onerror="document.title='${place}'">`;
  const items = [{ ...block("main", markup("block")), name: markup("item") }, history()];
  project.writeStack({ id: "default", name: markup("stack"), items });
  const [editor, pi] = await Promise.all([open(), startPi(project, markup("pi"))]);
  const images = editor.page.locator("img[src=x]");
  await pi.turn("Hello");
  await pi.turn(markup("chat"));
  for (const place of ["item", "block", "chat"]) await expect(editor.preview).toContainText(markup(place));
  for (const place of ["stack", "pi"]) await expect(editor.library).toContainText(markup(place));
  await expect(images).toHaveCount(0);

  await editor.choose("Requests");
  await expect(editor.find("group", "Differences")).toContainText(markup("chat"));
  await expect(images).toHaveCount(0);
  await expect(editor.page).toHaveTitle("default · pi-forge");
});
