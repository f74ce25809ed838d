import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
const OWN_NODE = join(ROOT, ".toolchain", "node");
const WINDOWS = process.platform === "win32";

export function run(command, ...args) {
  const { status, signal } = spawnSync(command, args, { cwd: ROOT, stdio: "inherit", shell: WINDOWS });
  if (status !== 0 && signal !== "SIGINT") throw new Error(`"${[command, ...args].join(" ")}" failed.`);
}

function outputOf(command, ...args) {
  return spawnSync(command, args, { cwd: ROOT, encoding: "utf8" }).stdout ?? "";
}

export function modifiedAt(path) {
  return statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function putOnPath(dir) {
  process.env.PATH = dir + delimiter + process.env.PATH;
}

/** Pi needs Node 22.19. An older one on the PATH is left alone, and a newer one goes into an ignored folder. */
export function ensureNode() {
  const [major, minor] = outputOf("node", "-p", "process.versions.node").split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return;

  const bin = WINDOWS ? OWN_NODE : join(OWN_NODE, "bin");
  if (!outputOf(join(bin, "node"), "--version")) {
    if (!outputOf("micromamba", "--version")) {
      throw new Error("pi-forge needs Node 22.19 or newer. Install it from nodejs.org, or install micromamba.");
    }
    console.log("The Node on the PATH is too old for Pi. Taking Node 24 from conda-forge, into .toolchain/.");
    run("micromamba", "create", "-y", "-q", "-p", OWN_NODE, "--override-channels", "-c", "conda-forge", "nodejs=24");
  }
  putOnPath(bin);
}

/** Pi installs from git without the development packages, and the build needs them. */
export function ensurePackages() {
  const isCurrent = modifiedAt("node_modules/.package-lock.json") >= modifiedAt("package-lock.json");
  if (!isCurrent || !modifiedAt("node_modules/tsdown")) {
    run("npm", "ci", "--include=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund");
  }
  putOnPath(join(ROOT, "node_modules", ".bin"));
}

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = process.env.PATH.split(delimiter).flatMap((dir) => names.map((name) => join(dir, name)));
  return process.env.CHROMIUM ?? candidates.find((file) => existsSync(file));
}

/** Sets CHROMIUM to the system's browser. Where there is none to be had, Playwright brings its own. */
export function ensureChromium() {
  if (!findChromium() && process.getuid?.() === 0 && outputOf("apt-get", "--version")) {
    run("apt-get", "update", "-qq");
    run("apt-get", "install", "-y", "-qq", "--no-install-recommends", "chromium");
  }
  const found = findChromium();
  if (found) process.env.CHROMIUM = found;
  else run("playwright", "install", "chromium");
}
