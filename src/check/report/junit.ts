import type { Problem } from "../../common/errors.ts";
import type { Finding } from "../findings.ts";
import { type AppReport, describeFinding, type Report } from "./report.ts";

interface TestCase {
  name: string;
  durationMs?: number | undefined;
  outcome?:
    | { tag: "failure" | "error" | "skipped"; type?: string; message: string; text?: string }
    | undefined;
  output?: string;
}

/** XML 1.0 cannot represent most control characters or unpaired surrogates. */
const INVALID_XML_CHARACTERS = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function escapeXml(text: string, specialCharacters: RegExp): string {
  return text
    .replace(INVALID_XML_CHARACTERS, "\ufffd")
    .replace(specialCharacters, (character) => `&#${character.charCodeAt(0)};`);
}

const escapeXmlText = (text: string) => escapeXml(text, /[&<>\r]/g);

function formatElement(
  tag: string,
  attributes: Record<string, string | number | undefined>,
  content = "",
): string {
  const attributeText = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}="${escapeXml(String(value), /[&<>"\t\n\r]/g)}"`)
    .join("");
  return content ? `<${tag}${attributeText}>${content}</${tag}>` : `<${tag}${attributeText}/>`;
}

function createTestCase(name: string, findings: Finding[]): TestCase {
  const errors = findings.filter(({ severity }) => severity === "error");
  const warnings = findings.filter(({ severity }) => severity === "warning");
  const text = errors.map(describeFinding).join("\n\n");
  return {
    name,
    outcome: errors[0] && { tag: "failure", type: errors[0].code, message: errors[0].message, text },
    output: warnings.map(describeFinding).join("\n\n"),
  };
}

function createAppTestCases({ toolName, findings, result, notRunBecause }: AppReport): TestCase[] {
  const getProfileFindings = (profile?: string) => findings.filter((finding) => finding.profile === profile);
  const mainCase = { ...createTestCase(toolName, getProfileFindings()), durationMs: result?.timings.totalMs };
  if (notRunBecause) mainCase.outcome ??= { tag: "skipped", message: `Not run: ${notRunBecause}.` };
  return [
    mainCase,
    ...(result?.profiles ?? []).map(({ profile }) =>
      createTestCase(`${toolName} (${profile})`, getProfileFindings(profile)),
    ),
  ];
}

function formatDocument(suite: string, cases: TestCase[]): string {
  const toSeconds = (durationMs = 0) => (durationMs / 1000).toFixed(3);
  const countOutcomes = (tag: string) => cases.filter(({ outcome }) => outcome?.tag === tag).length;
  const totals = {
    tests: cases.length,
    failures: countOutcomes("failure"),
    errors: countOutcomes("error"),
    skipped: countOutcomes("skipped"),
    time: toSeconds(cases.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0)),
  };
  const lines = cases.map(({ name, durationMs, outcome, output }) => {
    const verdict =
      outcome &&
      formatElement(
        outcome.tag,
        { type: outcome.type, message: outcome.message },
        escapeXmlText(outcome.text ?? ""),
      );
    const content = (verdict ?? "") + (output ? formatElement("system-out", {}, escapeXmlText(output)) : "");
    return `\n    ${formatElement("testcase", { name, classname: suite, time: toSeconds(durationMs) }, content)}`;
  });
  const body = formatElement("testsuite", { name: suite, ...totals }, `${lines.join("")}\n  `);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${formatElement("testsuites", { name: "vitrine check", ...totals }, `\n  ${body}\n`)}\n`;
}

/** Formats one test case for the server, one for each app and one for each profile. A failed report has a failure. */
export function formatJunitReport(suite: string, report: Report): string {
  const server = createTestCase("server", report.findings);
  if (!report.apps.some((app) => app.result)) {
    server.outcome ??= { tag: "failure", message: "Nothing was rendered. Name a tool with --tool." };
  }
  return formatDocument(suite, [server, ...report.apps.flatMap(createAppTestCases)]);
}

/** Formats a run without a verdict, so that CI does not find a stale file or none. */
export function formatJunitFailure(suite: string, { code, message }: Problem): string {
  return formatDocument(suite, [{ name: "server", outcome: { tag: "error", type: code, message } }]);
}
