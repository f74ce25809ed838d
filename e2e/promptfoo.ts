/** `node e2e/promptfoo.ts FOLDER` runs the example config in the real promptfoo that is installed in that folder. */
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { Project, ROOT } from "./support/project.ts";
import { prepareRuns } from "./support/runs.ts";

const promptfoo = resolve(process.argv[2] ?? ".", "node_modules/promptfoo/dist/src/entrypoint.js");
const OFF = ["TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION"].map((name) => [`PROMPTFOO_DISABLE_${name}`, "1"]);
/** With its telemetry off, promptfoo still reports that it is off. So only loopback is reached. */
const NO_NETWORK = `import { Socket } from "node:net";
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (...args) {
    if (args.flat()[0]?.host === "127.0.0.1") return connect.apply(this, args);
    process.nextTick(() => this.destroy(new Error("This test is offline.")));
    return this;
  };`;

const project = await Project.create();
try {
  prepareRuns(project);
  project.write("package.json", { scripts: { test: "grep fixed cart.js" } });
  project.write(".npmrc", "update-notifier=false\n");
  project.write("cart.js", "// broken\n");
  mkdirSync(project.path("node_modules"));
  symlinkSync(ROOT, project.path("node_modules/pi-forge"));
  copyFileSync(join(ROOT, "examples/promptfoo/promptfooconfig.yaml"), project.path("promptfooconfig.yaml"));
  await project.cli("init", "thrifty");
  const fix = { name: "write", args: { path: "cart.js", content: "// fixed\n" } };
  project.provider.willReply({ text: "I give up." }, { call: fix }, { text: "Fixed." });

  const args = ["eval", "--no-share", "--max-concurrency", "1", "--output", project.path("~/results.json")];
  const offline = `--import=${project.write("~/offline.mjs", NO_NETWORK)}`;
  const { stdout, stderr } = await project.node([offline, promptfoo, ...args], Object.fromEntries(OFF));
  console.log(stdout, stderr);
  const [none, thrifty] = JSON.parse(project.read("~/results.json")).results.results;
  assert.deepEqual(
    [none.success, none.response.output, none.response.metadata.check.passed],
    [false, "I give up.", false],
  );
  assert.deepEqual(
    [thrifty.success, thrifty.response.output, thrifty.response.tokenUsage.total],
    [true, "Fixed.", 210],
  );
  assert.equal(thrifty.cost.toFixed(3), "0.138");
  assert.match(thrifty.response.metadata.diff, /\+\/\/ fixed/);
  console.log("promptfoo got each run's reply, usage, cost, check and diff.");
} finally {
  await project.close();
}
