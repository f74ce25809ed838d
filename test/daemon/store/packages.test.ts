import { join } from "node:path";
import { DefaultPackageManager, SettingsManager } from "@earendil-works/pi-coding-agent";
import { expect } from "vitest";
import { installPath } from "../../../daemon/store/packages.ts";
import { requireLoaded } from "../../../daemon/store/resolve.ts";
import { type Scratch, test, TRUSTED, UNTRUSTED } from "../../support/scratch.ts";
import { ROOT } from "../../support/stacks.ts";

function install(scratch: Scratch, base: string, name: string, stacks: Record<string, object>, folders = ["./stacks"]) {
  const root = `${base}/npm/node_modules/${name}`;
  scratch.write(`${base}/settings.json`, JSON.stringify({ packages: [`npm:${name}@1.0.0`] }));
  scratch.write(`${root}/package.json`, JSON.stringify({ "pi-forge": { stacks: folders } }));
  for (const [id, stack] of Object.entries(stacks))
    scratch.write(`${root}/stacks/${id}.json`, JSON.stringify({ id, items: [], ...stack }));
}

test("sources lead where Pi installs them", ({ scratch }) => {
  const { project: cwd, agent: agentDir } = scratch.paths;
  const pi = new DefaultPackageManager({ cwd, agentDir, settingsManager: SettingsManager.inMemory() });
  for (const source of [
    "npm:kit",
    "npm:@ferry/kit@^1.2",
    "git:example.com/ferry/a@v1",
    "git:git@example.com:ferry/b.git",
    "git:github:ferry/c",
    "git:ferry/d",
    "https://example.com/ferry/group/e.git@main",
    "ssh://git@example.com:2222/ferry/f",
    "../my kit",
  ]) {
    const path = installPath(source, agentDir);
    scratch.write(join(path.slice(scratch.root.length), "package.json"), "{}");
    expect(pi.getInstalledPath(source, "user"), source).toBe(path);
  }
});

test("a package's stacks come last, never activate themselves, and need the trust of whoever installed them", async ({
  scratch,
  store,
}) => {
  scratch.writeStack("a", {}, "global");
  install(scratch, "home/.pi/agent", "@ferry/kit", { a: {}, b: { name: "user's" }, default: { autoActivate: true } });
  install(scratch, "project/.pi", "kit", { b: { name: "project's" }, c: {} });
  const listed = (access = TRUSTED) => store.library.list(access).map(({ selector }) => selector);
  expect(listed()).toEqual(["global:a", "package:b", "package:c", "package:a", "package:default"]);
  expect(listed(UNTRUSTED)).toEqual(["global:a", "package:a", "package:b", "package:default"]);
  expect([TRUSTED, UNTRUSTED].map((access) => store.library.get("b", access).version.shape?.name)).toEqual([
    "project's",
    "user's",
  ]);
  expect((await store.activation.resolve({}, TRUSTED)).active).toBeUndefined();
  expect((await store.activation.resolve({ selector: "c" }, TRUSTED)).active?.selector).toBe("package:c");
  await expect(store.activation.resolve({ selector: "package:c" }, UNTRUSTED)).rejects.toThrow("not trusted");
});

test("they are read-only, and reach nothing outside their package", ({ scratch, store: { writer, library } }) => {
  const items = [{ kind: "block", id: "b", role: "system", file: "../../../../settings.json" }];
  install(scratch, "project/.pi", "kit", { a: {}, nosy: { items } }, ["./stacks", "..", "./gone"]);
  const { revision } = library.get("a", TRUSTED).version;
  for (const write of [
    () => writer.save("a", {}, revision),
    () => writer.delete("a"),
    () => writer.rename("a", "b"),
    () => writer.save("package:new", {}),
  ])
    expect(write).toThrow("read-only");
  expect(() => requireLoaded(library.resolve({ id: "nosy" }, TRUSTED))).toThrow("lies outside");
  expect(library.folderDiagnostics(["project"]).map(({ code }) => code)).toEqual(["bad-package", "bad-package"]);
});

test("the example package loads, and a fork of its stack takes the text along", ({
  scratch,
  store: { writer, library },
}) => {
  scratch.write(
    "project/.pi/settings.json",
    JSON.stringify({ packages: [{ source: join(ROOT, "examples/team-package") }] }),
  );
  const { version, resolution } = library.get("package:release-notes", TRUSTED);
  const textsOf = (of: typeof resolution) => requireLoaded(of).stack.items.map(({ content }) => content);
  expect(library.list(TRUSTED).flatMap((entry) => entry.resolution.diagnostics)).toEqual([]);
  expect(textsOf(writer.copy(version, "mine").resolution)).toEqual(textsOf(resolution));
});
