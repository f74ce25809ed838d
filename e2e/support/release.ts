import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PROTOCOL } from "../../shared/pi-protocol.ts";
import { type Project, ROOT } from "./project.ts";

/** The command of a copy of the package that calls itself another release. */
export function release(project: Project, version: string, protocol = PROTOCOL): string {
  const dist = join(project.root, version, "dist");
  const ours = JSON.parse(project.read(join(ROOT, "package.json"))).version;
  project.write(join(dist, "../package.json"), { type: "module" });
  cpSync(join(ROOT, "dist"), dist, { recursive: true });
  for (const file of ["cli.js", "daemon.js"].map((name) => join(dist, name))) {
    const renamed = project.read(file).replaceAll(`"${ours}"`, `"${version}"`);
    writeFileSync(file, renamed.replace(/protocol: (\d+|PROTOCOL)\b/, `protocol: ${protocol}`));
  }
  return join(dist, "bin.js");
}
