import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { matchesPattern } from "../../shared/policy.ts";
import type { Secret } from "../../shared/secrets.ts";
import type { SecretSettings } from "../../shared/secrets-schema.ts";
import { expandHome } from "../lifecycle/paths.ts";
import { decodeText, readBytes, stampOf } from "../store/files.ts";
import { secretsIn } from "./values.ts";

/** Each is looked at for every request. */
const MOST_FOLDERS = 1000;
const SKIPPED_FOLDER = /^(?:\.(?!devcontainer$|docker$|config$).*|node_modules|vendor|venv|target|__pycache__)$/;
const ENV_FILE = /^\.env(?:rc)?(?:[._-].*)?$|\.env$|^\.dev\.vars$/i;
const NO_VALUES =
  /(?:^|[._-])(?:examples?|sample|template|tmpl|tpl|dist|schema)(?:[._-]|$)|\.(?:[cm]?[jt]s|swp|gpg|enc|age)$/i;

/** Unlike a loader, this wants every value that the file shows: shadowed, commented out, and as it is written. */
const ASSIGNMENT =
  /^[ \t#;]*(?:(?:export|set|declare -x)[ \t]+)?([\p{L}\w.-]+)[ \t]*(?:=|:(?<!#.{0,200})[ \t])[ \t]*(?="((?:\\[^]|[^"\\])*)"[ \t;]*(?:#|$)|'([^']*)'[ \t;]*(?:#|$)|`([^`]*)`|(.*))/gmu;

type Variable = [name: string, value: string];

function variablesIn(text: string): Variable[] {
  const assigned = [...text.matchAll(ASSIGNMENT)].flatMap(([, name = "", double, single, backtick, bare = ""]) => {
    const written = double ?? single ?? backtick ?? bare.replace(/^#.*\s\S.*|\s#.*/, "").trim();
    const unescaped = double?.replace(/\\([n"\\$])/g, (_escape, char: string) => (char === "n" ? "\n" : char));
    // Loaders disagree on whether a # ends a bare value.
    const loaded = bare ? written.replace(/#.*/, "") : (unescaped ?? written).replaceAll("\r\n", "\n");
    return [...new Set([written, loaded])].map((value): Variable => [name, value]);
  });
  const remarks = text.match(/^[ \t]*#[^=\n]*[\w:][ \t]+[\w.-]+=.*/gm) ?? [];
  return [...assigned, ...remarks.map((line): Variable => ["", line])];
}

export function isEnvFile(path: string): boolean {
  return ENV_FILE.test(basename(path)) && !NO_VALUES.test(basename(path));
}

function listed(setting: SecretSettings["files"]): string[] {
  return Array.isArray(setting) ? setting : [];
}

/** Remembers what was read from a path until that changes. */
function untilChanged<Value>(read: (path: string) => Value): (path: string) => Value {
  const known = new Map<string, { stamp: string; value: Value }>();
  return (path) => {
    const stamp = stampOf(path);
    let entry = known.get(path);
    if (entry?.stamp !== stamp) known.set(path, (entry = { stamp, value: read(path) }));
    return entry.value;
  };
}

/** The secrets of a project's files and of an environment. It looks at each use, since a watcher could be late. */
export class SecretSources {
  private readonly listing = untilChanged((dir) => this.list(dir));
  private readonly secretsOfFile = untilChanged((file) => this.readFile(file));
  private ofEnv = { json: "", secrets: [] as Secret[] };

  constructor(
    private readonly project: string,
    private readonly settings: SecretSettings,
  ) {}

  /** `named` has the files that calls have named, wherever they are. */
  read(env: NodeJS.ProcessEnv = {}, cwd = this.project, named: Iterable<string> = []): Secret[] {
    const files =
      this.settings.files === false
        ? []
        : [...new Set([...this.files(cwd), ...named])].filter((file) => !this.isListed(file, "!"));
    return [...files.flatMap(this.secretsOfFile), ...(this.settings.env === false ? [] : this.readEnv(env))];
  }

  private files(cwd: string): string[] {
    const folders = new Set([this.project, cwd]);
    const files: string[] = [];
    for (const dir of folders) {
      const listing = this.listing(dir);
      files.push(...listing.files);
      for (const folder of listing.folders.slice(0, MOST_FOLDERS - folders.size)) folders.add(folder);
    }
    const added = listed(this.settings.files)
      .filter((path) => !path.startsWith("!"))
      .map((path) => resolve(this.project, expandHome(path)));
    return [...files, ...added];
  }

  private list(dir: string): { files: string[]; folders: string[] } {
    const isWanted = (file: string): boolean => isEnvFile(file) || this.isListed(file);
    try {
      const entries = readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
      const folders = entries.filter((entry) => entry.isDirectory() && !SKIPPED_FOLDER.test(entry.name));
      return {
        files: entries.map(({ name }) => join(dir, name)).filter(isWanted),
        folders: folders.map(({ name }) => join(dir, name)),
      };
    } catch {
      // Such as a database's volume. Pi's tools cannot look into it either.
      return { files: [], folders: [] };
    }
  }

  private readFile(file: string): Secret[] {
    if (!existsSync(file) || !statSync(file).isFile()) return [];
    try {
      return this.secretsOf(variablesIn(decodeText(readBytes(file))), this.nameOf(file));
    } catch (error) {
      const remedy = `If it holds no secret, put "!${this.nameOf(file)}" in secrets.files.`;
      throw new ForgeError("BAD_REQUEST", `${file} cannot be read: ${errorText(error)} ${remedy}`);
    }
  }

  private readEnv(env: NodeJS.ProcessEnv): Secret[] {
    const variables = Object.entries(env as Record<string, string>);
    const json = JSON.stringify(variables);
    if (json !== this.ofEnv.json) this.ofEnv = { json, secrets: this.secretsOf(variables.sort(), "env") };
    return this.ofEnv.secrets;
  }

  /** A name in `allow` counts too, so that the masker learns which value to leave alone. */
  private secretsOf(variables: Variable[], source: string): Secret[] {
    const names = [...listed(this.settings.env), ...(this.settings.allow ?? [])];
    const counts = (name: string): boolean => names.some((pattern) => matchesPattern(pattern, name));
    return variables.flatMap(([name, value]) => secretsIn(name, value, source, counts(name)));
  }

  private isListed(file: string, mark = ""): boolean {
    const patterns = listed(this.settings.files).filter((pattern) => pattern.startsWith(mark));
    return patterns.some((pattern) => matchesPattern(pattern, mark + this.nameOf(file)));
  }

  private nameOf(file: string): string {
    return relative(this.project, file).replaceAll(sep, "/");
  }
}
