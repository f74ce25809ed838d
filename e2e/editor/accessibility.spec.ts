import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { block, example, history } from "../support/stacks.ts";
import { PRESET, showcase } from "./showcase.ts";
import { onDisk, startPi, test } from "./test.ts";

/** With SCREENSHOTS set to a folder, each view is also drawn there, in both themes and at both widths. */
async function inspect(page: Page, view: string): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    // A theme changes nothing but colours.
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
    expect.soft(serious, `${view}, ${colorScheme}`).toEqual([]);
    for (const width of process.env.SCREENSHOTS ? [1024, 1440] : []) {
      await page.setViewportSize({ width, height: width === 1024 ? 768 : 900 });
      await page.waitForTimeout(300);
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${view}-${colorScheme}-${width}.png` });
    }
  }
}

test("a stack's tabs are accessible in both themes", async ({ project, open }) => {
  await showcase(project);
  const editor = await open();
  const { page } = editor;
  await expect(editor.preview).toContainText("loses a cent");
  await inspect(page, "items");

  await editor.row("Conversation").click();
  await editor.click(/tokens$/);
  await inspect(page, "slot");

  await editor.tab("Parameters");
  await editor.field("Value of team").fill("Billing");
  await editor.click(/project:code-review/);
  await editor.click("Compare with the saved version");
  await expect(page.getByRole("insertion")).toContainText("Billing");
  await inspect(page, "parameters");

  await editor.click(/project:code-review/);
  await editor.click("Compare with the saved version");
  await editor.save();
  await editor.tab("Regex");
  await editor.choose("Pi's history");
  await expect(editor.find("group", "Results")).toContainText("[card]");
  await inspect(page, "regex");

  for (const tab of ["Context", "Policy", "Secrets", "JSON", "Versions"]) {
    await editor.tab(tab);
    await inspect(page, tab.toLowerCase());
  }
});

test("the Requests view is accessible in both themes", async ({ project, open }) => {
  const pi = await showcase(project);
  const editor = await open();
  await editor.choose("Requests");
  await editor.click("Arm payload");
  await editor.find("button", "Armed").waitFor();
  await pi.turn("Is the rounding safe now?");
  await editor.click("Expand all");
  await inspect(editor.page, "payload");

  await editor.tab("Change from the previous request");
  await expect(editor.page.getByText("The cache breaks here")).toBeVisible();
  await inspect(editor.page, "requests");
});

test("the first screen and the dialogs are accessible in both themes", async ({ project, open }) => {
  const editor = await open();
  const { page } = editor;
  await editor.find("button", /^Pi mirror/).waitFor();
  await inspect(page, "welcome");

  await editor.click("New");
  await inspect(page, "new");

  await editor.click("Cancel");
  await editor.pickFile("Choose a file", "Night guide.json", PRESET);
  await editor.find("group", "Import report").waitFor();
  await inspect(page, "import");

  await editor.dialog.getByRole("button", { name: "Import" }).click();
  await editor.write(editor.text, "You are {{nobody}} at {{time}}.");
  await editor.showProblem(/nobody/);
  await editor.click("Add");
  await inspect(page, "problems");

  await page.keyboard.press("Escape");
  await editor.tab("Report");
  project.write(
    ".pi/forge/prompt-stacks/night-guide.json",
    project.readStack("night-guide").replace("guides", "leads"),
  );
  await editor.find("button", "Compare").waitFor();
  await inspect(page, "report");

  await editor.click("Compare");
  await inspect(page, "conflict");
});

test("the focus goes to what was made, and stays near what was removed", async ({ project, open }) => {
  const editor = await open();
  const { keyboard } = editor.page;
  await editor.click("New");
  await expect(editor.field("Stack name")).toBeFocused();
  await keyboard.type("Café Notes");
  await keyboard.press("Enter");
  await expect(editor.find("button", /Café Notes.*project:cafe-notes/)).toBeFocused();
  expect(onDisk(project, "cafe-notes").name).toBe("Café Notes");

  await editor.menu("Add", "Your own text");
  await expect(editor.field("Name")).toBeFocused();
  await editor.click("Delete");
  await expect(editor.page.locator("[data-row] [aria-current=true]")).toBeFocused();
  for (const [tab, remove] of [
    ["Regex", "Delete"],
    ["Parameters", "Remove name"],
  ] as const) {
    await editor.tab(tab);
    await editor.click("Add");
    await expect(editor.field("Name")).toBeFocused();
    await editor.click(remove);
    await expect(editor.find("button", "Add")).toBeFocused();
  }
});

test("in Chinese, examples, slots, macros and cache causes are translated", async ({ project, open }) => {
  const editor = await open();
  const { page } = editor;
  await editor.menu("Theme and language", "简体中文");
  await expect(editor.find("button", /^代码审查员/)).toContainText("审查代码但不能修改");
  await inspect(page, "welcome-zh");

  project.writeStack({ id: "default", items: [block("echo", "{{lastUserMessage}}"), history()] });
  await editor.find("textbox", "文本").pressSequentially("{{cw");
  await expect(page.getByRole("listbox")).toContainText("工作目录");
  await editor.row("history").click();
  await expect(page.getByRole("tabpanel")).toContainText(/对话内容.*略去先前的思考内容/s);

  const pi = await startPi(project, "north");
  for (const message of ["一", "二"]) await pi.turn(message);
  await editor.choose("请求");
  await expect(page.getByRole("main")).toContainText(/有了新的值.*把会变化的内容移到/s);
  await inspect(page, "requests-zh");
});

test("the page fits 1024 wide, resizes by keyboard, and keeps the user's theme and language", async ({ open }) => {
  const editor = await open(example("default"));
  const { page } = editor;
  await page.setViewportSize({ width: 1024, height: 768 });
  for (const part of [editor.find("button", "Save"), editor.find("tab", "Versions"), editor.field("Try a message")])
    await expect(part).toBeInViewport({ ratio: 0.99 });

  const width = async () => (await page.getByRole("navigation").boundingBox())!.width;
  const before = await width();
  await editor.find("separator", "Resize panes").first().press("ArrowRight");
  await expect.poll(width).toBeGreaterThan(before);
  await editor.menu("Theme and language", "Dark");
  await editor.menu("Theme and language", "简体中文");

  await page.reload();
  await expect(editor.find("button", "保存")).toBeVisible();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
