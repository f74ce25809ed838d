import type { Span } from "../../shared/diagnostics.ts";

export interface Credential extends Span {
  /** Such as `github`, `privatekey` or `api-key`. */
  kind: string;
}

/** Not inside a word, though the end of `\n`, `%20` or a colour code looks like one. */
const START = String.raw`(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,12}m)`;
/** Lower-case words make a name, such as `hf_hub_download_with_retries`, and no key. */
const NO_NAME = String.raw`(?!(?:[a-z]{1,15}\d{0,3}[-_]){0,20}[a-z]{1,15}\d{0,3}(?![\w-]))`;
const KEY_PREFIX = "[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xai-|gsk_|hf_|npm_|AIza";
const LINE_BREAK = String.raw`(?:\s|\\[rn]){1,40}`;

/** What secretlint passes over: keys with no checkable form, and those that an excerpt has cut short. */
const SHAPES = Object.entries({
  "api-key": String.raw`${START}(?<secret>(?:${KEY_PREFIX})${NO_NAME}[\w-]{16,})`,
  aws: String.raw`${START}(?<secret>(?:AKIA|ASIA)[A-Z\d]{16})\b`,
  "aws-secret": String.raw`(?:SECRET_?ACCESS_?KEY|[Ss]ecret_?[Aa]ccess_?[Kk]ey)["'\s:=>]{1,20}(?<secret>[A-Za-z\d/+]{40})`,
  jwt: String.raw`(?<![\w-])(?<secret>eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})`,
  bearer: String.raw`\bBearer (?<secret>${NO_NAME}[\w.~+/-]{16,}=*)`,
  privatekey: String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?<secret>(?:${LINE_BREAK}[A-Za-z\d+/=]{20,}){1,400}(?:${LINE_BREAK}(?:[A-Za-z\d+/=]+(?:${LINE_BREAK}|(?=…)))?(?=-----END|…))?)`,
}).map(([kind, source]) => ({ kind, shape: new RegExp(source, "dg") }));

/** secretlint marks a whole URL or key file. Only this part of it is secret. */
const SECRET_PART = /^[\w+:]+:\/\/[^:/]*:(.+)@[^@]*$|^-----BEGIN[^-]*-----(.+)-----END[^-]*-----$/ds;

function narrowed(found: Credential, text: string): Credential {
  const [, password, body] = SECRET_PART.exec(text.slice(found.start, found.end))?.indices ?? [];
  const [from, to] = password ?? body ?? [0, found.end - found.start];
  return { kind: found.kind, start: found.start + from, end: found.start + to };
}

/** The credentials in a text, in order and without overlaps. */
export async function findCredentials(text: string): Promise<Credential[]> {
  const { scan } = await import("./secretlint.ts");
  const found = (await scan(text)).map((credential) => narrowed(credential, text));
  for (const { kind, shape } of SHAPES) {
    for (const { indices } of text.matchAll(shape)) {
      const [start = 0, end = 0] = indices?.groups?.secret ?? [];
      found.push({ kind, start, end });
    }
  }
  const merged: Credential[] = [];
  for (const credential of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && credential.start < last.end) last.end = Math.max(last.end, credential.end);
    else merged.push(credential);
  }
  return merged;
}
