import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { tryRule } from "../daemon/compiler/regex/bench.ts";
import { JsonDocument } from "../daemon/store/json-document.ts";
import { formatDiagnostic } from "../shared/diagnostics.ts";
import type { Facts } from "../shared/facts.ts";
import { isRecord } from "../shared/json.ts";
import { loreSchema } from "../shared/lorebook.ts";
import { ruleSchema, stackSchema } from "../shared/stack-schema.ts";
import { compile, render } from "./support/compile.ts";
import { ROOT, rule, validate } from "./support/stacks.ts";

const PAGES = globSync(["README*.md", "docs/*.md", "examples/*/README.md"], { cwd: ROOT });
const FENCE = /^ *```(\w*)\n(.*?)\n *```$/gms;

function read(page: string): string {
  return readFileSync(join(ROOT, page), "utf8");
}

function prose(page: string): string {
  return read(page).replace(FENCE, "");
}

/** A snippet is a whole stack, an item, a rule, or only fields of a stack. Any other JSON is about something else. */
function asStack(json: string): object | undefined {
  const { value, error } = new JsonDocument(json);
  if (error) throw new Error(`${error.message}\n${json}`);
  if (!isRecord(value)) return undefined;
  if (value.kind === "block" || value.kind === "slot") return { items: [value] };
  if (value.pattern) return { regex: { rules: [value] } };
  return value.items || Object.keys(value).every((key) => key in stackSchema.shape) ? value : undefined;
}

/** The anchors that GitHub gives a page's headings. */
function anchors(page: string): string[] {
  const headings = prose(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

/** The cells, without their backticks, of the rows of each table that starts with these headings. */
function tableRows(text: string, ...headings: string[]): string[][] {
  const cells = (row: string) =>
    row
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((cell) => cell.trim().replace(/^`|`$/g, "").replaceAll("\\|", "|"));
  const tables = (text.match(/(^\|.*\n)+/gm) ?? []).map((table) => table.trimEnd().split("\n").map(cells));
  return tables.flatMap(([head, , ...rows]) => (headings.every((name, index) => head?.[index] === name) ? rows : []));
}

describe.each(PAGES)("%s", (page) => {
  test("has only stack snippets that load", () => {
    const snippets = [...read(page).matchAll(FENCE)].filter(([, language]) => /^jsonc?$/.test(language!));
    const problems = snippets.flatMap(([, , json]) => validate(asStack(json!) ?? {}));
    // A page may use the macros and slots of the module that it shows.
    const shown = [...read(page).matchAll(/register(?:Macro|Slot)\(\{\s*name: "([\w-]+)"/g)].map(([, name]) => name);
    const real = problems.filter(
      ({ level, message }) => level !== "advice" && !shown.some((name) => message.includes(`${name}"`)),
    );
    expect(real.map(formatDiagnostic)).toEqual([]);
  });

  test("links only to files and headings that exist", () => {
    const text = prose(page).replace(/`[^`\n]*`/g, "");
    const links = text.match(/(?<=\]\(|\b(?:src|href)=")(?!\w+:)[^)"\s]+/g) ?? [];
    const dangling = links.filter((link) => {
      const [file, anchor] = decodeURI(link).split("#");
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchors(target).includes(anchor));
    });
    expect(dangling).toEqual([]);
  });
});

describe("the outputs in templates.md", () => {
  const page = read("docs/templates.md");
  const facts: Partial<Facts> = {
    model: { provider: "acme", id: "large", api: "acme", contextWindow: 1 },
    tools: [
      { name: "read", definition: "", snippet: "Reads a file", guidelines: ["A rule of the read tool"] },
      { name: "bash", definition: "", snippet: "Runs a command", guidelines: [] },
    ],
    sections: [
      { name: "rules", text: "<rules>\n- A rule of the read tool\n- A general rule of Pi's\n</rules>" },
      { name: "docs", text: "<docs>\nPi's pointers to its documentation.\n</docs>" },
    ],
    skills: [
      {
        name: "tides",
        description: "Reads tide tables",
        filePath: "/skills/tides/SKILL.md",
        disableModelInvocation: false,
      },
    ],
    skillsIntro: "Pi's advice on using skills.",
    contextFiles: [{ path: "/project/AGENTS.md", content: "Indent with tabs." }],
    appendSystemPrompt: "Sign off with a wave.",
  };
  // A snippet sets the stack for the tables that follow it, and a text block right after it is its system prompt.
  const parts = page
    .split("```json\n")
    .slice(1)
    .map((part) => {
      const [json = "", rest = ""] = part.split(/\n```\n(.*)/s);
      return { json, rest, stack: asStack(json)!, output: /^\n```text\n(.*?)\n```/s.exec(rest)?.[1] };
    });
  const rows = parts.flatMap(({ rest, stack }) =>
    tableRows(rest, "Input", "Output").map(([input = "", output]) => ({ input, output, stack })),
  );

  test.each(rows)("$input prints $output", async ({ input, output, stack }) => {
    expect(await render(input, stack, { facts })).toMatchObject({ text: output, diagnostics: [] });
  });

  test.each(parts.filter(({ output }) => output))("$stack.items.0.id gives its text", async ({ stack, output }) => {
    expect((await compile(stack, { facts })).system).toBe(output);
  });
});

test.each(tableRows(read("docs/regex.md"), "Text", "pattern"))(
  "in regex.md, %j under /%s/ and %j becomes %j",
  (text, pattern, replace, result) => {
    expect(tryRule(ruleSchema.parse(rule(pattern, replace)), [{ role: "user", text }])[0]?.after).toBe(result);
  },
);

test.each([
  ["docs/stacks.md", stackSchema.shape],
  ["docs/stacks.md", stackSchema.shape.items.element.shape],
  ["docs/stacks.md", stackSchema.shape.context.unwrap().shape],
  ["docs/regex.md", ruleSchema.shape],
  ["docs/lore.md", loreSchema.shape],
])("%s names every field of its subject", (page, shape) => {
  const named = read(page).match(/(?<=`)[\w$]+(?=[.`])/g) ?? [];
  expect(named).toEqual(expect.arrayContaining(Object.keys(shape)));
});
