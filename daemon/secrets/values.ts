/** Which variables hold secrets, and the ways in which a secret is written. */
import { unescape } from "node:querystring";
import type { Span } from "../../shared/diagnostics.ts";
import type { Secret } from "../../shared/secrets.ts";

const MIN_CHARS = 8;
/** A shorter line of a long value may well stand in other text. */
const MIN_LINE_CHARS = 16;

const TELLING =
  /(?:(?<!mon|don|tur|hot|hoc|sort_|partition_|foreign_)keys?|token|secrets?|(?<!by|com|sur|over|multi)pass|passw(?:or)?ds?|passphrase|credentials?)\d*_|_(?:pw|pat|salt|creds)\d*_|._pwd_|_(?:auth|authorization|bearer|cookie)_$/;
/** Such a name tells about a secret, and does not hold it. */
const LOCATION =
  /_(?:path|file|dir|sock|host|url|uri|endpoint|name|ttl|issuer|audience|type|algorithm|expiry)_$|^_git_config_key_/;
const URL_PASSWORD =
  /\w:\/\/[^\s:/@]*:([^\s/]+|[^\s@]+)@|^[\w-]+:(\S+)@(?:tcp|unix)\(|\w:\/\/(?=[\w-]*\d)([\w-]{16,})@/g;
/** Of a URL's query, a connection string, a command line or JSON. */
const FIELD = /(?<![\w.-])([\w.-]{1,80})(?:=|\\?":\s*)(?=\\?["']?([^\s&;#"'\\]+))/g;
/** A name that ends in a number, as in `$ECRET2024`, is more likely a password. */
const REFERENCE = /^\$(?:\{[^}]*\}|(?!.*\d\d$)[A-Z_][A-Z_\d]*)$/;
const FALLBACK = /^\$\{\w+:?[-=](.+)\}$/;
const NAME_BEFORE = /([\w.-]+)["']?[ \t]*[=:][ \t]*["']?$/;
/** What development set-ups use as a password, and code uses as a word. */
const STOCK_WORD =
  /^(?:password|postgres|postgresql|changeme|database|localhost|production|development|rabbitmq|keycloak|minioadmin|administrator|disabled|required)$/i;

function isTelling(name: string): boolean {
  const words = `_${name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[^a-z\d]+/gi, "_")}_`.toLowerCase();
  return TELLING.test(words) && !LOCATION.test(words);
}

/** Masking `app` or `postgres` everywhere would blank ordinary text. */
export function isOrdinary(password: string): boolean {
  return password.length < 6 || /^[a-z]{1,8}$/.test(password) || STOCK_WORD.test(password);
}

/** In a URL, or as the whole value of a telling name. */
export function standsAsPassword(text: string, { start, end }: Span): boolean {
  if (text[start - 1] === ":" && text[end] === "@") return true;
  const [, name] = NAME_BEFORE.exec(text.slice(Math.max(start - 80, 0), start)) ?? [];
  return name !== undefined && isTelling(name) && !/[\w.(]/.test(text.charAt(end));
}

/** The secrets in one variable. With `counts`, its name need not be telling. Without a name, only its fields count. */
export function secretsIn(name: string, value: string, source: string, counts = false): Secret[] {
  const found = new Map<string, Secret>();
  const add = (text: string, isWord: boolean, label = name): void => {
    if (!REFERENCE.test(text) && !found.has(text))
      found.set(text, { name: label, source, text, ...(isWord && { isWord }) });
  };
  const addIfLong = (text = "", label?: string): void => {
    if (text.length >= MIN_CHARS) add(text, STOCK_WORD.test(text), label);
  };
  if (counts || isTelling(name)) {
    const listed = /s$/i.test(name) ? value.split(/\s*,\s*/) : [];
    for (const text of [value, FALLBACK.exec(value)?.[1], ...listed]) addIfLong(text);
  }
  for (const match of value.matchAll(URL_PASSWORD)) {
    const password = match.slice(1).join("");
    // A port, and then a path that has an @ in it.
    if (/^\d+\//.test(password)) continue;
    for (const text of [password, unescape(password)]) add(text, isOrdinary(text), name || "password");
  }
  for (const [, field = "", text] of value.matchAll(FIELD)) if (isTelling(field)) addIfLong(text, name || field);
  return [...found.values()];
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
