import { styleText } from "node:util";
import { truncateText } from "../../common/text.ts";
import { type Finding, hasNoErrors, sortBySeverity } from "../findings.ts";
import type { CheckResult, StepResult } from "../result.ts";
import { type AppReport, formatNounCount, type Report, summarizeReport } from "./report.ts";

export interface TerminalOptions {
  colour: boolean;
  columns: number;
}

type Style = "red" | "green" | "yellow" | "dim" | "bold";
type Formatter = {
  applyStyle(style: Style, text: string): string;
  wrapText(text: string, indent: number): string[];
};

const MAX_LIST_ENTRIES = 5;
const MAX_TREE_LINES = 12;

/** Replaces control and bidirectional characters, so that a widget's text cannot send terminal escape sequences. */
export function sanitizeTerminalText(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

const toSingleLine = (text: string, length: number) =>
  truncateText(sanitizeTerminalText(text).replace(/\s+/g, " "), length);

function wrapLine(line: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of line.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

function createFormatter({ colour, columns }: TerminalOptions): Formatter {
  return {
    applyStyle: (style, text) => (colour ? styleText(style, text, { validateStream: false }) : text),
    wrapText: (text, indent) =>
      sanitizeTerminalText(text)
        .split("\n")
        .flatMap((line) => wrapLine(line, Math.max(40, columns) - indent))
        .map((line) => " ".repeat(indent) + line),
  };
}

const formatStatusMark = (ok: boolean, { applyStyle }: Formatter) =>
  ok ? applyStyle("green", "✓") : applyStyle("red", "✗");

function formatFindings(findings: Finding[], { applyStyle, wrapText }: Formatter): string[] {
  return sortBySeverity(findings).flatMap(({ severity, code, profile, message, fix }) => [
    "",
    `  ${applyStyle(severity === "error" ? "red" : "yellow", severity)} ${code}${profile ? ` (${profile} profile)` : ""}`,
    ...wrapText(message, 4),
    ...wrapText(`Fix: ${fix}`, 4),
  ]);
}

function formatList(
  title: string,
  entries: string[] | undefined,
  { applyStyle }: Formatter,
  maxEntries = MAX_LIST_ENTRIES,
): string[] {
  if (!entries?.length) return [];
  const remainder = entries.length > maxEntries ? [`… and ${entries.length - maxEntries} more`] : [];
  return [
    "",
    `  ${applyStyle("dim", title)}`,
    ...[...entries.slice(0, maxEntries), ...remainder].map((entry) => `    ${entry}`),
  ];
}

function formatStep({ step: { kind, ...details }, ok }: StepResult, formatter: Formatter): string {
  return `${formatStatusMark(ok, formatter)} ${kind} ${toSingleLine(JSON.stringify(details), 120)}`;
}

function formatEvidence(result: CheckResult, formatter: Formatter): string[] {
  const shortenEntries = (entries: string[] | undefined) => entries?.map((entry) => toSingleLine(entry, 200));
  const tree = sanitizeTerminalText(result.snapshot?.tree ?? "")
    .split("\n")
    .filter(Boolean);
  const calls = result.widgetToolCalls.map(
    ({ name, ok }) => `${formatStatusMark(ok, formatter)} ${toSingleLine(name, 100)}`,
  );
  const profiles = result.profiles
    ?.map(({ profile, ok }) => `${formatStatusMark(ok, formatter)} ${profile}`)
    .join("  ");
  return [
    ...formatList(
      "Steps",
      result.steps?.map((step) => formatStep(step, formatter)),
      formatter,
      Number.POSITIVE_INFINITY,
    ),
    ...formatList("Profiles", profiles ? [profiles] : [], formatter),
    ...formatList("Console errors", shortenEntries(result.consoleErrors), formatter),
    ...formatList("Blocked requests", shortenEntries(result.blockedRequests), formatter),
    ...formatList("Tools that it called", calls, formatter),
    ...formatList("Messages that it sent", shortenEntries(result.messages), formatter),
    ...formatList(
      "What it shows",
      tree.map((line) => truncateText(line, 100)),
      formatter,
      MAX_TREE_LINES,
    ),
  ];
}

function formatHeadline(
  { toolName, findings, result, notRunBecause }: AppReport,
  formatter: Formatter,
): string {
  const name = formatter.applyStyle("bold", toSingleLine(toolName, 100));
  if (!result) {
    const state = notRunBecause ? `not run: ${toSingleLine(notRunBecause, 200)}` : "not rendered";
    return `${hasNoErrors(findings) ? formatter.applyStyle("yellow", "○") : formatStatusMark(false, formatter)} ${name}  ${state}`;
  }
  const { status, size, timings, ok } = result;
  const details = [status, size && `${size.width}×${size.height}`, `${timings.totalMs} ms`];
  return `${formatStatusMark(ok, formatter)} ${name}  ${formatter.applyStyle("dim", details.filter(Boolean).join(", "))}`;
}

function formatAdvice({ apps }: Report): string[] {
  const skippedApps = apps.filter((app) => app.notRunBecause);
  if (!skippedApps[0]) return [];
  const example = `--tool ${toSingleLine(skippedApps[0].toolName, 100)}`;
  const subject =
    skippedApps.length === 1 ? "it" : `one of the ${formatNounCount(skippedApps.length, "tool")}`;
  return [`A check runs the tool, side effects included. To run ${subject}, add ${example} and any --args.`];
}

export function formatTerminalReport(report: Report, options: TerminalOptions): string {
  const formatter = createFormatter(options);
  const server = `${hasNoErrors(report.findings) ? formatter.applyStyle("yellow", "!") : formatStatusMark(false, formatter)} ${formatter.applyStyle("bold", "The server")}`;
  const sections = [
    report.findings.length > 0 ? [server, ...formatFindings(report.findings, formatter)] : [],
    ...report.apps.map((app) => [
      formatHeadline(app, formatter),
      ...formatFindings(app.findings, formatter),
      ...(app.result ? formatEvidence(app.result, formatter) : []),
    ]),
    [
      formatter.applyStyle(report.ok ? "green" : "red", summarizeReport(report)),
      ...formatAdvice(report).flatMap((line) => formatter.wrapText(line, 0)),
    ],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}
