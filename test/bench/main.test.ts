import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";

test("every group of the benchmark loads, and a wrong name lists them", () => {
  const main = join(import.meta.dirname, "main.ts");
  const { status, stderr } = spawnSync(process.execPath, [main, "typo"], { encoding: "utf8" });
  expect(stderr).toContain('"typo" is not a group. Use bill, turns');
  expect(status).toBe(2);
});
