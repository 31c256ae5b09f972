import { setTimeout as sleep } from "node:timers/promises";
import type { MountedWidget } from "./mount.ts";
import { getPaintState } from "./screenshot.ts";

/** The real time for which a widget with content may stay busy. With the capture, the total is under 2 s. */
const BUSY_TIMEOUT_MS = 1600;
/** The same timeout after a step. It is shorter, because a check may have many steps. */
const STEP_BUSY_TIMEOUT_MS = 600;
/** The timeout for the handshake, and for content other than a loading indicator. */
const READY_TIMEOUT_MS = 8000;
/** The timeout for a non-repeated tool call while the widget has no content. */
const TOOL_CALL_TIMEOUT_MS = 20_000;
/** How far the widget's clock is advanced while it polls. */
const POLL_HORIZON_MS = 1900;
/** The wait for a widget with nothing pending, to allow for work that the probe does not track. */
const IDLE_GRACE_MS = 1000;
/** The maximum that one frame adds to the elapsed time, so that CPU load does not change a verdict. */
const MAX_FRAME_COST_MS = 150;
const ANIMATION_STEP_MS = 1000;
const SHORT_TIMER_MS = 100;

/** How far the widget's clock may be advanced in each phase of a render. */
export const horizonsMs = { render: 5000, step: 400, afterSteps: 1000, none: 0 };

/** Runs a widget frame by frame, and advances its clock while it waits only for timers. */
function createStepper(widget: MountedWidget) {
  const { traffic, pageLog } = widget;
  let skipMs = 0;
  let lastEventCount = traffic.eventCount;
  const time = { realMs: 0, widgetMs: 0, toolCallMs: 0 };

  /** Runs one frame. Returns whether the widget is busy, counting timers that are due within `horizonMs`. */
  async function runFrame(horizonMs: number): Promise<boolean> {
    const startTime = performance.now();
    if (skipMs > SHORT_TIMER_MS) pageLog.exceptionCountBeforeJump ??= pageLog.exceptions.length;
    const tick = await widget.runTick(skipMs);
    const isWaiting = traffic.pending.size > 0;
    // Lowers the frame rate during a long wait.
    if (isWaiting && time.realMs + time.toolCallMs > 300) await sleep(30);

    const elapsedMs = Math.min(performance.now() - startTime, MAX_FRAME_COST_MS);
    if ([...traffic.pending].some(({ kind, isRepeat }) => kind === "tool" && !isRepeat))
      time.toolCallMs += elapsedMs;
    else Object.assign(time, { realMs: time.realMs + elapsedMs, widgetMs: time.widgetMs + elapsedMs });
    time.widgetMs += skipMs;

    const hasActivity = isWaiting || tick.isLoading || traffic.eventCount !== lastEventCount;
    lastEventCount = traffic.eventCount;
    const remainingMs = horizonMs - time.widgetMs;
    const { nextTimerMs: dueInMs = Infinity } = tick;
    const timerDelayMs = dueInMs <= Math.max(remainingMs, 0) ? dueInMs : Infinity;
    const nextEventMs = Math.min(
      timerDelayMs,
      tick.isAnimating && remainingMs > 0 ? ANIMATION_STEP_MS : Infinity,
    );
    // A DOM change may start work that has no timer, so a long clock advance is delayed by one frame.
    const isStarting = tick.hasChanged && skipMs === 0 && !tick.isAnimating && nextEventMs > SHORT_TIMER_MS;
    const mustWait =
      isWaiting ||
      tick.isLoading ||
      tick.hasEmbeddedPage ||
      widget.usesRealTime() ||
      traffic.openSocketCount > 0 ||
      (hasActivity && (nextEventMs > SHORT_TIMER_MS || !widget.relay.handshake.isInitialized));
    skipMs = mustWait || isStarting || nextEventMs === Infinity ? 0 : Math.max(nextEventMs, 0);
    return hasActivity || tick.hasChanged || nextEventMs !== Infinity;
  }

  return { time, runFrame };
}

/** Runs frames until `isDone` returns `true`. Returns `false` on a timeout. */
async function waitUntil(widget: MountedWidget, isDone: () => boolean | Promise<boolean>): Promise<boolean> {
  const { time, runFrame } = createStepper(widget);
  let lastBusyMs = 0;
  let isBusy = true;
  // `isDone` may take a screenshot, so it is skipped while the widget is idle.
  while (!(isBusy && (await isDone()))) {
    if (
      time.realMs - lastBusyMs > IDLE_GRACE_MS ||
      time.realMs > READY_TIMEOUT_MS ||
      time.toolCallMs > TOOL_CALL_TIMEOUT_MS
    )
      return false;
    isBusy = await runFrame(READY_TIMEOUT_MS);
    if (isBusy) lastBusyMs = time.realMs;
  }
  return true;
}

export async function waitForHandshake(widget: MountedWidget): Promise<boolean> {
  const { host, relay, health } = widget;
  const isDone = () => relay.handshake.isInitialized;
  // Most widgets complete the handshake while loading, which needs no probe call.
  await health.watch(Promise.race([host.initialized, sleep(250)]));
  const polling = waitUntil(widget, isDone);
  await Promise.race([host.initialized, polling]);
  return isDone();
}

/** Runs frames until one passes without activity, or until the busy timeout. */
export async function waitForIdle(widget: MountedWidget, horizonMs: number): Promise<void> {
  const { time, runFrame } = createStepper(widget);
  const { traffic } = widget;
  const getTimeoutMs = () =>
    widget.usesRealTime()
      ? horizonMs + STEP_BUSY_TIMEOUT_MS
      : Math.min(Math.max(horizonMs, STEP_BUSY_TIMEOUT_MS), BUSY_TIMEOUT_MS);
  while (time.realMs < getTimeoutMs() && time.toolCallMs < READY_TIMEOUT_MS) {
    if (!(await runFrame(traffic.isPolling ? Math.min(horizonMs, POLL_HORIZON_MS) : horizonMs))) return;
  }
}

/** Waits for the widget's final content. The timeout is longer while it is blank or loading. */
export async function waitForContent(widget: MountedWidget, horizonMs: number): Promise<void> {
  const { callProbe, height, traffic } = widget;
  async function isReady(): Promise<boolean> {
    const report = await callProbe("getReport", false);
    const isFetching = [...traffic.pending].some(({ isRepeat }) => !isRepeat);
    if (report.isOnlyLoading || (report.loadingIndicator && isFetching)) return false;
    return report.hasLegibleText || (await getPaintState(widget, report)).hasContent;
  }

  await waitForIdle(widget, horizonMs);
  const mayWait = horizonMs > 0 && !height.isSuspect();
  if (mayWait && !(await isReady()) && (await waitUntil(widget, isReady))) {
    await waitForIdle(widget, horizonMs);
    // A widget that alternates between loading and content is captured while it shows content.
    if (!height.isSuspect()) await waitUntil(widget, isReady);
  }
  if (height.isSuspect()) {
    await height.testRunaway(() => waitForIdle(widget, horizonsMs.step));
    await waitForIdle(widget, horizonsMs.none);
  }
}
