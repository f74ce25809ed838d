import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../../e2e/support/project.ts";
import { block, history } from "../../e2e/support/stacks.ts";
import { type Figure, median, milliseconds } from "./figures.ts";
import { benchSession, prose } from "./workload.ts";

const SIZES = [0, 2000, 20_000];
const WARM_UP_TURNS = 5;
const TURNS = 31;
const PAUSE_MS = 50;
const MOST_MS = 20;

/** Three keys each, of which one in fifty is a regex. Every tenth entry names the next, and every twentieth is sticky. */
function world(size: number) {
  const entry = (uid: number) => ({
    uid,
    key: [`place${uid}`, `the house of keeper${uid}`, uid % 50 === 7 ? `/\\bgate-?${uid}\\b/i` : `gate${uid}`],
    content: prose(uid % 10 ? `Entry ${uid}.` : `Entry ${uid} lies near place${uid + 1}.`, 400, uid),
    order: uid % 200,
    sticky: uid % 20 ? 0 : 4,
  });
  return { entries: Object.fromEntries(Array.from({ length: size }, (_, uid) => [uid, entry(uid)])) };
}

/** The same turns under the same stack, with no book and with each size of book. */
export async function* lore(project: Project): AsyncGenerator<Figure> {
  const pis = SIZES.map((size) => {
    const id = `lore-${size}`;
    if (size) project.write(`.pi/forge/lorebooks/${id}.json`, world(size));
    const items = [
      block("main", "Tell the story."),
      { kind: "slot", id: "lore", slot: "lore", role: "system" },
      history(),
    ];
    project.writeStack({ id, lore: { books: size ? [id] : [] }, items });
    return { size, id, times: [] as number[] };
  }).map((it) => ({
    ...it,
    pi: project.startPi({ args: ["--stack", it.id, "--session", benchSession(project, 100)] }),
  }));

  for (let turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
    const places = Array.from({ length: 10 }, (_, index) => `place${turn * 50 + index * 5}`);
    for (const { size, pi, times } of turn % 2 ? pis : pis.toReversed()) {
      await sleep(PAUSE_MS);
      const since = performance.now();
      const { at, raw } = await pi.ask(prose(`We pass ${places.join(", ")}.`, 2048));
      project.provider.requests.length = 0;
      if (raw.includes(`Entry ${turn * 50 + 1}.`) !== size > 0) throw new Error("The wrong lore was sent.");
      if (turn >= WARM_UP_TURNS) times.push(at - since);
    }
  }
  await Promise.all(pis.map(({ pi }) => pi.quit()));

  const [bare, small, large] = pis.map(({ times }) => median(times));
  const added = (time: number) =>
    `${milliseconds(time - bare)} more (${milliseconds(time)} against ${milliseconds(bare)})`;
  yield {
    name: "Turn with a lorebook of 2,000 entries",
    value: added(small),
    target: { text: `at most ${MOST_MS} ms more`, met: small - bare <= MOST_MS },
  };
  yield {
    name: "The same with 20,000 entries",
    value: added(large),
    target: { text: "at most 12 times as much", met: large - bare <= 12 * (small - bare) },
  };
}
