/** `npm start`: real Pi in a scratch project, talking to an offline model, without a stack, with one, and in a comparison. */
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { styleText } from "node:util";
import { PI_MANIFEST, Project, ROOT } from "./support/project.ts";
import type { Received } from "./support/provider.ts";
import { prepareRuns } from "./support/runs.ts";

const QUESTION = "Review cart.js.";
const SHOWN_LINES = 12;

function fillProject(project: Project): void {
  for (const file of globSync(join(ROOT, "examples/*.json"))) {
    const text = readFileSync(file, "utf8");
    project.write(`.pi/forge/prompt-stacks/${JSON.parse(text).id}.json`, text);
  }
  project.write("AGENTS.md", "Prices are whole cents, never floats.\n");
  project.write("cart.js", "export const total = (items) => items.reduce((sum, item) => sum + item.price * 1.2);\n");
  project.provider.standardReply = "I am the demo's offline model. I record requests and understand none of them.";
}

function excerpt(text: string): string {
  const lines = text.split("\n").filter(Boolean);
  const more = lines.length > SHOWN_LINES ? [`… ${lines.length - SHOWN_LINES} more lines`] : [];
  return [...lines.slice(0, SHOWN_LINES), ...more].map((line) => `    ${line}`).join("\n");
}

function show(title: string, { tools, system, messages }: Received): void {
  console.log(styleText("bold", `\n${title}`));
  for (const { role, text } of [
    { role: "tools", text: tools.join(", ") },
    { role: "system", text: system },
    ...messages,
  ]) {
    console.log(`  ${styleText("cyan", role)}\n${excerpt(text)}`);
  }
}

async function compare(project: Project): Promise<void> {
  const [task, check] = ["Keep the total in whole cents.", "grep -q Math.round cart.js"];
  const edits = [{ oldText: "item.price * 1.2", newText: "Math.round(item.price * 1.2), 0" }];
  const read = { call: { name: "read", args: { path: "cart.js" } } };
  const fix = [{ call: { name: "edit", args: { path: "cart.js", edits } } }, { text: "Each price is now rounded." }];
  project.provider.willReply(read, read, ...fix, read, ...fix);
  prepareRuns(project);
  console.log(styleText("bold", "\nA scripted comparison"));
  console.log("The Pis, copies and checks are real. The replies and prices are scripted, so it judges neither stack.");
  console.log(`$ pi-forge run --stack none --stack thrifty --check "${check}" "${task}"\n`);
  const { code, stdout, stderr } = await project.cli(
    "run",
    "--stack",
    "none",
    "--stack",
    "thrifty",
    "--check",
    check,
    task,
  );
  console.log(code ? stderr + stdout : stdout.trimEnd());
}

const project = await Project.create();
const interrupted = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
try {
  fillProject(project);
  console.log(`Pi ${PI_MANIFEST.version} runs in the scratch project ${project.dir}.`);
  console.log("Its model is an offline stand-in on loopback, which only records what it gets. No API key is used.");

  const pi = project.startPi({ args: ["--approve", "--stack", "none"] });
  show(`What the model got for "${QUESTION}" with no stack`, await pi.ask(QUESTION));
  await pi.call("new_session");
  await pi.command("/preset use reviewer");
  show("What it got after /preset use reviewer", await pi.ask(QUESTION));

  await compare(project);

  console.log(`\n${await pi.command("/preset ui")}`);
  if (process.stdout.isTTY) {
    console.log("Ctrl+C ends the demo and removes the scratch project.");
    await interrupted;
  } else {
    console.log("This is no terminal, so the demo ends here. On a terminal the editor stays up until Ctrl+C.");
  }
} finally {
  await project.close();
}
