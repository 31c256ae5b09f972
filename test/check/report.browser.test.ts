import * as fc from "fast-check";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { findChromium } from "../../src/check/index.ts";
import { formatJunitReport } from "../../src/check/report/junit.ts";
import { createReport } from "../../src/check/report/report.ts";
import { formatTerminalReport } from "../../src/check/report/terminal.ts";

const pieces = fc.constantFrom(
  "<",
  "&",
  '"',
  "]]>",
  "&amp;",
  "\r\n",
  "\t",
  "\0",
  "\u001b[2J",
  "\u009b",
  "\ud800",
  "\uffff",
  "📦",
  "a",
);
const specialText = fc.oneof(fc.string({ unit: pieces }), fc.string({ unit: "binary" }));

function createReportWithText(text: string) {
  const findings = [{ code: "blank", severity: "error" as const, message: text, fix: text }];
  const evidence = {
    consoleErrors: [text],
    messages: [text],
    snapshot: { tree: text },
    widgetToolCalls: [{ name: text }],
  };
  const result: any = { status: "rendered", ok: false, timings: { totalMs: 5 }, ...evidence };
  return createReport([], [{ toolName: text, resourceUri: text, findings, result }]);
}

test("a real XML parser reads any text back from the JUnit report", async () => {
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(() => browser.close());
  const texts = await fc.sample(specialText, { numRuns: 300 });
  const parsedTexts = await (await browser.newPage()).evaluate(
    (documents) =>
      documents.map((xml) => {
        const parsed = new DOMParser().parseFromString(xml, "text/xml");
        const failure = parsed.querySelector("failure");
        return (
          parsed.querySelector("parsererror")?.textContent ?? [
            failure?.getAttribute("message"),
            failure?.textContent,
          ]
        );
      }),
    texts.map((text) => formatJunitReport(text, createReportWithText(text))),
  );
  const expectedTexts = texts.map((text) =>
    text.replace(/(?![\t\n\r\x7f-\x9f])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd"),
  );
  expect(parsedTexts).toEqual(expectedTexts.map((text) => [text, `error blank: ${text}\nFix: ${text}`]));
});

test("no control character of a widget's reaches the terminal", async () => {
  await fc.assert(
    fc.property(
      specialText,
      (text) =>
        !/(?![\n\t])\p{Cc}/u.test(
          formatTerminalReport(createReportWithText(text), { colour: false, columns: 80 }),
        ),
    ),
  );
});

test("a run that rendered nothing fails in JUnit too", () => {
  const app = {
    toolName: "ship",
    resourceUri: "ui://depot/stock",
    findings: [],
    notRunBecause: "it is not marked read-only",
  };
  expect(formatJunitReport("depot", createReport([], [app]))).toContain(
    'tests="2" failures="1" errors="0" skipped="1"',
  );
});
