import { getErrorMessage, Refusal } from "../../common/errors.ts";
import type { CheckContext } from "../context.ts";
import { createFinding, type Finding } from "../findings.ts";
import type { Verdict } from "../result.ts";
import { getFrameConfig, type MountedWidget, type MountOptions, mountWidget } from "./mount.ts";
import { type RenderScript, renderWidget } from "./render.ts";
import { createEmptySnapshot } from "./snapshot.ts";
import type { CaptureOptions, Evaluation } from "./verdict.ts";

export interface RenderAttempt extends Evaluation {
  widget?: MountedWidget;
  close?(): Promise<void>;
}

export function createUnmountedVerdict(
  status: Verdict["status"],
  options: CaptureOptions,
  findings: Finding[] = [],
): Verdict {
  const snapshot = options.includeSnapshot ? createEmptySnapshot("no_rendered_widget") : undefined;
  return {
    status,
    ok: false,
    findings,
    snapshot,
    bridgeInitialized: false,
    widgetToolCalls: [],
    messages: [],
  };
}

export async function renderOnce(
  context: CheckContext,
  options: MountOptions,
  script: RenderScript,
): Promise<RenderAttempt> {
  const hostPage = await context.acquireHostPage(getFrameConfig(options));
  let widget: MountedWidget;
  try {
    widget = await mountWidget(context, hostPage, options);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const message = `The frame could not be set up: ${getErrorMessage(error).split("\n")[0]}`;
    return {
      verdict: createUnmountedVerdict("mount_failed", script, [
        createFinding("mount-failed", message, "Check again."),
      ]),
      text: "",
    };
  }
  function stopWidget(): void {
    widget.health.stop();
    void widget.host.bridge.close();
  }
  context.defer(stopWidget);
  return {
    ...(await renderWidget(widget, options, script)),
    widget,
    close() {
      stopWidget();
      return hostPage.close();
    },
  };
}

/**
 * Advancing the clock during background work that the probe does not track can fire the widget's own timeout for
 * that work. So an exception after a clock advance counts only if it recurs in a second render on the real clock.
 * `confirmedFindings` have already passed this test.
 */
export async function confirmOnRealClock(
  context: CheckContext,
  firstAttempt: RenderAttempt,
  options: MountOptions,
  script: RenderScript,
  confirmedFindings: Finding[] = [],
): Promise<RenderAttempt> {
  const { exceptions = [], exceptionCountBeforeJump = Infinity } = firstAttempt.widget?.pageLog ?? {};
  const isNew = ({ code, message }: Finding) =>
    code === "uncaught-error" && !confirmedFindings.some((confirmed) => confirmed.message === message);
  if (exceptions.length <= exceptionCountBeforeJump || !firstAttempt.verdict.findings.some(isNew))
    return firstAttempt;

  context.reportProgress("Rendering again on the real clock");
  const secondAttempt = await renderOnce(
    context,
    { ...options, realTimeExceptionLimit: exceptionCountBeforeJump },
    script,
  );
  const hasRecurred = (secondAttempt.widget?.pageLog.exceptions.length ?? 0) > exceptionCountBeforeJump;
  const [keptAttempt, discardedAttempt] =
    hasRecurred || secondAttempt.verdict.status === "mount_failed"
      ? [firstAttempt, secondAttempt]
      : [secondAttempt, firstAttempt];
  void discardedAttempt.close?.();
  return keptAttempt;
}
