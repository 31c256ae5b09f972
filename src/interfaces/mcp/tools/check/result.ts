import type { CallToolResult } from "@modelcontextprotocol/server";
import { type Finding, sortBySeverity } from "../../../../check/findings.ts";
import {
  type AppReport,
  describeFinding,
  type Report,
  summarizeReport,
} from "../../../../check/report/report.ts";
import type { CheckResult } from "../../../../check/result.ts";
import { truncateText } from "../../../../common/text.ts";

const MAX_FINDINGS = 10;
const MAX_ENTRIES = 5;
const MAX_TREE_LENGTH = 3000;
const MAX_TEXT_LENGTH = 12_000;
const MAX_IMAGES = 6;

function formatFindings(findings: Finding[]): string[] {
  const omittedCount = findings.length - MAX_FINDINGS;
  const listed = sortBySeverity(findings).slice(0, MAX_FINDINGS);
  const lines = listed.map(
    (finding) =>
      `- ${describeFinding({ ...finding, message: truncateText(finding.message, 600) }).replaceAll("\n", "\n  ")}`,
  );
  return omittedCount > 0 ? [...lines, `- and ${omittedCount} more`] : lines;
}

function formatEvidence(result: CheckResult, treeLength: number): string[] {
  const formatOutcome = (name: string, ok: boolean) => `${name} ${ok ? "ok" : "failed"}`;
  const lists: [string, string[] | undefined][] = [
    ["Profiles", result.profiles?.map(({ profile, ok }) => formatOutcome(profile, ok))],
    ["Console errors", result.consoleErrors],
    ["Blocked requests", result.blockedRequests],
    ["Tools it called", result.widgetToolCalls.map(({ name, ok }) => formatOutcome(name, ok))],
    ["Messages it sent", result.messages],
  ];
  const lines = lists.flatMap(([title, entries = []]) => {
    const listed = entries.slice(0, MAX_ENTRIES).map((entry) => truncateText(entry, 200));
    const suffix = entries.length > MAX_ENTRIES ? ` and ${entries.length - MAX_ENTRIES} more` : "";
    return entries.length > 0 ? `${title}: ${JSON.stringify(listed)}${suffix}` : [];
  });
  if (result.steps?.length) lines.unshift(`Steps that passed: ${result.steps.filter(({ ok }) => ok).length}`);
  if (result.snapshot?.tree) lines.push(`It shows:\n${truncateText(result.snapshot.tree, treeLength)}`);
  return lines;
}

function formatAppReport(
  { toolName, findings, result, notRunBecause }: AppReport,
  treeLength: number,
): string[] {
  const size = result?.size ? `, ${result.size.width}x${result.size.height}` : "";
  const notRun = notRunBecause
    ? `not run, because ${notRunBecause}. Name it in toolName to run it`
    : "not rendered";
  const state = result ? `${result.ok ? "ok" : "not ok"} (${result.status}${size})` : notRun;
  return [
    `${truncateText(toolName, 100)}: ${state}`,
    ...formatFindings(findings),
    ...(result ? formatEvidence(result, treeLength) : []),
  ];
}

/** Returns no `structuredContent`: some hosts give the model `structuredContent` instead of the text, and others give it both. */
export function createCheckToolResult(report: Report): CallToolResult {
  const results = report.apps.flatMap(({ result }) => result ?? []);
  const treeLength = Math.max(300, Math.floor(MAX_TREE_LENGTH / results.length));
  // Apps with the most errors come first, so that truncation drops the others.
  const countErrors = ({ findings }: AppReport) =>
    findings.filter(({ severity }) => severity === "error").length;
  const sections = [
    [summarizeReport(report), ...formatFindings(report.findings)],
    ...report.apps
      .toSorted((a, b) => countErrors(b) - countErrors(a))
      .map((app) => formatAppReport(app, treeLength)),
  ];
  const text = truncateText(sections.map((lines) => lines.join("\n")).join("\n\n"), MAX_TEXT_LENGTH);
  const images = results
    .flatMap((result) => [result, ...(result.profiles ?? [])])
    .flatMap(({ screenshot }) => screenshot ?? [])
    .slice(0, MAX_IMAGES)
    .map(({ mimeType, base64 }) => ({ type: "image" as const, mimeType, data: base64 }));
  return { content: [{ type: "text", text }, ...images] };
}
