/** `npm run bench [-- GROUP…]` prints the table of docs/performance.md. */
import { availableParallelism, cpus } from "node:os";
import { PI_MANIFEST, Project } from "../../e2e/support/project.ts";
import { bill } from "./bill.ts";
import { library } from "./library.ts";
import { lore } from "./lore.ts";
import { memory } from "./memory.ts";
import { runs } from "./runs.ts";
import { secrets } from "./secrets.ts";
import { starts } from "./starts.ts";
import { teams } from "./teams.ts";
import { turns } from "./turns.ts";

const GROUPS = Object.entries({ bill, turns, teams, secrets, lore, starts, runs, library, memory });
const named = process.argv.slice(2);
const unknown = named.find((name) => !GROUPS.some(([known]) => known === name));
if (unknown) {
  console.error(`"${unknown}" is not a group. Use ${GROUPS.map(([name]) => name).join(", ")}.`);
  process.exit(2);
}

console.log(
  `Pi ${PI_MANIFEST.version}, Node ${process.versions.node}, ${availableParallelism()} x ${cpus()[0]?.model}\n`,
);
console.log("| Case | Measured | Target |\n|---|---|---|");
for (const [, measure] of GROUPS.filter(([name]) => !named.length || named.includes(name))) {
  const project = await Project.create();
  try {
    for await (const { name, value, target } of measure(project)) {
      console.log(`| ${name} | ${value} | ${target ? target.text + (target.met ? "" : ": MISSED") : ""} |`);
    }
  } finally {
    await project.close();
  }
}
