import type { Request } from "playwright-core";
import { truncateText } from "../../common/text.ts";
import type { HostPage } from "../browser/host-page.ts";
import type { TrafficTracker } from "./traffic.ts";

export interface FailedLoad {
  /** Playwright's resource type, such as `script` or `fetch`. */
  type: string;
  status?: number;
  error?: string;
}

/** The errors that the browser reports for a page. Every list has a size limit. */
export interface PageLog {
  consoleErrors: string[];
  droppedErrorCount: number;
  exceptions: Error[];
  /** The length of `exceptions` when the clock was first advanced by a long interval. */
  exceptionCountBeforeJump?: number;
  failedLoads: Map<string, FailedLoad>;
}

export const MAX_ENTRIES = 50;
export const MAX_ENTRY_LENGTH = 2000;

export function recordPageLog({ page, widgetUrl }: HostPage, traffic: TrafficTracker): PageLog {
  const pageLog: PageLog = {
    consoleErrors: [],
    droppedErrorCount: 0,
    exceptions: [],
    failedLoads: new Map(),
  };
  const completionCallbacks = new Map<Request, () => void>();

  function logError(text: string): void {
    if (pageLog.consoleErrors.length === MAX_ENTRIES) pageLog.droppedErrorCount++;
    else pageLog.consoleErrors.push(truncateText(text, MAX_ENTRY_LENGTH));
  }

  function recordFailedLoad(url: string, failure: FailedLoad): void {
    const { failedLoads } = pageLog;
    if (failedLoads.size <= MAX_ENTRIES && !failedLoads.has(url)) failedLoads.set(url, failure);
  }

  /** Excludes the subresources of pages that the widget embeds. */
  function isWidgetRequest(request: Request): boolean {
    if (request.serviceWorker() || request.url() === widgetUrl) return false;
    const ownerFrame = request.isNavigationRequest() ? request.frame().parentFrame() : request.frame();
    return ownerFrame?.parentFrame() === page.mainFrame();
  }

  function completeRequest(request: Request): void {
    completionCallbacks.get(request)?.();
    completionCallbacks.delete(request);
  }

  page.on("console", (message) => message.type() === "error" && logError(message.text()));
  page.on("pageerror", (error) => {
    logError(error.name ? `${error.name}: ${error.message}` : error.message);
    if (pageLog.exceptions.length < MAX_ENTRIES) pageLog.exceptions.push(error);
  });
  page.on("request", (request) => {
    if (isWidgetRequest(request)) completionCallbacks.set(request, traffic.begin("request", request.url()));
  });
  page.on("response", (response) => {
    const request = response.request();
    if (completionCallbacks.has(request) && response.status() >= 400) {
      recordFailedLoad(request.url(), { type: request.resourceType(), status: response.status() });
    }
  });
  page.on("requestfinished", completeRequest);
  page.on("requestfailed", (request) => {
    const error = request.failure()?.errorText ?? "";
    // The widget may abort its own request, and the probe reports CSP violations.
    if (completionCallbacks.has(request) && !/ERR_ABORTED|csp/i.test(error)) {
      recordFailedLoad(request.url(), { type: request.resourceType(), error });
    }
    completeRequest(request);
  });
  page.on("websocket", (socket) => {
    const completeWait = traffic.begin("socket", socket.url());
    traffic.openSocketCount++;
    socket.on("framereceived", completeWait);
    socket.on("socketerror", (error) => recordFailedLoad(socket.url(), { type: "websocket", error }));
    socket.on("close", () => {
      traffic.openSocketCount--;
      completeWait();
    });
  });
  return pageLog;
}
