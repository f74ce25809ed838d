import type { Diagnostic } from "./diagnostics.ts";

/** The stable codes that callers see as `error.data.code`. */
export type ErrorCode =
  | "BAD_REQUEST"
  | "FORBIDDEN"
  | "NOT_FOUND"
  | "CONFLICT"
  | "UNPROCESSABLE_CONTENT"
  | "PAYLOAD_TOO_LARGE"
  | "TIMEOUT"
  | "PRECONDITION_FAILED"
  | "SERVICE_UNAVAILABLE"
  | "INTERNAL_SERVER_ERROR";

/** In the query string, asks for refusals with status 200. A browser logs any other, and drafts often fail to compile. */
export const QUIET_PARAMETER = "quiet";

/** A failure whose message is written for the user. */
export class ForgeError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly diagnostics: Diagnostic[] = [],
  ) {
    super(message);
  }
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
