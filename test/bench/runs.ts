import { execFileSync } from "node:child_process";
import type { Project } from "../../e2e/support/project.ts";
import { prepareRuns } from "../../e2e/support/runs.ts";
import { type Figure, inPairs, milliseconds } from "./figures.ts";
import { writeBenchStack } from "./workload.ts";

const FILES = 200;
const LIMIT_MS = 1500;

export async function* runs(project: Project): AsyncGenerator<Figure> {
  prepareRuns(project);
  writeBenchStack(project);
  for (let file = 0; file < FILES; file++) project.write(`src/${file % 20}/${file}.js`, `// ${file}\n`.repeat(500));
  for (const args of [
    "init -q",
    "add .",
    "-c user.name=Bench -c user.email=bench@example.com commit -qm Start",
    "gc -q",
  ])
    execFileSync("git", args.split(" "), { cwd: project.dir });
  const time = async (stock: boolean) => {
    const start = performance.now();
    const { code, stderr } = await (stock
      ? project.printPi("Go", { stock })
      : project.cli("run", "--stack", "default", "Go"));
    if (code) throw new Error(stderr);
    return performance.now() - start;
  };
  await time(true);
  const { ours, stock } = await inPairs(5, time);
  yield {
    name: `pi-forge run in a repository of ${FILES} files, over pi -p`,
    value: `${milliseconds(ours - stock)} more (${milliseconds(ours)} against ${milliseconds(stock)})`,
    target: { text: `at most ${LIMIT_MS} ms more`, met: ours - stock <= LIMIT_MS },
  };
}
