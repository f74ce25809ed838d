// Switches every Pi of this project to another stack when the git branch changes. Runs until Ctrl+C.
//
//   node follow-branch.mjs review/=reviewer docs/=translator =default
//
// Each argument is PREFIX=STACK. The first prefix that the branch starts with wins; with no match, no stack is used.
import { execFileSync } from "node:child_process";
import { watchFile } from "node:fs";
import { connect } from "pi-forge/client";

const routes = process.argv.slice(2).map((route) => route.split("="));
const git = (...args) => execFileSync("git", args, { encoding: "utf8" }).trim();
const forge = await connect();

async function follow() {
  const branch = git("branch", "--show-current");
  const [, id = "none"] = routes.find(([prefix]) => branch.startsWith(prefix)) ?? [];
  try {
    const pis = await forge.sessions.activate.mutate({ id, all: true });
    for (const pi of pis) console.log(`${branch}: Pi ${pi.id} ${pi.error ?? `uses ${id}`}`);
  } catch (error) {
    console.error(`${branch}: ${error.message}`);
  }
}

watchFile(git("rev-parse", "--git-path", "HEAD"), { interval: 300 }, follow);
await follow();
