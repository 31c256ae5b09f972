import { Refusal } from "../common/errors.ts";

type CheckErrorCode =
  | "VALIDATION_ERROR"
  | "OAUTH_REQUIRED"
  | "FEATURE_NOT_SUPPORTED"
  | "RATE_LIMITED"
  | "SERVER_UNREACHABLE"
  | "TIMEOUT";

interface CheckErrorOptions extends ErrorOptions {
  message: string;
  /** The missing prerequisite, for `FEATURE_NOT_SUPPORTED`. It is exposed as `details.status`. */
  status?: "no_ui_resource" | "browser_unavailable";
}

/**
 * Thrown by the checker itself when a check has no verdict. Invalid options and connection failures are thrown as
 * its base class `Refusal`, so test `code` to handle all of them.
 *
 * @example
 * try {
 *   await checkApp(server, { toolName: "forecast" });
 * } catch (error) {
 *   if (error instanceof CheckError && error.details.status === "browser_unavailable") console.warn(error.message);
 *   else throw error;
 * }
 */
export class CheckError extends Refusal {
  override name = "CheckError";
  declare readonly code: CheckErrorCode;

  /**
   * @param code - The stable identifier of the error. `RATE_LIMITED` sets `details.retryAfter` to 1 second.
   * @param options - The message, and optionally the status and the cause.
   */
  constructor(code: CheckErrorCode, { status, ...options }: CheckErrorOptions) {
    const details = { ...(status && { status }), ...(code === "RATE_LIMITED" && { retryAfter: 1 }) };
    super(code, { ...options, details });
  }
}
