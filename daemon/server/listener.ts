import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { LIMITS, megabytes } from "../../shared/limits.ts";
import type { Activity } from "../lifecycle/exit-watch.ts";

export interface Listener {
  port: number;
  token: string;
  close(): void;
}

export interface Routes {
  api: RequestListener;
  /** Needs no token: a browser cannot send one before it has the page. */
  pages?: RequestListener;
}

const REFUSALS = {
  UNAUTHORIZED: [401, -32001],
  FORBIDDEN: [403, -32003],
  NOT_FOUND: [404, -32004],
  PAYLOAD_TOO_LARGE: [413, -32013],
} as const;

/** Answers in tRPC's error format, so that typed clients get the same `data.code` as for any other failure. */
function refuse(response: ServerResponse, code: keyof typeof REFUSALS, message: string): void {
  const [httpStatus, rpcCode] = REFUSALS[code];
  response.writeHead(httpStatus, { "content-type": "application/json" });
  response.end(JSON.stringify({ error: { message, code: rpcCode, data: { code, httpStatus } } }));
}

/** The Host check stops DNS rebinding; the Origin check stops other pages, those on other local ports too. */
function isLocal({ headers: { host = "", origin }, socket }: IncomingMessage): boolean {
  const hosts = ["127.0.0.1", "localhost"].map((name) => `${name}:${socket.localPort}`);
  return hosts.includes(host) && (origin === undefined || origin === `http://${host}`);
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/** Listens on loopback with a new token, and checks each request once, ahead of all routing. */
export async function listen(port: number, routes: Routes, activity: Activity): Promise<Listener> {
  const token = randomBytes(32).toString("base64url");
  const expected = digest(`Bearer ${token}`);
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    if (!isLocal(request))
      return refuse(response, "FORBIDDEN", "Only this machine's own pages and programs may call pi-forge.");
    if (!request.url?.startsWith("/trpc/"))
      return routes.pages
        ? routes.pages(request, response)
        : refuse(response, "NOT_FOUND", "Procedures are under /trpc/.");
    if (!timingSafeEqual(digest(request.headers.authorization ?? ""), expected)) {
      return refuse(
        response,
        "UNAUTHORIZED",
        "The token is missing or out of date. pi-forge token prints the current one.",
      );
    }
    if (Number(request.headers["content-length"]) > LIMITS.rpcBodyBytes) {
      return refuse(
        response,
        "PAYLOAD_TOO_LARGE",
        `The request is larger than the limit of ${megabytes(LIMITS.rpcBodyBytes)}.`,
      );
    }
    response.once("close", activity.begin());
    routes.api(request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, token, close: () => server.close().closeAllConnections() };
}
