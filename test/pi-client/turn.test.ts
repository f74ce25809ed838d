import { expect, test } from "vitest";
import { Turn } from "../../pi-client/request/turn.ts";

const custom = (content: string, timestamp: number): any => ({ role: "custom", content, timestamp });

test.for([
  ["Pi dated it anew, and another has its first date", [custom("Note", 5), custom("Go", 6)]],
  ["it was edited, and an older one says the same", [custom("Go", 1), custom("Go!", 5)]],
  ["it is as it was sent", [custom("Note", 5), custom("Go", 5), custom("Reminder", 9)]],
] as const)("an extension's message opens its turn when %s", ([, messages]) => {
  const turn = new Turn(Promise.resolve(undefined), false);
  turn.note(custom("Go", 5));
  expect(turn.placeIn([...messages], { getLeafEntry() {} } as any).opening).toBe(1);
});
