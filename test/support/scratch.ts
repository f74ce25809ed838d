import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test as base, vi } from "vitest";
import { templateErrors } from "../../daemon/compiler/lint/content.ts";
import { createRegistry } from "../../daemon/compiler/registry.ts";
import { movedFolders, type Paths, pathsFor } from "../../daemon/lifecycle/paths.ts";
import type { Asker } from "../../daemon/store/activation.ts";
import { openStore } from "../../daemon/store/store.ts";

/** A caller who trusts the project, and has these macros besides the built-in ones. */
export function askerWith(...names: string[]): Asker {
  const macros = [...createRegistry().macros.values(), ...names.map((name) => ({ name, source: "a module" }))];
  return { trusted: true, judge: async (resolved) => resolved.locate(templateErrors(resolved.stack, macros)) };
}

export const TRUSTED = askerWith();
export const UNTRUSTED = { ...TRUSTED, trusted: false };

const FOLDERS = {
  project: "project/.pi/forge/prompt-stacks",
  legacy: "project/.pi/prompt-stacks",
  global: "home/.pi/forge/prompt-stacks",
};

type Folder = keyof typeof FOLDERS;

/** A project and a home folder on disk, with no daemon. */
export class Scratch {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "forge-")));
  readonly paths: Paths;

  constructor() {
    mkdirSync(join(this.root, "project"));
    vi.stubEnv("HOME", join(this.root, "home"));
    for (const name of Object.keys(movedFolders())) vi.stubEnv(name, undefined);
    this.paths = pathsFor(join(this.root, "project"));
    vi.unstubAllEnvs();
  }

  write(name: string, content: string | Uint8Array): string {
    const file = join(this.root, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  stackFile(stem: string, folder: Folder = "project"): string {
    return join(this.root, FOLDERS[folder], `${stem}.json`);
  }

  /** Writes a file's text, or a stack that may leave out its id and items. */
  writeStack(stem: string, content: string | object = {}, folder: Folder = "project"): string {
    const text = typeof content === "string" ? content : JSON.stringify({ id: stem, items: [], ...content });
    return this.write(join(FOLDERS[folder], `${stem}.json`), text);
  }

  readStack(stem: string, folder?: Folder): string {
    return readFileSync(this.stackFile(stem, folder), "utf8");
  }

  /** The store of a daemon that starts now. */
  openStore(onChange = () => {}) {
    return openStore(this.paths, onChange);
  }
}

export const test = base.extend<{ scratch: Scratch; store: ReturnType<Scratch["openStore"]> }>({
  // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
  scratch: async ({}, use) => {
    const scratch = new Scratch();
    await use(scratch);
    rmSync(scratch.root, { recursive: true, force: true });
  },
  store: ({ scratch }, use) => use(scratch.openStore()),
});
