import { EventEmitter } from "node:events";
import { createRequire } from "node:module";
import type { Logger } from "pino";
import type { Settings } from "../config/settings.ts";

/** The events for the log and the metrics. No field contains a key, a URL or user data. */
export interface Events {
  request: [{ requestId: string; method: string; route: string; status: number; ms: number }];
  toolCall: [{ requestId?: string; tool: string; outcome: "ok" | "error"; ms: number }];
}

export function createEvents() {
  return new EventEmitter<Events>();
}

/** Creates a logger that writes JSON lines to standard error. Never log keys, secrets, query strings or user data. */
export function createLog({ logLevel }: Settings): Logger {
  const pino: typeof import("pino") = createRequire(import.meta.url)("pino");
  const formatters = { level: (level: string) => ({ level }) };
  return pino(
    { level: logLevel, base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters },
    process.stderr,
  );
}
