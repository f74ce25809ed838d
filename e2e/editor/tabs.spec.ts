import { expect } from "@playwright/test";
import { block, saying } from "../support/stacks.ts";
import { onDisk, test } from "./test.ts";

const FILE = ".pi/forge/prompt-stacks/notes.json";

test("each tab's edits reach the file, and its comments and unknown keys stay", async ({ project, open }) => {
  const lines = [
    "{",
    "  // 给团队的说明",
    '  "id": "notes",',
    '  "x-owner": { "team": "docs" },',
    '  "items": [',
    '    { "kind": "block", "id": "main", "role": "system", "content": "Hi.", "x-seen": 1 }, // keep me',
    "  ],",
    "}",
  ];
  project.write(FILE, `\uFEFF${lines.join("\r\n")}\r\n`);
  const editor = await open();
  await editor.write(editor.text, "Hi, {{who}}.");
  await editor.click(/project:notes/);
  await editor.field("Stack name").fill("Notes");
  await editor.field("Mode").selectOption("append");
  await editor.field("Use in new sessions").selectOption("Yes");

  await editor.tab("Variables");
  await editor.click("Add");
  await editor.field("Name").fill("who");
  await editor.field("Value of who").fill("世界");

  await editor.tab("Context");
  await editor.field("Tool follow-ups").selectOption("keep-layout");
  await editor.field("Merge neighbouring messages").check();

  await editor.tab("Regex");
  await editor.click("Add");
  await editor.field("Pattern").fill("\\d+");
  await editor.field("Replacement").fill("#");
  await editor.field("Max depth").fill("4");
  await editor.field("user").check();
  await editor.field("How often").selectOption("Once a turn");
  await editor.field("Expand SillyTavern macros").selectOption("replace");

  await editor.tab("Policy");
  const tools = editor.find("region", "Tools");
  await tools.getByRole("radio", { name: "Allow only" }).click();
  await editor.addChip("Allowed patterns", "re*");
  await expect(tools.getByRole("listitem").filter({ hasText: "allowed by re*" })).toHaveText([/^read/]);
  await editor.click("Add bash to the patterns");
  await editor.save();

  const text = project.read(FILE);
  expect(text).toMatch(/\/\/ 给团队的说明\r\n.*\/\/ keep me\r\n/s);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(onDisk(project, "notes")).toEqual({
    id: "notes",
    name: "Notes",
    mode: "append",
    autoActivate: true,
    "x-owner": { team: "docs" },
    items: [{ ...block("main", "Hi, {{who}}."), "x-seen": 1 }],
    variables: { who: "世界" },
    context: { followUps: "keep-layout", mergeConsecutiveRoles: true },
    regex: {
      rules: [
        {
          id: "rule",
          stage: "compiled",
          pattern: "\\d+",
          flags: "g",
          replace: "#",
          maxDepth: 4,
          roles: ["user"],
          macros: "replace",
        },
      ],
    },
    tools: { allow: ["re*", "bash"] },
  });
});

test("parameters take JSON, and keep their last value while it is being typed", async ({ project, open }) => {
  const editor = await open(saying("notes", "Hi.", { schemaVersion: 2, parameters: { limit: 3 } }));
  await editor.tab("Parameters");
  await editor.field("Value of limit").fill("[1, 2]");
  await editor.field("Value of limit").fill("[1, 2, ");
  await expect(editor.page.getByText("This is not JSON yet")).toBeVisible();
  await editor.save();
  expect(onDisk(project, "notes").parameters).toEqual({ limit: [1, 2] });
});

test("a file that does not parse opens as raw JSON, and is repaired there", async ({ project, open }) => {
  project.write(FILE, '{\n  "id": "notes"\n  "items": []\n}\n');
  const editor = await open(saying("sound", "Fine."));
  await expect(editor.library.getByRole("img", { name: "Error" })).toBeVisible();
  await editor.json.waitFor();
  await editor.openStack("sound");
  await expect(editor.text).toHaveText("Fine.");
  await editor.openStack("notes");
  await expect(editor.find("tab", "Items")).toBeDisabled();
  await editor.showProblem(/line 3/);
  await expect(editor.json).toBeFocused();
  await editor.page.keyboard.type(";");
  await editor.page.keyboard.press("ControlOrMeta+s");
  await expect(editor.page.locator(".toast")).toContainText("notes.json:3");
  await editor.page.keyboard.press("Backspace");
  await editor.page.keyboard.type(",");
  await editor.save();
  expect(onDisk(project, "notes")).toEqual({ id: "notes", items: [] });
  await expect(editor.find("tab", "Items")).toBeEnabled();
  await expect(editor.library.getByRole("img", { name: "Error" })).toBeHidden();
});

test("a file that is not UTF-8 says so, and files that share an id are edited apart", async ({ project, open }) => {
  const folder = ".pi/forge/prompt-stacks";
  project.write(`${folder}/ancient.json`, Buffer.from(JSON.stringify(saying("ancient", "Café")), "latin1"));
  for (const name of ["left", "right"]) project.write(`${folder}/${name}.json`, saying("twin", name));
  const editor = await open();
  await expect(editor.find("region", "Preview").getByRole("alert")).toContainText("not UTF-8");
  await expect(editor.page.getByRole("tabpanel")).toContainText(/left as it is.*not UTF-8/s);
  await expect(editor.json).toHaveCount(0);
  await expect(editor.find("button", "Save")).toBeDisabled();

  await editor.openStack("right.json");
  await editor.write(editor.text, "Changed.");
  await editor.save();
  await expect(editor.text).toHaveText("Changed.");
  expect(["left", "right"].map((name) => onDisk(project, name).items[0].content)).toEqual(["left", "Changed."]);
});

test("the test bench shows matches, and names a rule that runs too long", async ({ open }) => {
  const rule = { id: "digits", stage: "history", pattern: "\\d+", flags: "g", replace: "#" };
  const editor = await open(saying("notes", "Hi.", { regex: { rules: [rule] } }));
  const bench = editor.find("region", "Test bench");
  await editor.tab("Regex");
  await editor.find("textbox", "Sample text").fill(`Room 12, floor 3, ${"a".repeat(50)}!`);
  await expect(bench.getByRole("mark")).toHaveText(["12", "3"]);
  await expect(bench).toContainText("Room #, floor #");

  await editor.field("Pattern").fill("(a+)+$");
  await expect(bench.getByRole("alert")).toContainText("digits");
  await editor.field("Pattern").fill("floor");
  await expect(bench.getByRole("mark")).toHaveText(["floor"]);
});
