/** Which variables hold secrets, and the ways in which a secret is written. */
import { unescape } from "node:querystring";
import type { Secret } from "../../shared/secrets.ts";

const MIN_CHARS = 8;
/** A shorter line of a long value may well stand in other text. */
const MIN_LINE_CHARS = 16;

const TELLING =
  /(?:(?<!mon|don|tur|hot|hoc)keys?|token|secrets?|passw(?:or)?ds?|passphrase|credentials?)\d*_|_(?:pass|pw|pat|salt|creds)\d*_|._pwd_|_(?:auth|authorization|bearer|cookie)_$/;
/** Such a name tells where a secret is, and does not hold it. */
const LOCATION = /_(?:path|file|dir|sock|host|url|uri|endpoint)_$|^_git_config_key_/;
const URL_PASSWORD = /\w:\/\/[^\s:/@]*:([^\s/]+|[^\s@]+)@/g;
const URL_PARAMETER = /[?&;]([\w-]+)=([^\s&;#]+)/g;
const REFERENCE = /^\$(?:\{[^}]*\}|[A-Z_][A-Z_\d]*)$/;

function isTelling(name: string): boolean {
  const words = `_${name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[^a-z\d]+/gi, "_")}_`.toLowerCase();
  return TELLING.test(words) && !LOCATION.test(words);
}

/** Masking `app` or `postgres` everywhere would blank ordinary text. */
export function isOrdinary(password: string): boolean {
  return password.length < 6 || /^[a-z]{1,8}$/.test(password);
}

/** The secrets in one variable. With `counts`, its name need not be telling. */
export function secretsIn(name: string, value: string, source: string, counts = false): Secret[] {
  const found: Secret[] = [];
  if (value.length >= MIN_CHARS && (counts || isTelling(name))) found.push({ name, source, text: value });
  for (const [, password = ""] of value.matchAll(URL_PASSWORD)) {
    // A port, and then a path that has an @ in it.
    if (/^\d+\//.test(password)) continue;
    for (const text of new Set([password, unescape(password)]))
      found.push({ name, source, text, ...(isOrdinary(text) && { inUrl: true }) });
  }
  for (const [, parameter = "", text = ""] of value.matchAll(URL_PARAMETER)) {
    if (text.length >= MIN_CHARS && isTelling(parameter)) found.push({ name, source, text });
  }
  return found.filter(({ text }) => !REFERENCE.test(text));
}

function hex(char: string, digits: number): string {
  return char.charCodeAt(0).toString(16).padStart(digits, "0");
}

function jsonEscaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Encoders differ in what they escape. */
function jsonForms(text: string): string[] {
  const plain = jsonEscaped(text);
  const escaping = (chars: RegExp): string => plain.replace(chars, (char) => `\\u${hex(char, 4)}`);
  return [plain, jsonEscaped(plain), plain.replaceAll("/", "\\/"), escaping(/[^ -~]/g), escaping(/[<>&]/g)];
}

function urlForms(text: string): string[] {
  const plain = encodeURIComponent(text.toWellFormed());
  const strict = plain.replace(/[!'()*]/g, (char) => `%${hex(char, 2).toUpperCase()}`);
  return [
    plain,
    strict,
    strict.replaceAll("%2F", "/"),
    strict.replaceAll("%20", "+"),
    encodeURI(text.toWellFormed()),
    new URLSearchParams({ v: text }).toString().slice("v=".length),
  ].flatMap((form) => [form, form.replace(/%../g, (escape) => escape.toLowerCase())]);
}

/** Each form gets a placeholder of its own, so that each is restored as it was. */
export function formsOf(secret: Secret): Secret[] {
  const { text } = secret;
  if (/^[\w.-]*$/.test(text)) return [secret];
  // `grep` and a read that starts in the middle show single lines.
  const lines = text.split("\n").map((line) => line.trim());
  const forms = {
    json: jsonForms(text),
    url: urlForms(text),
    line: lines.length > 1 ? lines.filter((line) => line.length >= MIN_LINE_CHARS && !line.startsWith("-----")) : [],
  };
  return [
    secret,
    ...(["json", "url", "line"] as const).flatMap((form) =>
      [...new Set(forms[form])].map((written) => ({ ...secret, form, text: written })),
    ),
  ];
}
