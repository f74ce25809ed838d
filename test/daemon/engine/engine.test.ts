import { describe, vi } from "vitest";
import { macroModule, test } from "../../support/engine.ts";

vi.setConfig({ maxConcurrency: 12 });

const SOUND = macroModule("sound", '() => "fine"');

/** Timers of one thread fire in the order of their times, however busy the machine is. */
function after(ms: number): string {
  return `() => new Promise((resolve) => setTimeout(resolve, ${ms}, "in time"))`;
}

describe.concurrent("a module that", () => {
  test.for([
    ["loops as it loads", "for (;;);", "limit of 5 s"],
    ["never finishes registering", "export default () => new Promise(() => {});", "the limit is 5 s"],
    ["loops in a renderer", macroModule("bad", "() => { for (;;); }"), "limit of 2 s"],
    ["loops over awaits", macroModule("bad", "async () => { for (;;) await 0; }"), "limit of 2 s"],
    ["loops in a timer", macroModule("bad", "() => void setTimeout(() => { for (;;); })"), "limit of 2 s"],
    ["ends the thread", macroModule("bad", "() => process.reallyExit(3)"), "ended the thread with code 3"],
  ] as const)("%s is named and left out", async ([, source, reason], { modules, expect }) => {
    modules.write("bad.js", source);
    modules.write("sound.js", SOUND);
    await modules.render("{{bad}}");
    await expect.poll(() => modules.problems()).toEqual([expect.stringMatching(`^bad.js: .*not loaded: .*${reason}`)]);
    expect((await modules.render("{{bad}} {{sound}}")).text).toBe("{{bad}} fine");
  });

  test.for([
    ["throws", 'setTimeout(() => { throw new Error("late"); })', "late"],
    ["rejects", 'Promise.reject("late")', "late"],
    ["exits", "setTimeout(() => process.exit(1))", "it called process.exit"],
  ] as const)("%s in the background is named and stays loaded", async ([, code, reason], { modules, expect }) => {
    modules.write("bad.js", macroModule("bad", `() => { ${code}; return "sent"; }`));
    await modules.render("{{bad}}");
    const problem = `bad.js: warning: The module threw in the background: ${reason}`;
    await expect.poll(() => modules.problems()).toEqual([expect.stringContaining(problem)]);
    expect((await modules.render("{{bad}}")).text).toBe("sent");
  });

  test("waits may take 2 s for each render, and no more", async ({ modules, expect }) => {
    modules.write("under.js", macroModule("under", after(1950)));
    const file = modules.write("over.js", macroModule("over", after(3000)));
    expect(await modules.render("{{under}} {{over}}")).toEqual({
      text: "in time {{over}}",
      findings: [expect.stringContaining(`${file} took too long to render (the limit is 2 s)`)],
    });
  });

  test("waits may take longer to register than to render", async ({ modules, expect }) => {
    modules.write("slow.js", `export default ${after(3000)};`);
    expect(await modules.problems()).toEqual([]);
  });

  test("was left out is tried again by a reload", async ({ modules, expect }) => {
    modules.write("mine.js", macroModule("mine", "() => process.reallyExit(1)"));
    expect((await modules.render("{{mine}}")).text).toBe("{{mine}}");
    modules.write("mine.js", macroModule("mine", '() => "mended"'));
    await modules.catalog.reload();
    expect((await modules.render("{{mine}}")).text).toBe("mended");
  });

  test("loops in its clean-up does not hold up a reload", async ({ modules, expect }) => {
    modules.write("a.js", "export default () => () => { for (;;); };");
    await modules.problems();
    modules.write("a.js", SOUND);
    await modules.catalog.reload();
    expect((await modules.render("{{sound}}")).text).toBe("fine");
  });
});
