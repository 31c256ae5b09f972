import { truncateText } from "../../common/text.ts";
import { hasNoErrors } from "../findings.ts";
import type { ProbeReport } from "../page/probe.browser.ts";
import type { Verdict } from "../result.ts";
import { renderRules } from "../rules/index.ts";
import { getBlockedUrls } from "../rules/requests.ts";
import type { Evidence } from "../rules/rule.ts";
import { auditAccessibility } from "./audit.ts";
import { PageFailure } from "./health.ts";
import type { MountedWidget } from "./mount.ts";
import { MAX_ENTRIES, MAX_ENTRY_LENGTH } from "./page-log.ts";
import { getPaintState, type PaintState, takeScreenshot } from "./screenshot.ts";
import { createEmptySnapshot, takeSnapshot } from "./snapshot.ts";

export interface CaptureOptions {
  /** Whether to include the accessibility tree. */
  includeSnapshot?: boolean;
  /** Whether to include an image of the viewport. */
  includeScreenshot?: boolean;
  /** Whether to include axe's findings. */
  audit?: boolean;
}

export interface Evaluation {
  verdict: Verdict;
  /** The text that the widget shows. */
  text: string;
}

interface Capture extends Pick<Verdict, "snapshot" | "screenshot" | "size"> {
  report: ProbeReport;
  paint: PaintState;
}

/** Pauses timers, animation frames and messages, so that all parts of the capture show the same state. */
async function captureWidget(widget: MountedWidget, options: CaptureOptions): Promise<Capture> {
  const { hostPage, relay, health, callProbe } = widget;
  relay.setPaused(true);
  const report = await callProbe("getReport", true);
  const [paint, size, snapshot, screenshot] = await health.watch(
    Promise.all([
      getPaintState(widget, report),
      hostPage.call("frameSize"),
      options.includeSnapshot ? takeSnapshot(widget.frame, report.hasTestIds) : undefined,
      options.includeScreenshot ? takeScreenshot(hostPage.page) : undefined,
    ]),
  );
  const height = widget.height.reported === 0 ? 0 : size.height;
  return { report, paint, size: { ...size, height }, snapshot, screenshot };
}

function truncateEntries(entries: string[], droppedCount = 0): string[] | undefined {
  const truncated = entries.slice(0, MAX_ENTRIES).map((entry) => truncateText(entry, MAX_ENTRY_LENGTH));
  const omittedCount = droppedCount + entries.length - truncated.length;
  if (omittedCount > 0) truncated.push(`… and ${omittedCount} more`);
  return truncated.length > 0 ? truncated : undefined;
}

function getStatus(
  widget: MountedWidget,
  capture: Capture | PageFailure,
  lacksScreenshot: boolean,
): Verdict["status"] {
  if (lacksScreenshot) return "screenshot_failed";
  if (!widget.relay.handshake.isInitialized) return "bridge_timeout";
  if (capture instanceof PageFailure) return "render_error";
  return capture.paint.differsFromEmptyHost ? "rendered" : "blank_screenshot";
}

function createVerdict(
  widget: MountedWidget,
  capture: Capture | PageFailure,
  options: CaptureOptions,
): Verdict {
  const { pageLog, recording, relay } = widget;
  const completedCapture = capture instanceof PageFailure ? undefined : capture;
  const lacksScreenshot = Boolean(
    completedCapture && options.includeScreenshot && !completedCapture.screenshot,
  );
  const evidence: Evidence = {
    widget,
    report: completedCapture?.report,
    paint: completedCapture?.paint,
    lacksScreenshot,
  };
  const findings = [
    ...(capture instanceof PageFailure ? [capture.finding] : []),
    ...renderRules.flatMap((rule) => [...rule.check(evidence)]),
  ];
  return {
    status: getStatus(widget, capture, lacksScreenshot),
    ok: hasNoErrors(findings),
    findings,
    bridgeInitialized: relay.handshake.isInitialized,
    consoleErrors: truncateEntries(pageLog.consoleErrors, pageLog.droppedErrorCount),
    blockedRequests: truncateEntries(getBlockedUrls(evidence)),
    snapshot: options.includeSnapshot
      ? (completedCapture?.snapshot ?? createEmptySnapshot("no_rendered_widget"))
      : undefined,
    screenshot: completedCapture?.screenshot,
    widgetToolCalls: [...recording.toolCalls],
    messages: [...recording.messages],
    links: truncateEntries(recording.links),
    size: completedCapture?.size,
  };
}

export function catchPageFailure<Value>(work: Promise<Value>): Promise<Value | PageFailure> {
  return work.catch((error) => {
    if (error instanceof PageFailure) return error;
    throw error;
  });
}

/** Captures the widget's current state and applies the rules to it. */
export async function evaluateWidget(widget: MountedWidget, options: CaptureOptions): Promise<Evaluation> {
  const capture = await catchPageFailure(captureWidget(widget, options));
  const verdict = createVerdict(widget, capture, options);
  if (capture instanceof PageFailure) return { verdict, text: "" };
  // The page handles calls in order, so this one need not be awaited.
  widget.callProbe("setPaused", false).catch(() => {});
  widget.relay.setPaused(false);
  if (options.audit) {
    const auditFindings = await catchPageFailure(auditAccessibility(widget));
    verdict.findings.push(
      ...(auditFindings instanceof PageFailure ? [auditFindings.finding] : auditFindings),
    );
  }
  return { verdict: { ...verdict, ok: hasNoErrors(verdict.findings) }, text: capture.report.text };
}
