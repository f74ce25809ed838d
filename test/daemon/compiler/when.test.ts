import { expect, test } from "vitest";
import { matchesAny } from "../../../daemon/compiler/globs.ts";
import { block, validate } from "../../support/stacks.ts";

test.each([
  [["*.sql"], "db/deep/a.sql", true],
  [["**/*.{sql,prisma}"], ".hidden/a.prisma", true],
  [["db/*.sql"], "old/db/a.sql", false],
  [["/a.sql"], "db/a.sql", false],
  [["./db/**"], "db/a b/表.sql", true],
  [["db/"], "old/db/a.sql", true],
  [["app/(auth)/**"], "app/(auth)/page.tsx", true],
  [["*.@(ts|js)"], "a.js", true],
  [["café/*"], "cafe\u0301/a", true],
  [["*.sql", "!legacy/"], "legacy/a.sql", false],
  [["!*.sql"], "a.ts", false],
  [["./", "!", "[", "{a"], "a.ts", false],
])("%j on %s is %s", (globs, path, expected) => {
  expect(matchesAny(globs, [path])).toBe(expected);
});

test.each([
  [{ when: { files: ["*.{ts,tsx}"] } }, []],
  [{ when: { files: ["*.ts"] }, role: "system" }, ["when-misplaced"]],
  [{ when: { files: ["*.ts"] }, depth: 0 }, ["no-effect"]],
  [{ when: { files: ["!*.ts"] } }, ["glob-matches-nothing"]],
  [{ when: { files: ["*.ts, *.js", "src\\*.ts", "../a", "*.{ts"] } }, Array(4).fill("suspect-glob")],
  [{ when: { files: [] } }, ["invalid-value"]],
])("%j is reported as %j", (fields, codes) => {
  const items = [{ ...block("a", "{{time}}", "user"), ...fields }, block("b", "Text", "system")];
  expect(validate({ items }).map(({ code }) => code)).toEqual(codes);
});
