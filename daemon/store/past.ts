/** The project's stacks as they were at a commit. Only the files that they are made from are read out of git. */
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { quote } from "../../shared/text.ts";
import { configFiles, isInside, type Paths, projectPaths, type StackFolder } from "../lifecycle/paths.ts";
import { git, runChild } from "../runs/child.ts";
import type { Offer } from "./packages.ts";
import { openStore, type Store } from "./store.ts";
import { namedFiles } from "./whole.ts";

/** A copy of a project at one commit, which gets each file only when that is asked for. */
class Checkout {
  constructor(
    private readonly project: string,
    readonly root: string,
    private readonly commit: string,
  ) {}

  placeOf(path: string): string {
    return join(this.root, relative(this.project, path));
  }

  /** Writes a file of the copy, or a folder's JSON files. Returns false if the commit has no such thing. */
  async fetch(path: string): Promise<boolean> {
    if (!isInside(this.root, path) || path.includes("\n")) return false;
    const options = { cwd: this.project, signal: AbortSignal.timeout(LIMITS.planAnswerMs) };
    const input = `${this.commit}:./${relative(this.root, path).replaceAll(sep, "/")}\n`;
    const answer = await git(["cat-file", "--batch", "--follow-symlinks"], { ...options, input });
    const [header, object = "", type] = /^(\w+) (blob|tree) \d+\n/.exec(answer) ?? [];
    if (!header) return false;
    mkdirSync(type === "tree" ? path : dirname(path), { recursive: true });
    if (type === "blob") writeFileSync(path, answer.slice(header.length, -1));
    else {
      const names = (await git(["ls-tree", "-z", "--name-only", "--full-tree", object], options)).split("\0");
      for (const name of names) if (/^[^/\\]+\.json$/i.test(name)) await this.fetch(join(path, name));
    }
    return true;
  }
}

async function commitOf(project: string, ref: string): Promise<string> {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`];
  const signal = AbortSignal.timeout(LIMITS.planAnswerMs);
  const { exitCode, stdout, stderr } = await runChild("git", args, { cwd: project, signal });
  if (!exitCode) return stdout.trim();
  const cause = stderr.trim() || "Mend the name, or fetch it: a shallow clone lacks other branches and old commits.";
  throw new ForgeError("NOT_FOUND", `Git finds no commit ${quote(ref)} in ${project}. ${cause}`);
}

/** What the commit does not hold stays as it is today: global files, installed packages and the personal config. */
async function storeOf(checkout: Checkout, today: Paths, offer: Offer, state: string): Promise<Store> {
  const paths = projectPaths(checkout.root, state);
  for (const { dir } of paths.stackFolders) await checkout.fetch(dir);
  for (const { file, owner } of configFiles(today, true)) {
    const copy = checkout.placeOf(file);
    if (owner === "global" || (await checkout.fetch(copy)) || owner === "team" || !existsSync(file)) continue;
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(file, copy);
  }
  const folders: StackFolder[] = [];
  for (const folder of offer.folders) {
    const dir = checkout.placeOf(folder.dir);
    const owner = folder.package && { ...folder.package, root: checkout.placeOf(folder.package.root) };
    folders.push((await checkout.fetch(dir)) ? { ...folder, dir, package: owner } : folder);
  }
  const store = openStore(paths, () => undefined, { read: () => ({ ...offer, folders }) });
  const named = store.library.list({ trusted: true }).flatMap(({ version }) => namedFiles(version));
  for (const file of new Set(named.map((it) => it.file))) await checkout.fetch(file);
  return store;
}

/** Lends `use` the store of that commit. */
export async function atCommit<Result>(
  { paths, offer, ref }: { paths: Paths; offer: Offer; ref: string },
  use: (store: Store) => Promise<Result>,
): Promise<Result> {
  const commit = await commitOf(paths.project, ref);
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "pi-forge-past-")));
  const checkout = new Checkout(paths.project, join(scratch, "project"), commit);
  try {
    return await use(await storeOf(checkout, paths, offer, scratch));
  } catch (error) {
    const message = `At ${ref}: ${errorText(error).replaceAll(checkout.root, paths.project)}`;
    throw new ForgeError("UNPROCESSABLE_CONTENT", message);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
