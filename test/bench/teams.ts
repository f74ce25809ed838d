import { setTimeout as sleep } from "node:timers/promises";
import { Project } from "../../e2e/support/project.ts";
import { block } from "../../e2e/support/stacks.ts";
import { againstStock, type Figure } from "./figures.ts";
import { benchStack, prose, resume, timeToRequest } from "./workload.ts";

const WARM_UP_TURNS = 10;
const PAUSE_MS = 50;
const LAYERS = ["team", "mine"].map((id) => ({ id, items: [block(id, prose(`The ${id} layer.`, 400))] }));

/** The bench stack as three parents, ten files and two layers. */
function writeSpread(project: Project): void {
  const { items, regex, variables } = benchStack();
  const inFiles = items.map((item, index) => {
    if (index >= 10 || !("content" in item)) return item;
    project.write(`.pi/forge/prompt-stacks/${item.id}.md`, item.content);
    return { ...item, content: undefined, file: `${item.id}.md`, template: true };
  });
  project.writeStack({ id: "first", variables, items: inFiles.slice(0, 8) });
  project.writeStack({ id: "second", regex, items: inFiles.slice(8, 16) });
  project.writeStack({ id: "third", extends: "second", items: inFiles.slice(16, 24) });
  project.writeStack({ id: "default", extends: ["first", "third"], items: inFiles.slice(24) });
  for (const layer of LAYERS) project.writeStack(layer);
  project.write(".pi/forge/config.json", { always: ["team"] });
  project.write(".pi/forge/config.local.json", { always: ["mine"] });
}

/** Layers hold for a whole project, so the flat stack has another. */
export async function* teams(project: Project): AsyncGenerator<Figure> {
  const flat = await Project.create();
  try {
    const stack = benchStack();
    flat.writeStack({ ...stack, items: [...stack.items, ...LAYERS.flatMap(({ items }) => items)] });
    writeSpread(project);
    for (const messages of [100, 1000]) {
      const [spreadPi, flatPi] = [resume(project, messages), resume(flat, messages)];
      const systems = [await spreadPi.ask("Hello"), await flatPi.ask("Hello")].map(({ system }) =>
        system.replaceAll(project.dir, "").replaceAll(flat.dir, ""),
      );
      if (systems[0] !== systems[1]) throw new Error("The two stacks make different prompts.");
      const time = async (isFlat: boolean) => {
        await sleep(PAUSE_MS);
        return isFlat ? timeToRequest(flat, flatPi, false) : timeToRequest(project, spreadPi, false);
      };
      for (let turn = 0; turn < 2 * WARM_UP_TURNS; turn++) await time(turn % 2 === 0);
      const name = `Turn with 3 parents, 10 files and 2 layers against flat, at ${messages.toLocaleString("en")} messages`;
      yield await againstStock(name, { pairs: 61, limit: 1.1 }, time);
      await Promise.all([spreadPi.quit(), flatPi.quit()]);
    }
  } finally {
    await flat.close();
  }
}
