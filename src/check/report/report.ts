import { type Finding, hasNoErrors } from "../findings.ts";
import type { CheckResult } from "../result.ts";

export interface AppReport {
  toolName: string;
  resourceUri: string;
  /** The findings of the static checks and of the render. */
  findings: Finding[];
  /** Absent if it was not rendered. */
  result?: CheckResult;
  notRunBecause?: string;
}

/** The outcome of a run over one tool or over a whole server. */
export interface Report {
  /** Something was rendered, and no finding is an error. */
  ok: boolean;
  /** The findings that belong to no single app. */
  findings: Finding[];
  apps: AppReport[];
}

export function createReport(findings: Finding[], apps: AppReport[]): Report {
  const ok =
    apps.some((app) => app.result) && hasNoErrors([findings, ...apps.map((app) => app.findings)].flat());
  return { ok, findings, apps };
}

export function createToolReport(toolName: string, result: CheckResult): Report {
  return createReport([], [{ toolName, resourceUri: result.resourceUri, findings: result.findings, result }]);
}

export function formatNounCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function describeFinding({ severity, code, profile, message, fix }: Finding): string {
  return `${severity} ${code}${profile ? ` (${profile})` : ""}: ${message}\nFix: ${fix}`;
}

/** Summarizes a report in one line. */
export function summarizeReport({ ok, findings, apps }: Report): string {
  const allFindings = [findings, ...apps.map((app) => app.findings)].flat();
  const errorCount = allFindings.filter(({ severity }) => severity === "error").length;
  const renderedCount = apps.filter((app) => app.result).length;
  const skippedCount = apps.filter((app) => app.notRunBecause).length;
  const counts = [
    renderedCount > 0
      ? `${formatNounCount(renderedCount, "app")} checked in the browser`
      : "nothing was rendered",
    skippedCount > 0 && `${skippedCount} not run`,
    formatNounCount(errorCount, "error"),
    formatNounCount(allFindings.length - errorCount, "warning"),
  ];
  return `${ok ? "Passed" : "Failed"}: ${counts.filter(Boolean).join(", ")}.`;
}
