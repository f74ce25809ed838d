import type { FiredEntry } from "../../../shared/lore.ts";
import type { Match } from "./scan.ts";
import type { Entry } from "./shelf.ts";

/** An entry that one pass wants to activate. */
export interface Hit extends Pick<FiredEntry, "cause" | "pass">, Pick<Match, "keys" | "score"> {
  entry: Entry;
}

/** Leaves one member of each group, and none of a group that an earlier pass has `filled`. */
export function oneOfEachGroup(hits: Hit[], filled: Set<string>, random: () => number): Hit[] {
  const memberships = hits.flatMap((hit) => hit.entry.groups.map((group) => ({ group, hit })));
  const staying = new Set(hits);
  for (const [group, listed] of Map.groupBy(memberships, ({ group }) => group)) {
    const members = listed.map(({ hit }) => hit).filter((hit) => staying.has(hit));
    const sticky = members.filter(({ cause }) => cause === "sticky");
    const winners = sticky.length || filled.has(group) ? sticky : [choose(members, random)];
    for (const member of members) if (!winners.includes(member)) staying.delete(member);
  }
  return [...staying];
}

function choose(members: Hit[], random: () => number): Hit | undefined {
  const best = members.reduce((most, { score }) => Math.max(most, score), 0);
  const contenders = members.filter(({ entry, score }) => !entry.useGroupScoring || score === best);
  const preferred = contenders.filter(({ entry }) => entry.groupOverride).sort((a, b) => b.entry.order - a.entry.order);
  if (preferred.length) return preferred[0];
  let draw = random() * contenders.reduce((sum, { entry }) => sum + entry.groupWeight, 0);
  return contenders.find(({ entry }) => (draw -= entry.groupWeight) < 0) ?? contenders[0];
}
