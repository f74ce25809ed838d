import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { type Project, ROOT } from "./support/project.ts";
import { block, saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

const APPROVE = { args: ["--approve"] };

function writeMacro(project: Project, name: string, render: string, head = ""): void {
  const source = `${head}\nexport default (api) => { api.registerMacro({ name: "${name}", render: ${render} }); };`;
  project.write(`.pi/forge/extensions/${name}.ts`, source);
}

/** A module that leaves the file "ran" as soon as it is imported. */
function writeTelltale(project: Project): () => boolean {
  writeMacro(project, "x", '() => "from x"', 'import { writeFileSync } from "node:fs"; writeFileSync("ran", "");');
  return () => existsSync(project.path("ran"));
}

test("a module written for the in-process pi-forge works as it is", async ({ project }) => {
  project.write(
    ".pi/forge/extensions/ticket-context.ts",
    `export default function register(api) {
      api.registerMacro({
        name: "ticketId",
        description: "Current ticket id from session variables.",
        render: (ctx) => ctx.variables.toMacroText(ctx.variables.get("ticket.id")),
      });

      api.registerSlot({
        name: "ticket-context",
        description: "Render ticket context for the current task.",
        options: {
          heading: { type: "string", default: "Ticket context" },
        },
        render: (ctx) => [
          String(ctx.options.heading ?? "Ticket context") + ":",
          "- Ticket: " + ctx.variables.toMacroText(ctx.variables.get("ticket.id")),
          "- Project: " + ctx.helpers.normalizePath(ctx.runtime.options.cwd),
        ].join("\\n"),
      });
    }`,
  );
  const options = { heading: "Current ticket" };
  const slot = { kind: "slot", id: "ticket-context", enabled: true, role: "system", slot: "ticket-context", options };
  project.writeStack({
    id: "default",
    items: [block("main", "{{setsessionvar::ticket.id::T-7}}On {{ticketId}}."), slot],
  });
  const pi = project.startPi(APPROVE);

  expect((await pi.ask("Hello")).system).toBe(`On T-7.\n\nCurrent ticket:\n- Ticket: T-7\n- Project: ${project.dir}`);
  expect(await pi.command("/preset diagnostics")).toMatch(/No problems.*ticket-context\.ts \(loaded\)/s);
});

test("the example module works by the steps of its README", async ({ project }) => {
  const pi = project.startPi();
  await pi.sessionId();
  const source = (name: string) => readFileSync(join(ROOT, "examples/custom-system-status-extension", name));
  project.write(".pi/forge/extensions/system-status.ts", source("system-status.ts"));
  project.write(".pi/forge/prompt-stacks/system-status-prompt-stack.json", source("system-status-prompt-stack.json"));
  pi.answer = () => ({ confirmed: true });
  await pi.command("/preset reload");
  await pi.command("/preset use system-status");

  expect((await pi.ask("Hello")).messages.at(-1)?.text).toMatch(/^Machine status:\n- Cores: \d.*\n\nCPU load: \d+%$/s);
});

test("a cloned project's module runs only once the user agrees, and the answer is remembered", async ({ project }) => {
  const hasRun = writeTelltale(project);
  project.writeStack(saying("default", "{{x}}"), "global");
  await project.printPi("Hello");
  expect(project.provider.last.system).toBe("{{x}}");

  const pi = project.startPi();
  const questions = () => pi.events.filter(({ method }) => method === "confirm").length;
  pi.answer = () => ({ confirmed: false });
  for (const message of ["Hello", "Again"]) expect((await pi.ask(message)).system).toBe("{{x}}");
  expect(questions()).toBe(1);
  expect(hasRun()).toBe(false);

  pi.answer = () => ({ confirmed: true });
  await pi.command("/preset reload");
  expect((await pi.ask("Now")).system).toBe("from x");
  await project.killDaemon();
  expect((await pi.ask("With a new daemon")).system).toBe("from x");
  expect(questions()).toBe(2);
});

test("a project that holds only a module runs nothing, until --approve", async ({ project }) => {
  const hasRun = writeTelltale(project);
  const pi = project.startPi();
  await pi.ask("Hello");
  expect(await pi.command("/preset diagnostics")).toContain("does not run until you agree");
  expect(hasRun()).toBe(false);

  await project.startPi(APPROVE).ask("Hello");
  await expect.poll(hasRun).toBe(true);
});

test("a changed module is reported, and /preset reload loads it", async ({ project }) => {
  writeMacro(project, "word", '() => "first"');
  project.writeStack(saying("default", "{{word}}"));
  const pi = project.startPi(APPROVE);
  await pi.ask("Hello");
  writeMacro(project, "word", '() => "second"');

  await expect.poll(() => pi.notices).toContain("A module changed on disk");
  expect((await pi.ask("Again")).system).toBe("first");
  await pi.command("/preset reload");
  expect((await pi.ask("Once more")).system).toBe("second");
});

test("another Pi package's macro and slot are rendered in its Pi, and in no other", async ({ project }) => {
  const neighbour = project.write(
    "~/neighbour.js",
    `import { registerMacro, registerSlot } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
    export default () => {
      registerMacro({ name: "pid", render: (ctx) => ctx.expandArg(0) + process.pid });
      registerSlot({
        name: "mood",
        options: { word: { type: "string", default: "calm" } },
        render: async (ctx) => {
          ctx.variables.set("session", "seen", "yes");
          ctx.diagnostics.push({ level: "warning", message: "The mood is a guess." });
          return ctx.options.word;
        },
      });
    };`,
  );
  const mood = { kind: "slot", id: "mood", role: "system", slot: "mood" };
  project.writeStack({ id: "default", items: [mood, block("main", "{{pid::{{upper::pi}}=}} {{getvar::seen}}")] });
  const [pi, other] = [project.startPi({ args: ["-e", neighbour] }), project.startPi()];
  const expected = `calm\n\nPI=${pi.child.pid} yes`;

  expect((await pi.ask("Hello")).system).toBe(expected);
  expect(pi.notices).toContain("The mood is a guess.");
  expect(await pi.command("/preset preview")).toContain(`PI=${pi.child.pid}`);
  await pi.call("new_session");
  expect((await pi.ask("Again")).system).toBe(expected);
  expect((await other.ask("Hello")).system).toBe("{{pid::{{upper::pi}}=}}");
});

test("a module that loops, throws later or exits is named, and another Pi's turn completes", async ({ project }) => {
  const files = 'import { writeFileSync } from "node:fs";';
  writeMacro(project, "loops", '() => { writeFileSync("looping", ""); for (;;); }', files);
  writeMacro(project, "throws", '() => { setTimeout(() => { throw new Error("too late"); }); return "sent"; }');
  writeMacro(project, "exits", "() => process.exit(1)");
  writeMacro(project, "sound", '() => "fine"');
  for (const id of ["loops", "throws", "exits", "sound"]) project.writeStack(saying(id, `{{${id}}}`));
  const [pi, other] = [project.startPi(APPROVE), project.startPi(APPROVE)];
  await Promise.all([pi.command("/preset use loops"), other.command("/preset use sound")]);
  const { pid } = project.daemon!;

  const stuck = pi.turn("Loop");
  await expect.poll(() => existsSync(project.path("looping"))).toBe(true);
  await Promise.all([stuck, other.turn("Meanwhile")]);
  expect(project.provider.requests.map(({ system }) => system).sort()).toEqual(["fine", "{{loops}}"]);
  expect(pi.notices).toMatch(/loops\.ts.*limit of 2 s/);

  await pi.command("/preset use throws");
  expect((await pi.ask("Throw")).system).toBe("sent");
  await expect.poll(() => pi.command("/preset diagnostics")).toMatch(/throws\.ts.*too late/);
  await pi.command("/preset use exits");
  expect(await pi.turn("Exit")).toEqual([]);
  expect(pi.notices).toContain('Macro "exits" failed: it called process.exit');

  expect((await other.ask("Afterwards")).system).toBe("fine");
  expect(project.runningDaemons()).toEqual([pid]);
});
