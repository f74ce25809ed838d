import { expect } from "@playwright/test";
import { API_KEY, ENV_FILE } from "../support/secrets.ts";
import { saying } from "../support/stacks.ts";
import { onDisk, test } from "./test.ts";

test("Secrets switches masking on, lists what is found, and the preview marks each placeholder", async ({
  project,
  open,
}) => {
  project.write(".env", ENV_FILE);
  const editor = await open(saying("default", `Call with ${API_KEY}, for ACME-12.`));
  const rows = editor.find("region", "Known secrets").getByRole("row");
  await editor.tab("Secrets");
  await editor.field("Mask secrets").check();
  await expect(editor.preview.getByTitle("Placeholder for API_KEY")).toHaveText(/^\[secret:API_KEY:\w{12}\]$/);
  await expect(rows.nth(1).getByRole("cell")).toHaveText(["API_KEY", ".env", "1"]);
  await expect(editor.preview).not.toContainText(API_KEY);

  await editor.addChip("Your patterns", "ACME-(");
  await expect(editor.page.getByRole("tabpanel")).toContainText("Invalid regular expression");
  await editor.click("Remove ACME-(");
  await expect(editor.field("Mask secrets")).toBeChecked();
  await editor.addChip("Your patterns", "ACME-\\d+");
  await editor.field("Pi's environment").uncheck();
  await expect(editor.preview).toContainText("for [secret:pattern:");
  await editor.save();
  expect(onDisk(project, "default").secrets).toEqual({ patterns: ["ACME-\\d+"], env: false });
});
