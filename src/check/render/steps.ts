import { setTimeout as sleep } from "node:timers/promises";
import type { Frame, Locator, Page } from "playwright-core";
import { getErrorMessage } from "../../common/errors.ts";
import type { Action, Assertion, Step, Target } from "../options.ts";
import type { StepResult } from "../result.ts";
import { PageFailure } from "./health.ts";
import type { MountedWidget } from "./mount.ts";
import { horizonsMs, waitForContent } from "./settle.ts";
import { locateTarget } from "./snapshot.ts";

/** The outcome of a step or an action. */
export type ActionResult = Omit<StepResult, "step">;

const MAX_RETRIES = 40;
const RETRY_INTERVAL_MS = 100;
const ACTION_TIMEOUT_MS = 10_000;
const SCROLL_UNIT_PX = 100;

/** Polls `condition` up to `MAX_RETRIES` times: for 4 s, plus the time that the polls take. */
async function retryUntil(
  condition: () => boolean | Promise<boolean>,
  getFailureMessage: () => string,
): Promise<void> {
  for (let retryCount = 0; !(await condition()); retryCount++) {
    if (retryCount === MAX_RETRIES) throw new Error(getFailureMessage());
    await sleep(RETRY_INTERVAL_MS);
  }
}

const formatTarget = ({ ambiguous: _, ...target }: Target) => JSON.stringify(target);
const hasVisibleMatch = async (locator: Locator) => (await locator.filter({ visible: true }).count()) > 0;

async function locateUnique(frame: Frame, target: Target): Promise<Locator> {
  const allMatches = locateTarget(frame, target);
  await retryUntil(
    async () => (await allMatches.count()) > 0,
    () => `Nothing matches ${formatTarget(target)}.`,
  );
  const count = await allMatches.count();
  if (count === 1) return allMatches;
  const visible = allMatches.filter({ visible: true });
  if ((await visible.count()) === 1) return visible;
  throw new Error(`${count} elements match ${formatTarget(target)}. Add nth to choose one.`);
}

async function clickElement(element: Locator, clickType = "left"): Promise<unknown> {
  const timeout = ACTION_TIMEOUT_MS;
  // The option list of a native select is rendered outside the page, and cannot be clicked.
  const index = await element.evaluate((node) => (node instanceof HTMLOptionElement ? node.index : -1));
  const select = element.locator("xpath=ancestor::select");
  if (index >= 0 && (await select.count()) > 0) return select.selectOption({ index }, { timeout });
  if (clickType === "double") return element.dblclick({ timeout });
  return element.click({ button: clickType === "right" ? "right" : "left", timeout });
}

async function fillElement(element: Locator, text: string): Promise<unknown> {
  const isSelect = await element.evaluate((node) => node instanceof HTMLSelectElement);
  return element[isSelect ? "selectOption" : "fill"](text, { timeout: ACTION_TIMEOUT_MS });
}

async function runAssertion(
  frame: Frame,
  assertion: Assertion,
  getCalledToolNames: () => string[],
): Promise<void> {
  switch (assertion.type) {
    case "textVisible":
      return retryUntil(
        () => hasVisibleMatch(frame.getByText(assertion.text)),
        () => `The text ${JSON.stringify(assertion.text)} is not visible.`,
      );
    case "elementVisible":
      return retryUntil(
        () => hasVisibleMatch(locateTarget(frame, assertion.target)),
        () => `Nothing visible matches ${formatTarget(assertion.target)}.`,
      );
    case "elementHidden":
      return retryUntil(
        async () => !(await hasVisibleMatch(locateTarget(frame, assertion.target))),
        () => `${formatTarget(assertion.target)} is still visible.`,
      );
    case "inputValue": {
      const input = await locateUnique(frame, assertion.target);
      let value = "";
      return retryUntil(
        async () => {
          value = await input.inputValue({ timeout: ACTION_TIMEOUT_MS });
          return value === assertion.equals;
        },
        () => `The value is ${JSON.stringify(value)}, not ${JSON.stringify(assertion.equals)}.`,
      );
    }
    case "widgetToolCalled":
      return retryUntil(
        () => getCalledToolNames().includes(assertion.toolName),
        () =>
          `The widget has not called ${assertion.toolName}. It called: ${getCalledToolNames().join(", ") || "nothing"}.`,
      );
  }
}

