import type { CallToolResult } from "@modelcontextprotocol/client";
import type { Frame, Page } from "playwright-core";
import type { JsonObject } from "../common/json.ts";
import { parseRequest } from "../common/validation.ts";
import type { CheckContext } from "./context.ts";
import type { Finding } from "./findings.ts";
import { type Action, actionSchema, type Step, stepSchema } from "./options.ts";
import { auditAccessibility } from "./render/audit.ts";
import { PageFailure } from "./render/health.ts";
import type { MountedWidget } from "./render/mount.ts";
import type { Recording } from "./render/recorder.ts";
import { tearDownWidget } from "./render/render.ts";
import { takeScreenshot } from "./render/screenshot.ts";
import { horizonsMs, waitForContent, waitForIdle } from "./render/settle.ts";
import { createEmptySnapshot } from "./render/snapshot.ts";
import { type ActionResult, runAction, runStep } from "./render/steps.ts";
import { type CaptureOptions, catchPageFailure, evaluateWidget } from "./render/verdict.ts";
import type { CheckResult, Screenshot, Snapshot, StepResult, Verdict } from "./result.ts";

/**
 * A widget that stays mounted until it is closed or disposed. Each method that acts on the widget resolves once
 * the widget is idle. If `result.status` is `resource_read_failed` or `mount_failed`, all but `close` throw.
 *
 * @example
 * await using widget = await openApp(server, { toolName: "show-stock" });
 * await widget.changeContext({ theme: "dark" });
 * expect((await widget.verdict()).ok).toBe(true);
 */
export interface LiveWidget extends AsyncDisposable {
  /** The verdict at the time when the widget was opened. */
  result: CheckResult;
  /** The widget's requests to the host so far. */
  recording: Recording;
  /** The Playwright frame of the widget. */
  readonly frame: Frame;
  /** The Playwright page of the host. */
  readonly page: Page;

  /**
   * Runs one step. A failed step resolves with `ok: false` and a `reason`.
   *
   * @param step - The interaction or assertion.
   * @param options - `priorWidgetToolCalls` are additional calls that satisfy `widgetToolCalled`. Default: none.
   */
  step(step: Step, options?: { priorWidgetToolCalls?: { name: string }[] }): Promise<StepResult>;
  /**
   * Sends mouse or keyboard input.
   *
   * @param action - The input, with coordinates in CSS pixels.
   */
  act(action: Action): Promise<ActionResult>;
  /**
   * Returns the current verdict, which covers everything since the widget was mounted.
   *
   * @param options - The evidence to include. Default `{ includeSnapshot: true }`.
   */
  verdict(options?: CaptureOptions): Promise<Verdict>;
  /** Returns the current accessibility tree and its controls. */
  snapshot(): Promise<Snapshot>;
  /** Captures the viewport. Resolves to `undefined` if no image fits in 256 KiB, or if the page has failed. */
  screenshot(): Promise<Screenshot | undefined>;
  /** Runs axe, and returns its violations as `accessibility` findings. */
  audit(): Promise<Finding[]>;
  /**
   * Waits until the widget is idle.
   *
   * @param horizonMs - Timers due within this many milliseconds are run by advancing the clock. Default 400.
   */
  settle(horizonMs?: number): Promise<void>;

  /** Sends `args` in `ui/notifications/tool-input-partial`. */
  sendPartialInput(args: JsonObject): Promise<void>;
  /** Sends `args` in `ui/notifications/tool-input`. */
  sendInput(args: JsonObject): Promise<void>;
  /** Sends `result` in `ui/notifications/tool-result`. */
  sendResult(result: CallToolResult): Promise<void>;
  /** Sends `reason` in `ui/notifications/tool-cancelled`. */
  sendCancelled(reason: string): Promise<void>;
  /** Merges `change` into the host context and notifies the widget. A `theme` also sets `prefers-color-scheme`. */
  changeContext(change: JsonObject): Promise<void>;
  /** Sends the teardown request, closes the browser context, and closes a connection that the check opened. */
  close(): Promise<void>;
}

/** Creates the handle of `mountedWidget`. Closing it disposes `context`. */
export function createLiveWidget(
  context: CheckContext,
  mountedWidget: MountedWidget | undefined,
  result: CheckResult,
): LiveWidget {
  function requireWidget(): MountedWidget {
    if (mountedWidget) return mountedWidget;
    throw new Error(`No widget is mounted. ${result.findings[0]?.message}`);
  }

  async function close(): Promise<void> {
    await using _context = context;
    if (mountedWidget && !context.signal.aborted) await tearDownWidget(mountedWidget);
  }

  const getVerdict = async (options: CaptureOptions = { includeSnapshot: true }) =>
    (await evaluateWidget(requireWidget(), options)).verdict;

  async function sendToWidget(post: (widget: MountedWidget) => Promise<unknown>): Promise<void> {
    const widget = requireWidget();
    if (!widget.relay.handshake.isInitialized) throw new Error("The widget has not finished its handshake.");
    await post(widget);
    await waitForIdle(widget, horizonsMs.step);
  }

  return {
    result,
    recording: mountedWidget?.recording ?? { toolCalls: [], messages: [], links: [], downloads: [] },
    get frame() {
      return requireWidget().frame;
    },
    get page() {
      return requireWidget().hostPage.page;
    },

    step: async (step, options) =>
      runStep(requireWidget(), parseRequest(stepSchema, step), options?.priorWidgetToolCalls),
    act: async (action) => runAction(requireWidget(), parseRequest(actionSchema, action)),
    verdict: getVerdict,
    snapshot: async () => (await getVerdict()).snapshot ?? createEmptySnapshot("no_rendered_widget"),
    async screenshot() {
      const { health, hostPage } = requireWidget();
      const image = await catchPageFailure(health.watch(takeScreenshot(hostPage.page)));
      return image instanceof PageFailure ? undefined : image;
    },
    audit: async () => auditAccessibility(requireWidget()),
    settle: async (horizonMs = horizonsMs.step) => waitForContent(requireWidget(), horizonMs),

    sendPartialInput: (args) => sendToWidget(({ host }) => host.sendPartialInput(args)),
    sendInput: (args) => sendToWidget(({ host }) => host.sendInput(args)),
    sendResult: (toolResult) => sendToWidget(({ host }) => host.sendResult(toolResult)),
    sendCancelled: (reason) => sendToWidget(({ host }) => host.sendCancelled(reason)),
    changeContext: (change) =>
      sendToWidget(async (widget) => {
        if (change.theme === "light" || change.theme === "dark") {
          widget.theme = change.theme;
          await widget.setTheme(change.theme);
        }
        await widget.host.changeContext(change);
      }),
    close,
    [Symbol.asyncDispose]: close,
  };
}
