import { expect } from "@playwright/test";
import { addModels, BIG } from "../support/models.ts";
import { block } from "../support/stacks.ts";
import { onDisk, startPi, test } from "./test.ts";

test("the model, its settings and a block's files are edited, previewed and saved", async ({ project, open }) => {
  addModels(project);
  project.writeStack({ id: "default", mode: "append", items: [block("sql", "Mind the schema.", "user")] });
  await startPi(project, "work");
  const editor = await open();
  await editor.addChip("Only for these files", "*.{sql,prisma}");
  await expect(editor.preview).not.toContainText("Mind the schema.");
  await editor.choose("Tool follow-up");
  await editor.field("Try a file path").fill("db/a.sql");
  await expect(editor.preview).toContainText("Mind the schema.");

  await editor.tab("Model");
  await expect(editor.page.locator(`datalist option[value="${BIG}"]`)).toBeAttached();
  const model = editor.find("combobox", "Model");
  await model.fill("extra/bigg");
  await expect(editor.find("tabpanel", /^Model/)).toContainText('Did you mean "extra/big"?');
  await model.fill(BIG);
  await editor.field("Thinking level").selectOption("high");
  await editor.field("Temperature").fill("0");
  await editor.field("Top K").fill("5");
  await editor.addChip("Stop at", "\\nUser:");
  await editor.field("What summaries must keep").fill("Dates.");
  await expect(editor.find("list", "Settings").getByRole("listitem")).toHaveText([
    `Model ${BIG}`,
    "Thinking level high",
    "Temperature 0",
    'Stop at ["\\nUser:"]',
    "What summaries must keep Dates.",
  ]);
  await editor.save();
  expect(onDisk(project, "default")).toMatchObject({
    model: BIG,
    thinkingLevel: "high",
    sampling: { temperature: 0, topK: 5, stop: ["\nUser:"] },
    compaction: { instructions: "Dates." },
    items: [{ when: { files: ["*.{sql,prisma}"] } }],
  });
});
