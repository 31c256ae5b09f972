import { basename } from "node:path";
import type { Command } from "commander";
import { checkTarget, type ServerCheckOptions } from "../../../../app/checks.ts";
import { createAppContext } from "../../../../app/context.ts";
import { ANONYMOUS_CALLER } from "../../../../auth/permissions.ts";
import { formatJunitFailure, formatJunitReport } from "../../../../check/report/junit.ts";
import type { Report } from "../../../../check/report/report.ts";
import { formatTerminalReport, sanitizeTerminalText } from "../../../../check/report/terminal.ts";
import { Refusal } from "../../../../common/errors.ts";
import type { ServerTarget } from "../../../../network/mcp/connect.ts";
import { getSettings } from "../../options.ts";
import { type CheckFlags, parseCheckFlags } from "./flags.ts";
import { saveScreenshots, writeOutputFile } from "./output-files.ts";

const ERASE_LINE = "\r\u001b[2K";
const MAX_COLUMNS = 110;

/** Overwrites one line on a terminal, and otherwise prints a line for each stage. */
function printProgress(stage: string): void {
  const { isTTY, columns } = process.stderr;
  const line = `${sanitizeTerminalText(stage).replace(/\s+/g, " ")}…`;
  process.stderr.write(isTTY ? ERASE_LINE + line.slice(0, (columns || MAX_COLUMNS) - 1) : `${line}\n`);
}

/** The server and the browser run in process groups of their own, which Ctrl-C does not reach. */
function createInterruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () =>
      controller.abort(new Refusal("CANCELLED", { message: "The check was interrupted." })),
    );
  }
  return controller.signal;
}

async function checkWithProgress(target: ServerTarget, options: ServerCheckOptions, command: Command) {
  const context = createAppContext({ settings: getSettings(command) }, ANONYMOUS_CALLER, {
    isOperator: true,
    signal: createInterruptSignal(),
    progress: (_completedCount, _totalCount, stage) => printProgress(stage),
  });
  try {
    return await checkTarget(context, { target, options });
  } finally {
    if (process.stderr.isTTY) process.stderr.write(ERASE_LINE);
  }
}

function printReport(report: Report, flags: CheckFlags): void {
  if (flags.json) {
    // Screenshots are omitted, because `--screenshot` writes them to files.
    const output = flags.tool === undefined ? report : report.apps[0]?.result;
    const screenshots = new Set<unknown>(
      report.apps.flatMap(({ result }) =>
        [result, ...(result?.profiles ?? [])].map((each) => each?.screenshot),
      ),
    );
    console.log(JSON.stringify(output, (_key, value) => (screenshots.has(value) ? undefined : value), 2));
    return;
  }
  const { stdout } = process;
  const colour = Boolean(stdout.isTTY && stdout.hasColors());
  stdout.write(
    formatTerminalReport(report, { colour, columns: Math.min(stdout.columns || MAX_COLUMNS, MAX_COLUMNS) }),
  );
}

/** Returns whether the check passed. */
export async function runCheck(target: ServerTarget, flags: CheckFlags, command: Command): Promise<boolean> {
  const options = await parseCheckFlags(flags, command);
  const suiteName = target.transport === "http" ? new URL(target.url).host : basename(target.command);
  const report = await checkWithProgress(target, options, command).catch(async (error) => {
    if (!(error instanceof Refusal)) throw error;
    const { code, message, details } = error;
    if (flags.json) console.log(JSON.stringify({ code, message, details }, null, 2));
    if (flags.junit) await writeOutputFile(flags.junit, formatJunitFailure(suiteName, error));
    throw new Refusal(code, { message: sanitizeTerminalText(message), cause: error });
  });
  printReport(report, flags);
  if (flags.junit) await writeOutputFile(flags.junit, formatJunitReport(suiteName, report));
  if (flags.screenshot) await saveScreenshots(flags.screenshot, report);
  return report.ok;
}
