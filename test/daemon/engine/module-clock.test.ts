import { expect, test } from "vitest";
import { BEAT_MS, ModuleClock } from "../../../daemon/worker/modules/clock.ts";

/** The first overrun within 10 s of beats, with the time of its beat. */
function watch(start: (clock: ModuleClock) => void, betweenBeats: (clock: ModuleClock) => void = () => {}) {
  const clock = new ModuleClock();
  clock.noteProgress();
  start(clock);
  for (let ms = 0; ms <= 10_000; ms += BEAT_MS) {
    const overrun = clock.overrun();
    if (overrun) return { ...overrun, ms };
    betweenBeats(clock);
  }
  return undefined;
}

test("a module may block for 2 s, and no more", () => {
  expect(watch((clock) => clock.noteRunning(3))).toEqual({ module: 3, limitMs: 2000, ms: 2000 });
});

test("a module that loads gets 5 s, and a moment for the worker's own timer", () => {
  const load = (clock: ModuleClock) => {
    clock.noteLoading(3);
    clock.noteRunning(3);
  };
  expect(watch(load)).toEqual({ module: 3, limitMs: 5000, ms: 5500 });
});

test("many renders in a row are not one long one", () => {
  const nextRender = (clock: ModuleClock) => clock.noteProgress();
  expect(watch((clock) => clock.noteRunning(3), nextRender)).toBeUndefined();
});

test("a long compile after a render is not the module's doing", () => {
  const render = (clock: ModuleClock) => {
    clock.noteRunning(3);
    clock.noteRunning(0);
  };
  expect(watch(render)).toBeUndefined();
});
