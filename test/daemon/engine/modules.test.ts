import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { macroModule, test } from "../../support/engine.ts";

function adding(name: string): string {
  return `(api) => { api.registerMacro({ name: "${name}", render: () => "+" }); }`;
}

const FORMS = {
  "typed.ts": `import type { ModuleApi } from "pi-forge";
    export default function register(api: ModuleApi): void { (${adding("typed")})(api); }`,
  "named.js": `export const register = ${adding("named")};`,
  "object.mjs": `export default { add: ${adding("object")}, async register(api) { await 0; this.add(api); } };`,
  "common.cjs": `module.exports = ${adding("common")};`,
  "commonNamed.cjs": `exports.register = ${adding("commonNamed")};`,
  "transpiled.cjs": `exports.__esModule = true; exports.default = ${adding("transpiled")};`,
  "folder/index.ts": `export { default } from "./part.ts";`,
  "folder/part.ts": `export default ${adding("folder")};`,
  "folder/index.js": "throw new Error('index.ts comes first');",
  "imported.ts": `import * as api from "@zihanw/pi-forge"; (${adding("imported")})(api);`,
  "required.cjs": `module.exports = () => (${adding("required")})(require("pi-forge"));`,
  ".hidden.js": "throw new Error('dotfiles are skipped');",
  "types.d.ts": "declare const skipped: true;",
  "notes.md": "No code.",
};

test.for(["module", "commonjs"])("every kind of file loads in a %s project", async (type, { scratch, modules }) => {
  scratch.write("project/package.json", JSON.stringify({ type }));
  for (const [name, source] of Object.entries(FORMS)) modules.write(name, source);
  expect(await modules.problems()).toEqual([]);
  const uses = "{{typed}}{{named}}{{object}}{{common}}{{commonNamed}}{{transpiled}}{{folder}}";
  expect((await modules.render(`${uses}{{imported}}{{required}}`)).text).toBe("+".repeat(9));
});

test("a .js file may be CommonJS where Node allows it, and is told how to be where not", async ({
  scratch,
  modules,
}) => {
  scratch.write("project/package.json", JSON.stringify({ type: "module" }));
  modules.write("global.js", `exports.register = ${adding("global")};`, "home");
  modules.write("project.js", `exports.register = ${adding("project")};`);
  expect(await modules.problems()).toEqual([expect.stringMatching(/^project\.js: .*\.cjs/s)]);
  expect((await modules.render("{{global}}")).text).toBe("+");
});

test("a module that fails is rolled back and named, and the others load", async ({ modules }) => {
  modules.write("a-throws.js", `export default (api) => { (${adding("half")})(api); throw new Error("broken"); };`);
  modules.write("b-syntax.js", "export default (");
  modules.write("c-enum.ts", "enum Mood { Calm }\nexport default () => {};");
  modules.write("d-import.js", 'import "not-installed";');
  modules.write("e-empty.js", "export const other = 1;");
  modules.write("f-name.js", macroModule("1st", "() => 1"));
  modules.write("g-exit.js", "process.exit(1);");
  modules.write("h-null.js", "throw null;");
  modules.write("sound.js", macroModule("sound", "() => 1"));
  expect(await modules.problems()).toEqual(
    [
      /^a-throws\.js: warning: The module is not loaded: broken\. Mend it, then run \/preset reload\.$/,
      /^b-syntax\.js: .*Unexpected end of input/,
      /^c-enum\.ts: .*enum is not supported/,
      /^d-import\.js: .*not-installed/,
      /^e-empty\.js: .*exports no register function/,
      /^f-name\.js: .*"1st" is not a valid name/,
      /^g-exit\.js: .*called process\.exit/,
      /^h-null\.js: .*not loaded: null/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await modules.render("{{half}} {{sound}}")).text).toBe("{{half}} 1");
});

test("a name belongs to the first who takes it: built-ins, then global modules", async ({ modules }) => {
  const first = modules.write("z.js", macroModule("mine", '() => "global"'), "home");
  modules.write("a.js", macroModule("mine", '() => "project"'));
  modules.write("b.js", 'export default (api) => { api.registerSlot({ name: "tools", render: () => "" }); };');
  expect(await modules.problems()).toEqual([
    expect.stringContaining(
      `a.js: warning: The module is not loaded: the name "mine" is already registered (${first})`,
    ),
    expect.stringContaining('"tools" is already registered (built-in)'),
  ]);
  expect((await modules.render("{{mine}}")).text).toBe("global");
});

test("the API tells a module where it is and what is registered, and can unregister", async ({ scratch, modules }) => {
  const source = `export default (api) => {
    api.registerMacro({ name: "gone", render: () => 1 })();
    const has = (list, name) => list.some((entry) => entry.name === name);
    const known = [has(api.getRegisteredMacros(), "setvar"), has(api.getRegisteredSlots(), "chat-history")];
    api.registerMacro({ name: "api", render: () => [api.cwd, api.forgeDir, api.extensionPath, ...known].join() });
  };`;
  const file = modules.write("api.js", source, "home");
  const { project, forge } = scratch.paths;
  expect((await modules.render("{{gone}} {{api}}")).text).toBe(`{{gone}} ${project},${forge.global},${file},true,true`);
});

test("a project's module is neither run nor seen by a caller without consent", async ({ scratch, modules }) => {
  const trace = join(scratch.root, "ran");
  const leaveTrace = `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(trace)}, "");`;
  modules.write("x.js", leaveTrace + macroModule("mine", "() => 1"));
  expect(await modules.problems(false)).toEqual([expect.stringContaining("does not run until you agree")]);
  expect(existsSync(trace)).toBe(false);
  expect((await modules.render("{{mine}}", true)).text).toBe("1");
  expect((await modules.render("{{mine}}", false)).text).toBe("{{mine}}");
});

test("a reload runs the clean-up, and forgets the files that a module imported", async ({ scratch, modules }) => {
  const trace = join(scratch.root, "cleaned");
  modules.write("mine/word.js", 'export const word = "old";');
  modules.write(
    "mine/index.js",
    `import { writeFileSync } from "node:fs";
    import { word } from "./word.js";
    export default (api) => {
      api.registerMacro({ name: "word", render: () => word });
      return () => writeFileSync(${JSON.stringify(trace)}, "");
    };`,
  );
  expect((await modules.render("{{word}}")).text).toBe("old");
  modules.write("mine/word.js", 'export const word = "new";');
  expect((await modules.render("{{word}}")).text).toBe("old");
  await modules.catalog.reload();
  expect([(await modules.render("{{word}}")).text, existsSync(trace)]).toEqual(["new", true]);
});

test("a new module makes the catalogue stale until the reload", async ({ modules: { catalog }, scratch }) => {
  scratch.write("project/.pi/forge/extensions/new.js", "");
  expect(catalog.isStale()).toBe(true);
  await catalog.reload();
  expect(catalog.isStale()).toBe(false);
});
