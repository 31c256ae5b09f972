// Runs one statement with a timeout, and turns DuckDB's errors into refusals that name the limit.
import { DOUBLE, type DuckDBMaterializedResult } from "@duckdb/node-api";
import { getErrorMessage, Refusal } from "../../../common/errors.ts";
import { formatMegabytes } from "../../../common/text.ts";
import type { EngineLimits } from "../protocol.ts";
import type { OperationContext, StatementOptions } from "./context.ts";
import { stopEngine } from "./terminate.ts";

/** An interrupt that arrives before the statement has started is lost, so it is repeated. */
const POLL_INTERVAL_MS = 50;
const POLLS_PER_PROGRESS = 10;
/** DuckDB does not interrupt one call of a scalar function. After this many interrupts, the process ends. */
const MAX_INTERRUPT_COUNT = 80;

/** With `errors_as_json`, a message quotes none of the statement, and has the position as a field. */
function parseError(error: unknown): { message: string; byteOffset?: number } {
  const text = getErrorMessage(error);
  const [, json] = /^[^{]*(\{"exception_type".*\})$/s.exec(text) ?? [];
  if (!json) return { message: text };
  const { exception_type: type, exception_message: message, position } = JSON.parse(json);
  return { message: `${type} Error: ${message.trim()}`, byteOffset: position && Number(position) };
}

/** A refusal of the statement itself has the position in `sql` as `details.statementIndex`. */
function toRefusal(error: unknown, sql: string, limits: EngineLimits): Refusal {
  const { message, byteOffset } = parseError(error);
  // A fatal error invalidates the instance.
  if (message.startsWith("FATAL Error")) stopEngine("failure");
  if (!message.startsWith("Out of Memory Error")) {
    const details =
      byteOffset === undefined
        ? {}
        : { statementIndex: Buffer.from(sql).toString("utf8", 0, byteOffset).length };
    return new Refusal("INVALID_QUERY", { message, details });
  }
  const limit =
    limits.querySpillBytes > 0 && message.includes("max_temp_directory_size")
      ? `the spill limit of ${formatMegabytes(limits.querySpillBytes)} (--query-spill-bytes)`
      : `the memory limit of ${formatMegabytes(limits.queryMemoryBytes)} (--query-memory-bytes)`;
  return new Refusal("LIMIT_EXCEEDED", {
    message: `The query exceeded ${limit}. Filter or aggregate earlier.`,
  });
}

export async function runStatement(
  {
    connection,
    limits,
    signal,
    reportProgress,
  }: Pick<OperationContext, "connection" | "limits" | "signal" | "reportProgress">,
  sql: string,
  { parameters = {}, timeoutMs = limits.queryTimeoutMs, progressMessage }: StatementOptions = {},
): Promise<DuckDBMaterializedResult> {
  signal.throwIfAborted();
  const deadline = performance.now() + timeoutMs;
  let pollCount = 0;
  let interruptCount = 0;
  using _timer = setInterval(() => {
    if (signal.aborted || performance.now() > deadline) {
      connection.interrupt();
      if (++interruptCount === MAX_INTERRUPT_COUNT) stopEngine("timeout");
    } else if (progressMessage && ++pollCount % POLLS_PER_PROGRESS === 0)
      reportProgress({
        fraction: Math.max(0, connection.progress.percentage) / 100,
        message: progressMessage,
      });
  }, POLL_INTERVAL_MS);
  try {
    // DuckDB measures progress only for its progress bar.
    if (progressMessage)
      await connection.run("SET enable_progress_bar_print = false; SET enable_progress_bar = true");
    using statement = await connection.prepare(sql);
    const names = Array.from({ length: statement.parameterCount }, (_, index) =>
      statement.parameterName(index + 1),
    );
    for (const [index, name] of names.entries()) {
      const value = parameters[name] ?? null;
      // The driver binds every whole number as an integer, which 1e40 overflows.
      if (typeof value === "number" && !Number.isSafeInteger(value))
        statement.bindValue(index + 1, value, DOUBLE);
      else statement.bind({ [name]: value });
    }
    return await statement.run();
  } catch (error) {
    if (performance.now() <= deadline) throw toRefusal(error, sql, limits);
    throw new Refusal("TIMEOUT", {
      message: `The query exceeded the time limit of ${timeoutMs} ms (--query-timeout-ms).`,
    });
  }
}
