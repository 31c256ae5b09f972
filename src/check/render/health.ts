import { setTimeout as sleep } from "node:timers/promises";
import type { Frame } from "playwright-core";
import { waitUnlessAborted } from "../../common/concurrency.ts";
import { getErrorMessage } from "../../common/errors.ts";
import type { HostPage } from "../browser/host-page.ts";
import { createFinding, type Finding } from "../findings.ts";

/** The page hung, crashed or navigated away, and can no longer be inspected. */
export class PageFailure extends Error {
  readonly finding: Finding;

  constructor(finding: Finding) {
    super(finding.message);
    this.finding = finding;
  }
}

export interface HealthMonitor {
  fail(cause: Finding): void;
  /** Rejects with `PageFailure` as soon as the page fails, since `work` never settles on a hung page. */
  watch<Value>(work: Promise<Value>): Promise<Value>;
  stop(): void;
}

const HEARTBEAT_INTERVAL_MS = 250;
const MAX_MISSED_HEARTBEATS = 32;

export function monitorHealth({ page, cdp }: HostPage): HealthMonitor {
  const failureController = new AbortController();
  const fail = (cause: Finding) => failureController.abort(new PageFailure(cause));

  // Counts missed heartbeats instead of elapsed time, so that a stall of this process is not reported as a hang.
  let missedCount = 0;
  const resetMissedCount = () => {
    missedCount = 0;
  };
  const heartbeatTimer = setInterval(() => {
    if (missedCount++ === 0)
      cdp.send("Runtime.evaluate", { expression: "0" }).then(resetMissedCount, resetMissedCount);
    if (missedCount <= MAX_MISSED_HEARTBEATS) return;
    const message = `The page did not answer for ${(HEARTBEAT_INTERVAL_MS * MAX_MISSED_HEARTBEATS) / 1000} s.`;
    fail(
      createFinding("page-hung", message, "Look for an endless loop, or split long work into short tasks."),
    );
  }, HEARTBEAT_INTERVAL_MS);

  page.on("crash", () => {
    const message = "The page crashed, most likely because it ran out of memory.";
    fail(createFinding("page-crashed", message, "Look for a list or buffer that grows without end."));
  });
  page.on("close", () => {
    const fix = "Check again: a new browser is started. If it recurs, give the machine more memory.";
    fail(createFinding("page-crashed", "The browser ended during the render.", fix));
  });

  return {
    fail,
    stop: () => clearInterval(heartbeatTimer),
    watch: (work) =>
      waitUnlessAborted(work, failureController.signal).catch(async (error) => {
        // A call can reject shortly before the event that identifies the cause.
        if (/crash|closed|destroyed|detached|__vitrineProbe/i.test(getErrorMessage(error))) {
          await sleep(1000, undefined, { signal: failureController.signal }).catch(() => {});
        }
        throw failureController.signal.reason ?? error;
      }),
  };
}

export function createNavigationFinding(url: string): Finding {
  const fix = "Open links with ui/open-link, and call preventDefault() in link and submit handlers.";
  return createFinding(
    "navigation",
    `The widget left its document for ${url.slice(0, 300) || "another page"}.`,
    fix,
  );
}

/** Fails `health` on any further navigation of `frame`, which unloads the widget. */
export function watchNavigation({ page, widgetUrl }: HostPage, frame: Frame, health: HealthMonitor): void {
  page.on("request", (request) => {
    if (!request.isNavigationRequest() || request.frame() !== frame) return;
    health.fail(createNavigationFinding(request.url().replace(widgetUrl, "/")));
  });
  page.on(
    "framenavigated",
    () => frame.url().startsWith(widgetUrl) || health.fail(createNavigationFinding(frame.url())),
  );
}
