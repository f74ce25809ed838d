import { expect } from "vitest";
import { SecretSources } from "../../../daemon/secrets/sources.ts";
import { keepingSecrets } from "../../../shared/secrets.ts";
import { test } from "../../support/scratch.ts";

const listed = (sources: SecretSources, env = {}) =>
  sources.read(env).map(({ source, name, text }) => `${source} ${name} ${text}`);

test("reads every value that an env file shows, however it was saved", ({ scratch }) => {
  const lines = [
    "\uFEFFA_KEY=amber-0042 # a comment",
    "# A_KEY=older-0041",
    "export B_KEY = 'birch 密钥 43'",
    'C_KEY="cedar\\n0044"',
    "D_KEY=damson-0045#tail",
    'E_KEY="never closed',
    'F_KEY="fennel',
    '0047"',
    "G_KEY=${A_KEY}",
  ];
  scratch.write("project/.env", lines.join("\r\n"));
  expect(new SecretSources(scratch.paths.project, {}).read().map(({ text }) => text)).toEqual([
    "amber-0042",
    "older-0041",
    "birch 密钥 43",
    "cedar\\n0044",
    "cedar\n0044",
    "damson-0045#tail",
    "damson-0045",
    '"never closed',
    "fennel\r\n0047",
    "fennel\n0047",
  ]);
});

test("finds the files of subfolders and follows changes, but not examples or packages", ({ scratch }) => {
  const sources = new SecretSources(scratch.paths.project, { files: ["keys/*.txt"], env: ["LICENCE"] });
  for (const name of [".env.example", ".env.local.sample", "node_modules/x/.env", ".env/pyvenv.cfg"])
    scratch.write(`project/${name}`, "A_KEY=amber-0042");
  expect(listed(sources)).toEqual([]);
  scratch.write("project/apps/web/.env.local", "B_KEY=birch-0043");
  scratch.write("project/keys/mail.txt", "C_KEY=cedar-0044");
  expect(listed(sources, { LICENCE: "elder-0046", EDITOR: "/usr/bin/vi" })).toEqual([
    "keys/mail.txt C_KEY cedar-0044",
    "apps/web/.env.local B_KEY birch-0043",
    "env LICENCE elder-0046",
  ]);
  expect(
    listed(new SecretSources(scratch.paths.project, { files: false, env: false }), { A_KEY: "amber-0042" }),
  ).toEqual([]);
});

test("names a file that is not UTF-8", ({ scratch }) => {
  scratch.write("project/.env", Buffer.from("\uFEFFA_KEY=amber-0042", "utf16le"));
  expect(() => new SecretSources(scratch.paths.project, {}).read()).toThrow(/\.env cannot be read: .*UTF-8/);
});

test("joined settings are no looser than either", () => {
  const loose = { files: false, env: ["PIN"], detect: false, patterns: ["b"], allow: ["A", "B"], restoreIn: ["*"] };
  expect(keepingSecrets({ patterns: ["a"], allow: ["A"] }, loose)).toEqual({
    files: true,
    env: ["PIN"],
    detect: true,
    patterns: ["a", "b"],
    allow: ["A"],
    restoreIn: [],
  });
});

test.for([
  "A_PASSWORD='$UPER_SECRET_99'|$UPER_SECRET_99",
  'A_PASSWORD="${A_PASSWORD:-amber-0042}"|amber-0042',
  "A_PASSWORD=#amber-0042|#amber-0042",
  "export X=1 A_TOKEN=amber-0042|amber-0042",
  "declare -x A_TOKEN=amber-0042|amber-0042",
  "A_TOKEN: amber-0042|amber-0042",
  "# old: A_TOKEN=amber-0042|amber-0042",
  '; DBPASS="amber-0042";|amber-0042',
  'DB="Password=amber-0042;Server=db"|amber-0042',
  'PG="host=db password=amber-0042 port=1"|amber-0042',
  "DSN=app:amber-0042@tcp(db:3306)/shop|amber-0042",
  "REMOTE=https://amber0042amber0042@git.example.com/a.git|amber0042amber0042",
  'CONFIG={"password":"amber-0042"}|amber-0042',
  "JAVA_OPTS=-Ddb.password=amber-0042|amber-0042",
  "A_KEYS=amber-0042,birch-0043|amber-0042,birch-0043|amber-0042|birch-0043",
  "# The API key: ask the harbour office",
  "A_KEY=# ask the harbour office",
  "SECRET_NAME=harbour-office",
  "SORT_KEY=created_at",
])("finds the secrets of %s", (row, { scratch }) => {
  const [line, ...values] = row.split("|");
  scratch.write("project/.env", `${line}\r\n`);
  expect(new SecretSources(scratch.paths.project, {}).read().map(({ text }) => text)).toEqual(values);
});

test("a file can be left out, but not from under a layer", ({ scratch }) => {
  scratch.write("project/old/.env", Buffer.from("# café", "latin1"));
  const settings = { files: ["!old/*"] };
  expect(new SecretSources(scratch.paths.project, settings).read()).toEqual([]);
  expect(keepingSecrets({}, settings)?.files).toBe(true);
});
