import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import sirv from "sirv";

/** Vite writes this into the page. CodeMirror makes style elements, and they need a nonce. */
const NONCE_PLACEHOLDER = "__CSP_NONCE__";

function contentSecurityPolicy(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/** Serves the editor's built files. */
export function createPages(dir: string): RequestListener {
  const page = readFileSync(join(dir, "index.html"), "utf8");
  // `dev` looks each file up anew. Otherwise a rebuild that removes one would crash the daemon.
  const assets = sirv(dir, { dev: true, etag: true });
  return (request, response) => {
    const nonce = randomBytes(16).toString("base64");
    response.setHeader("content-security-policy", contentSecurityPolicy(nonce));
    response.setHeader("x-content-type-options", "nosniff");
    response.setHeader("referrer-policy", "no-referrer");
    if (request.url?.split("?")[0] !== "/") return assets(request, response);
    response.writeHead(200, { "content-type": "text/html; charset=utf-8", "cache-control": "no-store" });
    response.end(page.replaceAll(NONCE_PLACEHOLDER, nonce));
  };
}
