import type { Locator, Page } from "@playwright/test";

type Role = Parameters<Page["getByRole"]>[0];

/** The editor's page, by the names that users see. */
export class Editor {
  readonly page: Page;
  readonly library: Locator;
  readonly preview: Locator;
  readonly problems: Locator;
  readonly dialog: Locator;
  readonly toast: Locator;
  /** Whether the draft is saved. */
  readonly state: Locator;
  /** The selected block's text. */
  readonly text: Locator;
  readonly json: Locator;

  constructor(page: Page) {
    this.page = page;
    this.library = this.find("navigation", "Library");
    this.preview = this.find("group", "The request that the model gets");
    this.problems = this.find("region", "Problems");
    this.dialog = page.getByRole("dialog");
    this.toast = page.locator(".toast");
    this.state = page.locator("header [role=status]");
    this.text = this.find("textbox", "Text");
    this.json = this.find("textbox", "Raw JSON");
  }

  find(role: Role, name: string | RegExp): Locator {
    return this.page.getByRole(role, { name, exact: true });
  }

  field(label: string): Locator {
    return this.page.getByLabel(label, { exact: true });
  }

  /** A row of the items or the rules. */
  row(label: string): Locator {
    return this.page.locator("[data-row]", { has: this.page.getByTitle(label, { exact: true }) });
  }

  get rowLabels(): Locator {
    return this.page.locator("[data-row] .label");
  }

  click(button: string | RegExp): Promise<void> {
    return this.find("button", button).click();
  }

  tab(name: string): Promise<void> {
    return this.find("tab", name).click();
  }

  async openStack(id: string): Promise<void> {
    await this.library.getByRole("listitem").getByRole("button", { name: id }).click();
    await this.find("heading", new RegExp(`:${id}$`)).waitFor();
  }

  /** Picks a segment of a switch. */
  choose(name: string): Promise<void> {
    return this.find("radio", name).click();
  }

  async menu(button: string, item: string | RegExp): Promise<void> {
    await this.click(button);
    await this.page.locator("[role^=menuitem]", { hasText: item }).click();
  }

  /** Opens the list of problems, and goes to one. */
  async showProblem(name: RegExp): Promise<void> {
    await this.problems.getByRole("button", { name }).click();
    await this.problems.getByRole("listitem").filter({ hasText: name }).click();
  }

  async addChip(label: string, chip: string): Promise<void> {
    await this.field(label).fill(chip);
    await this.field(label).press("Enter");
  }

  /** Replaces all the text of a code editor. */
  async write(editor: Locator, text: string): Promise<void> {
    await editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async save(): Promise<void> {
    await this.state.getByText("Unsaved changes").waitFor();
    await this.page.keyboard.press("ControlOrMeta+s");
    await this.state.getByText("Saved", { exact: true }).waitFor();
  }

  /** Waits out the pause in typing, after which the draft's text is worked out and kept. */
  async pause(): Promise<void> {
    await this.page.waitForTimeout(250);
  }

  async pickFile(button: string, name: string, content: object): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.click(button)]);
    await chooser.setFiles({ name, mimeType: "application/json", buffer: Buffer.from(JSON.stringify(content)) });
  }

  async dropFile(name: string, content: object): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { name, text: JSON.stringify(content) },
    );
    await this.page.dispatchEvent("main", "drop", { dataTransfer });
  }

  async clipboard(): Promise<string> {
    await this.page.getByText("Copied.").waitFor();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
