import { type ErrorCode, ForgeError } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";

/** The code of a refusal. An error without one means that the daemon was not reached. */
export function errorCode(error: unknown): ErrorCode | undefined {
  const ours = [error, ownValue(error, "cause")].find((candidate) => candidate instanceof ForgeError);
  return ours?.code ?? (ownValue(ownValue(error, "data"), "code") as ErrorCode | undefined);
}
