// The MCP SDK's transports call `JSON.parse` themselves, so long numbers are quoted in the stream that they read.
import { Transform } from "node:stream";
import { canLosePrecision, parseJson } from "./json.ts";

const LINE_FEED = 10;

/** Rewrites `json` so that `JSON.parse` gives what `parseJson` would. Invalid JSON is left for the transport to report. */
export function quoteLongNumbers(json: string): string {
  if (!canLosePrecision(json)) return json;
  try {
    return JSON.stringify(parseJson(json));
  } catch {
    return json;
  }
}

/**
 * Returns a function that takes the chunks of newline-delimited JSON and returns their complete lines, with long
 * numbers quoted. A line over `maxLineBytes` is passed on unfinished, so that the transport's own limit applies.
 */
export function createJsonLinesRewriter(maxLineBytes: number): (chunk: Buffer) => Buffer {
  let pending: Buffer[] = [];
  let pendingBytes = 0;
  return (chunk) => {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    if (end === 0 && pendingBytes + chunk.length <= maxLineBytes) {
      pending.push(chunk);
      pendingBytes += chunk.length;
      return Buffer.alloc(0);
    }
    const length = end || chunk.length;
    const lines = Buffer.concat([...pending, chunk.subarray(0, length)]);
    pending = [chunk.subarray(length)];
    pendingBytes = chunk.length - length;
    if (end === 0 || !canLosePrecision(lines.toString("latin1"))) return lines;
    return Buffer.from(lines.toString().split("\n").map(quoteLongNumbers).join("\n"));
  };
}

/** `createJsonLinesRewriter` as a Node.js stream. */
export function createJsonLinesTransform(maxLineBytes: number): Transform {
  const rewriteChunk = createJsonLinesRewriter(maxLineBytes);
  return new Transform({ transform: (chunk, _encoding, callback) => callback(null, rewriteChunk(chunk)) });
}

function rewriteEvent(event: string): string {
  if (!canLosePrecision(event)) return event;
  const lines = event.split("\n");
  const isData = (line: string) => line.startsWith("data:");
  const data = lines.filter(isData).map((line) => line.slice("data:".length));
  if (data.length === 0) return event;
  const dataLines = quoteLongNumbers(data.join("\n"))
    .split("\n")
    .map((line) => `data:${line}`);
  return [...lines.filter((line) => !isData(line)), ...dataLines].join("\n");
}

/** Quotes the long numbers in the `data` of each server-sent event. An unterminated last event is invalid, and dropped. */
export function createEventStreamRewriter(): TransformStream<string, string> {
  let pending = "";
  let previousCharacter = "";
  return new TransformStream({
    transform(chunk, controller) {
      const isSplitCrlf = previousCharacter === "\r" && chunk.startsWith("\n");
      const text = chunk.slice(isSplitCrlf ? 1 : 0).replace(/\r\n?/g, "\n");
      const endsEvent = text.includes("\n\n") || (/[\r\n]/.test(previousCharacter) && text.startsWith("\n"));
      previousCharacter = chunk.at(-1) ?? previousCharacter;
      pending += text;
      if (!endsEvent) return;
      const events = pending.split("\n\n");
      pending = events.pop() ?? "";
      for (const event of events) controller.enqueue(`${rewriteEvent(event)}\n\n`);
    },
  });
}
