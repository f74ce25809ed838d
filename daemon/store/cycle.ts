import { meansNoStack, NO_STACK } from "../../shared/selector.ts";
import { layersOf } from "./layer-lists.ts";
import { type Access, loadErrors } from "./library.ts";
import type { Store } from "./store.ts";

const PRECEDENCE = ["me", "team", "global"];

/** The nearest config's `cycle`, or else every stack that loads and is no layer. A name that finds none stays as it is. */
export function cycleOf({ library, layerLists }: Store, access: Access): string[] {
  const stacks = library.list(access);
  const lists = layerLists.read(access);
  const cycle = PRECEDENCE.flatMap((owner) => lists.filter((list) => list.owner === owner)).find(
    (list) => list.cycle?.length,
  )?.cycle;
  if (cycle)
    return [
      ...new Set(
        cycle.map((name) => (meansNoStack(name) ? NO_STACK : (library.entries.find(name, access)?.selector ?? name))),
      ),
    ];
  const layers = lists.flatMap((list) => layersOf(list, library.entries));
  return stacks.filter((entry) => !loadErrors(entry).length && !layers.includes(entry)).map(({ selector }) => selector);
}
