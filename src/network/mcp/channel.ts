import type { Transport } from "@modelcontextprotocol/client";
import { Refusal } from "../../common/errors.ts";
import { formatByteSize } from "../errors.ts";

/** An MCP transport, with the diagnostics and clean-up that a session needs. */
export interface Channel {
  transport: Transport;
  /** The server's name in error messages. It omits the path, query and arguments, which may contain secrets. */
  label: string;
  /** Returns text to append to an error message, such as the end of the server's standard error. */
  getDiagnostics(): string;
  /** Returns the error that closed the channel, if any. */
  getFailure(): Refusal | undefined;
  release(): Promise<void>;
}

export const MAX_MESSAGE_BYTES = 32 * 2 ** 20;

export function createUnreachableError(message: string, details?: Record<string, unknown>): Refusal {
  return new Refusal("SERVER_UNREACHABLE", { message, details });
}

export function createMessageSizeError(label: string): Refusal {
  return new Refusal("SERVER_ERROR", {
    message: `${label} sent a message of more than ${formatByteSize(MAX_MESSAGE_BYTES)}.`,
  });
}
