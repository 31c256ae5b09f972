import type { JsonObject } from "../../common/json.ts";
import { createFinding, type Finding, hasNoErrors } from "../findings.ts";
import type { Step } from "../options.ts";
import type { StepResult, Verdict } from "../result.ts";
import type { MountedWidget, MountOptions } from "./mount.ts";
import { horizonsMs, waitForContent, waitForHandshake, waitForIdle } from "./settle.ts";
import { runStep } from "./steps.ts";
import { type CaptureOptions, catchPageFailure, evaluateWidget } from "./verdict.ts";

export interface RenderScript extends CaptureOptions {
  steps: Step[];
  /** Whether the widget receives the tool's input and result. */
  deliver: boolean;
}

const SCREEN_FINDING_CODES = new Set([
  "blank",
  "stuck-loading",
  "zero-height",
  "horizontal-overflow",
  "missing-value",
]);

/** Returns the first half of `args`, to simulate input that the model is still streaming. */
function getPartialArguments(args: JsonObject): JsonObject {
  const entries = Object.entries(args);
  return Object.fromEntries(entries.slice(0, Math.ceil(entries.length / 2)));
}

async function deliverToolCall({ host }: MountedWidget, { app, conditions }: MountOptions): Promise<void> {
  if (Object.keys(app.args).length > 0) await host.sendPartialInput(getPartialArguments(app.args));
  await host.sendInput(app.args);
  const outcome = await app.outcome;
  await ("result" in outcome
    ? host.sendResult(conditions.transformResult(outcome.result))
    : host.sendCancelled(outcome.failure));
}

async function runScript(
  widget: MountedWidget,
  options: MountOptions,
  script: RenderScript,
  steps: StepResult[],
): Promise<void> {
  if (!(await waitForHandshake(widget))) return;
  if (!script.deliver) return waitForIdle(widget, horizonsMs.none);
  const delivery = deliverToolCall(widget, options);
  // A second client in the widget, such as an SDK app next to window.openai, performs its own handshake.
  widget.host.bridge.addEventListener("initialized", () => deliverToolCall(widget, options).catch(() => {}));
  await widget.health.watch(delivery);
  // Steps run against the initial content, which may include a short-lived control such as an Undo button.
  await waitForContent(widget, script.steps.length > 0 ? horizonsMs.step : horizonsMs.render);

  for (const step of script.steps) {
    steps.push(await runStep(widget, step));
    if (!steps.at(-1)?.ok) return;
  }
  if (steps.length > 0) await waitForContent(widget, horizonsMs.afterSteps);
}

/** The screen is evaluated right after the last step, while a toast is still visible. This adds later findings. */
async function addLateFindings(widget: MountedWidget, verdict: Verdict): Promise<Verdict> {
  await catchPageFailure(waitForIdle(widget, horizonsMs.render));
  const {
    findings: lateFindings,
    consoleErrors,
    blockedRequests,
    widgetToolCalls,
  } = (await evaluateWidget(widget, {})).verdict;
  const isNew = ({ code, message }: Finding) =>
    !SCREEN_FINDING_CODES.has(code) && !verdict.findings.some((existing) => existing.message === message);
  const findings = [...verdict.findings, ...lateFindings.filter(isNew)];
  return { ...verdict, ok: hasNoErrors(findings), findings, consoleErrors, blockedRequests, widgetToolCalls };
}

/** Runs the handshake, delivers the tool call, runs the steps and returns the verdict. */
export async function renderWidget(widget: MountedWidget, options: MountOptions, script: RenderScript) {
  const steps: StepResult[] = [];
  await catchPageFailure(runScript(widget, options, script, steps));
  const { verdict, text } = await evaluateWidget(widget, script);
  const failedStep = steps.find((step) => !step.ok);
  const verdictWithSteps: Verdict = { ...verdict, steps: script.steps.length > 0 ? steps : undefined };
  if (!failedStep)
    return {
      verdict: steps.length > 0 ? await addLateFindings(widget, verdictWithSteps) : verdictWithSteps,
      text,
    };
  const message = `Step ${steps.length} (${failedStep.step.kind}) failed: ${failedStep.reason}`;
  const fix = "The snapshot shows the widget at that moment. Take targets from its elements.";
  const findings = [...verdict.findings, createFinding("step-failed", message, fix)];
  return { verdict: { ...verdictWithSteps, ok: false, findings }, text };
}

/** Sends the teardown request. If the widget does not respond, waits only while it has pending work. */
export async function tearDownWidget({
  host,
  relay,
  traffic,
  runTick,
  health,
}: MountedWidget): Promise<void> {
  if (!relay.handshake.isInitialized) return;
  const previousOperations = new Set(traffic.pending);
  let hasResponded = false;
  const response = host.teardown().then(() => {
    hasResponded = true;
  });
  async function waitWhileBusy(): Promise<void> {
    for (let isBusy = true; isBusy && !hasResponded;) {
      const { nextTimerMs = Infinity } = await runTick(0);
      isBusy = nextTimerMs < 100 || [...traffic.pending].some((pending) => !previousOperations.has(pending));
    }
  }
  await health.watch(Promise.race([response, waitWhileBusy()])).catch(() => {});
}
