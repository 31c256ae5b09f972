import type { DuckDBConnection, DuckDBMaterializedResult } from "@duckdb/node-api";
import type { ParameterValue } from "../../plan.ts";
import type { EngineLimits, Progress } from "../protocol.ts";
import type { TableCache } from "./table-cache.ts";

/** All that one request uses in the engine process. Disposing of it releases its connection and its tables. */
export interface OperationContext extends AsyncDisposable {
  connection: DuckDBConnection;
  tables: TableCache;
  limits: EngineLimits;
  /** The time zone of `connection`, which `compilePlan` sets. Instants are printed in it. */
  timeZone: string;
  /** The real paths of the directories whose files the tenant may read. */
  directories: readonly string[];
  /** The tenant's directory for temporary files, which its instance can open. */
  temporaryDirectory: string;
  /** Aborts when the request is cancelled. */
  signal: AbortSignal;
  /** Disposed of when the request ends. */
  resources: AsyncDisposableStack;
  reportProgress(progress: Progress): void;
  /** Runs one statement within the limits. Only the `parameters` that it names are bound. Throws a `Refusal`. */
  runSql(sql: string, options?: StatementOptions): Promise<DuckDBMaterializedResult>;
}

export interface StatementOptions {
  parameters?: Record<string, ParameterValue>;
  /** The default is the query timeout. */
  timeoutMs?: number;
  /** Reports progress under this message while the statement runs. */
  progressMessage?: string;
}