/** Focuses `frame`, so that it receives key events without a prior click, and returns the keyboard. */
async function focusKeyboard(frame: Frame): Promise<Page["keyboard"]> {
  await frame.evaluate(() => document.hasFocus() || window.focus());
  return frame.page().keyboard;
}

async function scrollFrame(
  frame: Frame,
  direction: string,
  amount = 3,
  position?: [number, number],
): Promise<void> {
  const page = frame.page();
  const center = await frame.evaluate(() => ({ x: innerWidth / 2, y: innerHeight / 2 }));
  const [x, y] = position ?? [center.x, Math.min(center.y, (page.viewportSize()?.height ?? 0) / 2)];
  await page.mouse.move(x, y);
  const distance = amount * SCROLL_UNIT_PX * (direction === "up" || direction === "left" ? -1 : 1);
  const isHorizontal = direction === "left" || direction === "right";
  await page.mouse.wheel(isHorizontal ? distance : 0, isHorizontal ? 0 : distance);
}

/** Playwright's first line reports only the timeout. The last matching line of its call log has the cause. */
function getFailureReason(error: unknown): string {
  const [firstLine = "", ...log] = getErrorMessage(error).split("\n");
  const cause = log.map((line) => /element is not \w+|<.*> .*intercepts pointer events/.exec(line)?.[0]);
  return cause.findLast(Boolean) ?? firstLine.replace(/^\w+\.\w+: (Error: )?/, "");
}

/** Runs `interact`, waits for the widget's content, and returns the calls and messages that the widget sent. */
async function runInteraction(
  widget: MountedWidget,
  interact: (frame: Frame) => Promise<unknown>,
  waitsForContent = true,
): Promise<ActionResult> {
  const { toolCalls, messages } = widget.recording;
  const initial = { time: performance.now(), calls: toolCalls.length, messages: messages.length };
  let reason: string | undefined;
  try {
    await widget.health.watch(interact(widget.frame));
    if (waitsForContent) await waitForContent(widget, horizonsMs.step);
  } catch (error) {
    reason = error instanceof PageFailure ? error.message : getFailureReason(error);
  }
  return {
    ok: reason === undefined,
    ...(reason !== undefined && { reason }),
    widgetToolCalls: toolCalls.slice(initial.calls),
    followUps: messages.slice(initial.messages),
    elapsedMs: Math.round(performance.now() - initial.time),
  };
}

export async function runStep(
  widget: MountedWidget,
  step: Step,
  priorToolCalls: { name: string }[] = [],
): Promise<StepResult> {
  const getCalledToolNames = () => [...priorToolCalls, ...widget.recording.toolCalls].map(({ name }) => name);
  async function interact(frame: Frame): Promise<unknown> {
    switch (step.kind) {
      case "click":
        return clickElement(await locateUnique(frame, step.target), step.clickType);
      case "type":
        return fillElement(await locateUnique(frame, step.target), step.text);
      case "key":
        return (await focusKeyboard(frame)).press(step.key);
      case "scroll":
        return scrollFrame(frame, step.direction, step.amount);
      case "wait":
        return sleep(step.ms, undefined, { ref: false });
      case "assert":
        return runAssertion(frame, step.assertion, getCalledToolNames);
    }
  }
  return { step, ...(await runInteraction(widget, interact, step.kind !== "assert")) };
}

export function runAction(
  widget: MountedWidget,
  { action, coordinate, text, ...rest }: Action,
): Promise<ActionResult> {
  function requireField<Value>(value: Value | undefined, name: string): Value {
    if (value === undefined) throw new Error(`The action ${action} needs ${name}.`);
    return value;
  }
  const getCoordinate = () => requireField(coordinate, "coordinate");
  const { mouse } = widget.hostPage.page;
  const actions: Record<Action["action"], (frame: Frame) => Promise<unknown>> = {
    screenshot: async () => {},
    left_click: () => mouse.click(...getCoordinate()),
    double_click: () => mouse.dblclick(...getCoordinate()),
    right_click: () => mouse.click(...getCoordinate(), { button: "right" }),
    mouse_move: () => mouse.move(...getCoordinate()),
    type: async (frame) => (await focusKeyboard(frame)).type(requireField(text, "text")),
    key: async (frame) => (await focusKeyboard(frame)).press(requireField(text, "text")),
    scroll: (frame) => scrollFrame(frame, rest.scrollDirection ?? "down", rest.scrollAmount, coordinate),
    wait: () => sleep(rest.duration ?? 250, undefined, { ref: false }),
  };
  return runInteraction(widget, actions[action], action !== "screenshot");
}
