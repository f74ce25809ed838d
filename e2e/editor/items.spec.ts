import { expect } from "@playwright/test";
import { block, example, history, saying } from "../support/stacks.ts";
import { onDisk, startPi, test } from "./test.ts";

const THREE = { id: "three", items: [block("one", "First."), block("two", "Second."), block("three", "Third.")] };

test("a stack that is created, edited, dragged and saved is what a real Pi sends", async ({ project, open }) => {
  const [editor, pi] = await Promise.all([open(), startPi(project, "main")]);
  await pi.command("/preset ui"); // With no stack, a Pi has not attached yet.
  await editor.click(/^Pi mirror/);
  await editor.field("Id").fill("mine");
  await editor.click("Create");
  await editor.menu("Add", "Your own text");
  await editor.field("Name").fill("Greeting");
  await editor.write(editor.text, "Speak like a ship's cook.");
  await editor.row("Greeting").dragTo(editor.row("preamble"), { targetPosition: { x: 60, y: 3 } });
  await expect(editor.rowLabels.first()).toHaveText("Greeting");
  await editor.save();
  await editor.menu("Activate", "main");
  await expect(editor.library.getByRole("button", { name: /mine.*1 Pi/ })).toBeVisible();
  expect((await pi.ask("Hello")).system).toMatch(/^Speak like a ship's cook\.\n\n./);

  await editor.write(editor.text, "Speak like a lighthouse keeper.");
  await editor.save();
  await editor.field("Try a message").fill("Again");
  await expect(editor.preview).toContainText(/lighthouse.*Hello.*Again/s);
  await editor.click("Copy");
  const copied = await editor.clipboard();
  const sent = await pi.ask("Again");
  expect(sent.system).toMatch(/^Speak like a lighthouse keeper\./);
  expect(copied).toContain(sent.system);

  await editor.row("rules").click();
  await editor.click("Turn into a block");
  await editor.text.waitFor();
  await editor.save();
  expect(onDisk(project, "mine").items[3]).toMatchObject({ id: "rules", kind: "block" });
  expect((await pi.ask("Once more")).system).toBe(sent.system);
});

test("items are moved, toggled, copied, removed and filtered, and each step is undone", async ({ project, open }) => {
  const editor = await open(THREE);
  const { keyboard } = editor.page;
  await editor.row("one").getByRole("button").focus();
  await keyboard.press("Alt+ArrowDown");
  await expect(editor.rowLabels).toHaveText(["two", "one", "three"]);
  await keyboard.press("ArrowDown");
  await keyboard.press("Delete");
  await expect(editor.row("one").getByRole("button")).toBeFocused();
  await keyboard.press("Shift+Tab");
  await keyboard.press("Space");
  await expect(editor.field("Enable one")).not.toBeChecked();
  await editor.click("Duplicate");
  await editor.save();
  expect(onDisk(project, "three").items).toEqual([
    block("two", "Second."),
    { ...block("one", "First."), enabled: false },
    { ...block("one-2", "First."), enabled: false },
  ]);

  for (let step = 0; step < 4; step++) await keyboard.press("ControlOrMeta+z");
  await expect(editor.rowLabels).toHaveText(["one", "two", "three"]);
  await keyboard.press("ControlOrMeta+Shift+z");
  await expect(editor.rowLabels).toHaveText(["two", "one", "three"]);
  await editor.field("Filter").fill("third");
  await expect(editor.rowLabels).toHaveText(["three"]);
});

test("the preview follows the draft, and leads to and from the items", async ({ open }) => {
  const editor = await open({ id: "three", items: [...THREE.items, history(), block("last", "Be kind.", "user")] });
  await editor.preview.getByText("Second.").click();
  await expect(editor.text).toHaveText("Second.");
  await editor.row("last").click();
  await expect(editor.preview.locator(".selected")).toContainText("Be kind.");
  await expect(editor.page.getByText("are samples here")).toBeVisible();

  await editor.write(editor.text, "Be blunt.");
  await editor.click("Compare with the saved version");
  await expect(editor.page.getByRole("deletion")).toHaveText("Be kind.");
  await expect(editor.page.getByRole("insertion")).toHaveText("Be blunt.");
  await editor.click("Compare with the saved version");

  await editor.choose("Tool follow-up");
  await expect(editor.preview).not.toContainText("Be blunt.");
  await editor.click("Full screen");
  await expect(editor.dialog.getByRole("article").nth(-2)).toContainText("tool result");
});

test("a long conversation is folded in the preview, but the stack's own messages are not", async ({
  project,
  open,
}) => {
  project.writeStack({ id: "default", items: [block("opening", "Once upon a time.", "user"), history()] });
  const [editor, pi] = await Promise.all([open(), startPi(project, "main")]);
  for (let turn = 1; turn <= 32; turn++) await pi.turn(`Turn ${turn}.`);
  await expect(editor.preview).toContainText(/Once upon a time.*Show 5 earlier messages.*Turn 32\./s);
  await expect(editor.preview).not.toContainText("Turn 1.");
  await editor.click("Show 5 earlier messages");
  await expect(editor.preview).toContainText("Turn 1.");
});

test("text has completion and diagnostics in the stack's own syntax", async ({ open }) => {
  const editor = await open(
    saying("new", "", { schemaVersion: 2, parameters: { harbour: "Bergen" } }),
    saying("old", "", { variables: { harbour: "Cork" } }),
  );
  const complete = async (typed: string, offered: RegExp): Promise<void> => {
    await editor.text.pressSequentially(typed);
    await editor.find("option", offered).waitFor();
    await editor.page.keyboard.press("Enter");
  };
  await complete("To {{ parameters.har", /^parameters\.harbour/);
  await expect(editor.text).toHaveText("To {{ parameters.harbour }}");
  await expect(editor.text.locator(".syntax-macro").last()).toContainText("harbour");
  await expect(editor.preview).toContainText("To Bergen");

  await editor.page.keyboard.insertText(" {{ parameters.nowhere }}");
  await expect(editor.text.locator(".cm-lintRange-error")).toContainText("nowhere");
  await expect(editor.row("main").getByRole("img", { name: "Error" })).toBeVisible();

  await editor.openStack("old");
  await complete("At {{har", /^harbour/);
  await expect(editor.preview).toContainText("At Cork");
  await editor.page.keyboard.insertText(" {{time}}");
  await expect(editor.problems.getByRole("img", { name: "Advice" })).toBeVisible();
});

test("completion replaces the whole word, takes Tab, and offers parameters first, filters and tools", async ({
  open,
}) => {
  const editor = await open(saying("notes", "", { schemaVersion: 2, parameters: { tone: "dry" } }));
  const { keyboard } = editor.page;
  const accept = async (first: RegExp, result: string): Promise<void> => {
    await expect(editor.page.getByRole("listbox").getByRole("option").first()).toHaveText(first);
    await keyboard.press("Tab");
    await expect(editor.text).toHaveText(result);
  };
  await editor.write(editor.text, "{{ tnoe }}");
  for (let left = 0; left < 6; left++) await keyboard.press("ArrowLeft");
  await keyboard.press("Control+Space");
  await accept(/^parameters\.tone/, "{{ parameters.tone }}");
  await keyboard.type(" | up");
  await accept(/^upper/, "{{ parameters.tone | upper }}");
  await expect(editor.preview).toContainText("DRY");
  await keyboard.press("ControlOrMeta+a");
  await keyboard.press("Backspace");
  await keyboard.type("{% if gre");
  await accept(/^runtime\.tool\.grep/, "{% if runtime.tool.grep");

  await editor.tab("Parameters");
  await editor.field("Name").fill("my tone");
  await expect(editor.page.getByText(/A template reaches only.*It stays “tone”/)).toBeVisible();
});

test("an item that fails stops the request, unless it is ticked as optional", async ({ open }) => {
  const editor = await open(saying("notes", "{{ parameters.nowhere }}", { schemaVersion: 2 }));
  const stopped = editor.page.getByText("This request would not be sent");
  await expect(stopped).toBeVisible();
  await editor.field("Leave it out if it fails").check();
  await expect(stopped).toBeHidden();
  await editor.save();
});

test("a user's slot gets a form from its options, and a changed module is reloaded", async ({ project, open }) => {
  const tide = (word: string): string => `export default (api) => api.registerSlot({
    name: "tide",
    options: { port: { type: "enum", values: ["Oban", "Wick"], default: "Oban" }, metres: { type: "number" } },
    render: ({ options }) => "${word} " + options.metres + " m at " + options.port,
  });`;
  project.write("~/.pi/forge/extensions/tide.js", tide("High"));
  const editor = await open(example("default"));
  await editor.menu("Add", /^tide/);
  await editor.field("port").selectOption("Wick");
  await editor.field("metres").fill("3.5");
  await expect(editor.preview).toContainText("High 3.5 m at Wick");

  project.write("~/.pi/forge/extensions/tide.js", tide("Low"));
  await editor.click("Reload modules");
  await expect(editor.preview).toContainText("Low 3.5 m at Wick");
});
