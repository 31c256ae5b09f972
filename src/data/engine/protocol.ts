// The messages between the server and an engine process.
import type { ErrorCode } from "../../common/error-codes.ts";

export interface EngineLimits {
  queryTimeoutMs: number;
  /** What DuckDB may use for each account. The process is ended at a multiple of it. */
  queryMemoryBytes: number;
  querySpillBytes: number;
  /** The rows that one request returns, as JSON. */
  resultBytes: number;
  fileBytes: number;
  workbookBytes: number;
}

/** The engine process's only argument, as JSON. */
export interface EngineConfig {
  limits: EngineLimits;
  temporaryDirectory: string;
  /** A tenant's instance closes after this long without a request. */
  idleTimeoutMs: number;
}

/** Each tenant has a DuckDB instance of its own. */
export interface Tenant {
  /** The account's id. Absent for callers without a key. */
  id?: string;
  /** The directories that its instance can open. */
  directories: readonly string[];
}

export interface Progress {
  /** From 0 to 1. */
  fraction: number;
  message: string;
}

export type ServerMessage =
  | { type: "run"; requestId: number; tenant: Tenant; operation: string; input: unknown }
  | { type: "cancel"; requestId: number };

export interface SerializedError {
  code: ErrorCode;
  path: string;
  message: string;
  details: Record<string, unknown>;
}

export type EngineMessage =
  | { type: "result"; requestId: number; output: unknown }
  | { type: "error"; requestId: number; error: SerializedError }
  | { type: "progress"; requestId: number; progress: Progress }
  | { type: "stopping"; reason: StopReason };

/** Why the engine process ends itself: its memory, a query that ignores its interrupt, or a fatal error of DuckDB. */
export type StopReason = "memory" | "timeout" | "failure";
