import type { ErrorCode } from "./error-codes.ts";

/** What was wrong with some input, where, and what would be right. Its reader is often a model. */
export interface Problem {
  code: ErrorCode;
  /** The path of the wrong value in the input, such as `data.stops.0.eta`. The root is `""`. */
  path: string;
  message: string;
}

export interface RefusalOptions extends ErrorOptions {
  message: string;
  /** As in `Problem`. The default is the root. */
  path?: string;
  /** Further fields of the error as the caller sees it, such as `violations`. */
  details?: Record<string, unknown>;
}

/**
 * An error that the caller is meant to see. Any other error is a defect of Vitrine, and is only logged.
 * @example
 * try {
 *   renderHtml({ kind: "tabel", data: [] });
 * } catch (error) {
 *   if (error instanceof Refusal) console.error(error.code, error.path, error.message);
 * }
 */
export class Refusal extends Error implements Problem {
  override name = "Refusal";
  readonly code: ErrorCode;
  readonly path: string;
  readonly details: Record<string, unknown>;

  /**
   * @param code The stable identifier of the error.
   * @param options The message, and optionally the path, details and cause. The cause is never sent to a caller.
   */
  constructor(code: ErrorCode, { message, path = "", details = {}, ...options }: RefusalOptions) {
    super(message, options);
    this.code = code;
    this.path = path;
    this.details = details;
  }

  toJSON(): Problem {
    return { code: this.code, path: this.path, message: this.message, ...this.details };
  }
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasErrorCode(error: unknown, code: ErrorCode): error is Refusal {
  return error instanceof Refusal && error.code === code;
}
