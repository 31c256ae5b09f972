import { basename } from "node:path";
import { ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import type { Refusal } from "../../common/errors.ts";
import { createJsonLinesRewriter } from "../../common/json-stream.ts";
import {
  type Channel,
  createMessageSizeError,
  createUnreachableError,
  MAX_MESSAGE_BYTES,
} from "./channel.ts";
import type { ServerProcess } from "./server-process.ts";

/** The SDK's stdio transport signals only its direct child, after two seconds, and hides the exit code. */
export function createStdioChannel(
  command: string,
  serverProcess: ServerProcess,
  preservesDigits = false,
): Channel {
  const label = `The server (${basename(command)})`;
  const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
  const rewriteChunk = preservesDigits ? createJsonLinesRewriter(MAX_MESSAGE_BYTES) : undefined;
  let failure: Refusal | undefined;
  let hasOutput = false;
  let hasMessage = false;

  function failChannel(cause: Refusal): void {
    failure ??= cause;
    transport.onclose?.();
  }

  function dispatchMessages(): void {
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (message === null) return;
        hasMessage = true;
        transport.onmessage?.(message);
      } catch {
        // A JSON line that is not a JSON-RPC message is log output, which hosts also skip.
      }
    }
  }

  function receiveChunk(chunk: Buffer): void {
    if (failure) return;
    hasOutput = true;
    try {
      buffer.append(rewriteChunk?.(chunk) ?? chunk);
      dispatchMessages();
    } catch {
      failChannel(createMessageSizeError(label));
    }
  }

  const transport: Transport = {
    async start() {
      serverProcess.stdout.on("data", receiveChunk);
      serverProcess.exited.then((exitDescription) =>
        failChannel(createUnreachableError(`${label} ${exitDescription}.`)),
      );
    },
    async send(message) {
      serverProcess.stdin.write(serializeMessage(message));
    },
    async close() {
      transport.onclose?.();
    },
  };

  function getDiagnostics(): string {
    const stderrTail = serverProcess.getStderrTail();
    const hint =
      hasOutput && !hasMessage
        ? " It printed text but no MCP message. Does it need an option such as --stdio?"
        : "";
    return stderrTail ? `${hint} Its standard error ended with:\n${stderrTail}` : hint;
  }

  return { transport, label, getDiagnostics, getFailure: () => failure, release: serverProcess.terminate };
}
