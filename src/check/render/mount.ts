import { buildAllowAttribute } from "@modelcontextprotocol/ext-apps/app-bridge";
import type { Frame } from "playwright-core";
import { type AppHost, createAppHost } from "../../browser/host/bridge.ts";
import { createHostContext, surfaceColors, type Theme } from "../../browser/host/context.ts";
import { buildContentSecurityPolicy, type Csp } from "../../browser/host/csp.ts";
import { readAsset } from "../../common/assets.ts";
import type { JsonObject } from "../../common/json.ts";
import type { AppCall } from "../app-call.ts";
import type { FrameConfig, HostPage } from "../browser/host-page.ts";
import type { CheckContext } from "../context.ts";
import { createFinding, type Finding } from "../findings.ts";
import type { Probe, Tick } from "../page/probe.browser.ts";
import type { HostConditions } from "../profiles.ts";
import { createNavigationFinding, type HealthMonitor, monitorHealth, watchNavigation } from "./health.ts";
import { createHeightTracker, type HeightTracker } from "./height.ts";
import { allowDeclaredHosts } from "./network.ts";
import { type PageLog, recordPageLog } from "./page-log.ts";
import { createRecorder, type Recording, type WidgetServices } from "./recorder.ts";
import { createRelay, type Relay, suppressBridgeWarnings } from "./relay.ts";
import { createTrafficTracker, type TrafficTracker } from "./traffic.ts";

export interface MountOptions {
  /** Whether the widget may reach the loopback origins that it declares. */
  trustLoopback: boolean;
  app: AppCall & Required<Pick<AppCall, "document">>;
  services: WidgetServices;
  conditions: HostConditions;
  injectsOpenAi: boolean;
  /** Whether screenshots are expected. Otherwise the frame is rasterized only if the verdict requires it. */
  needsPixels: boolean;
  /** The clock is not advanced until the widget has thrown more than this many exceptions. */
  realTimeExceptionLimit?: number;
  /** Merged into the default host context and capabilities. */
  hostContext?: JsonObject | undefined;
  hostCapabilities?: JsonObject | undefined;
}

/** A widget in its frame, with its monitors and recorders. */
export interface MountedWidget {
  hostPage: HostPage;
  csp: Csp | undefined;
  theme: Theme;
  host: AppHost;
  relay: Relay;
  health: HealthMonitor;
  height: HeightTracker;
  traffic: TrafficTracker;
  pageLog: PageLog;
  recording: Recording;
  /** Findings reported by event handlers, deduplicated by message. */
  reportedFindings: Map<string, Finding>;
  frame: Frame;
  callProbe<Name extends keyof Probe>(
    name: Name,
    ...args: Parameters<Probe[Name]>
  ): Promise<ProbeResult<Name>>;
  /** Advances the widget's clock by `skipMs` and waits for one frame. */
  runTick(skipMs: number): Promise<Tick>;
  usesRealTime(): boolean;
  setTheme(theme: Theme): Promise<unknown>;
}

type ProbeResult<Name extends keyof Probe> = Awaited<ReturnType<Probe[Name]>>;

const MAX_REPORTED_FINDINGS = 100;

async function injectOpenAi(
  frame: Frame,
  { app, conditions }: MountOptions,
  hostContext: JsonObject,
): Promise<void> {
  const outcome = await app.outcome;
  const seed = {
    input: app.args,
    context: hostContext,
    result: "result" in outcome ? conditions.transformResult(outcome.result) : {},
  };
  await frame.evaluate(`{
    const openAiSeed = JSON.parse(${JSON.stringify(JSON.stringify(seed))});
    ${readAsset("browser/openai.js")}
  }`);
}

export function getFrameConfig({ app, conditions }: MountOptions): FrameConfig {
  const { csp, permissions } = app.document;
  return {
    policy: buildContentSecurityPolicy(csp),
    sandbox: conditions.sandbox,
    allow: buildAllowAttribute(permissions),
  };
}

export async function mountWidget(
  context: CheckContext,
  hostPage: HostPage,
  options: MountOptions,
): Promise<MountedWidget> {
  const { app, conditions } = options;
  const { html, csp, permissions } = app.document;
  const { page } = hostPage;
  const hostContext = {
    ...createHostContext(conditions.theme, conditions.viewport.width),
    toolInfo: { tool: app.tool },
    ...options.hostContext,
  };

  const reportedFindings = new Map<string, Finding>();
  const reportFinding = (finding: Finding) =>
    reportedFindings.size < MAX_REPORTED_FINDINGS && reportedFindings.set(finding.message, finding);
  const traffic = createTrafficTracker();
  const relay = createRelay(hostPage, traffic, reportFinding);
  const height = createHeightTracker(hostPage);
  const { recording, handlers } = createRecorder(options.services, traffic, reportFinding);
  const host = createAppHost(relay, {
    ...handlers,
    context: hostContext,
    capabilities: { sandbox: { csp, permissions }, ...options.hostCapabilities },
    setDisplayMode(mode) {
      const { width } = conditions.viewport;
      height.setFullscreen(mode === "fullscreen");
      void host.changeContext({
        containerDimensions: mode === "fullscreen" ? conditions.viewport : { width },
      });
    },
  });
  host.bridge.addEventListener(
    "sizechange",
    (size) => size.height !== undefined && height.report(size.height),
  );

  const setTheme = (theme: Theme) =>
    Promise.all([
      page.emulateMedia({ colorScheme: theme }),
      hostPage.call("setTheme", theme, surfaceColors[theme]),
    ]);
  const isResized = JSON.stringify(page.viewportSize()) !== JSON.stringify(conditions.viewport);
  const [{ frame, sendHtml }] = await Promise.all([
    hostPage.getPendingFrame(getFrameConfig(options)),
    allowDeclaredHosts(hostPage.proxy, csp, { guard: context.guard, trustLoopback: options.trustLoopback }),
    isResized && page.setViewportSize(conditions.viewport),
    conditions.theme === "dark" && setTheme("dark"),
  ]);
  if (options.injectsOpenAi) await injectOpenAi(frame, options, hostContext);

  const health = monitorHealth(hostPage);
  const pageLog = recordPageLog(hostPage, traffic);
  watchNavigation(hostPage, frame, health);
  const tickResolvers = new Map<number, (tick: Tick) => void>();
  hostPage.onEvent((event) => {
    if ("tick" in event) return tickResolvers.get(event.tick.id)?.(event.tick);
    if ("message" in event) {
      suppressBridgeWarnings(host.bridge, event.message);
      return relay.receive(event.message);
    }
    if ("navigation" in event) return health.fail(createNavigationFinding(event.navigation));
    const message = "The widget sent the host over 1,000 messages in a second, and the rest were dropped.";
    reportFinding(createFinding("log-flood", message, "Look for a message or log call in a loop."));
  });
  // The health monitor reports a closed page.
  if (options.needsPixels) hostPage.call("setDrawn", true).catch(() => {});
  sendHtml(html);

  function callProbe<Name extends keyof Probe>(name: Name, ...args: Parameters<Probe[Name]>) {
    const expression = `window.__vitrineProbe.${name}(...${JSON.stringify(args)})`;
    return health.watch(frame.evaluate<ProbeResult<Name>>(expression));
  }

  let lastTickId = 0;
  async function runTick(skipMs: number): Promise<Tick> {
    const id = ++lastTickId;
    const pendingTick = new Promise<Tick>((resolve) => tickResolvers.set(id, resolve));
    await callProbe("tick", id, skipMs);
    return health.watch(pendingTick).finally(() => tickResolvers.delete(id));
  }

  const usesRealTime = () => pageLog.exceptions.length <= (options.realTimeExceptionLimit ?? -1);
  return {
    hostPage,
    csp,
    theme: conditions.theme,
    host,
    frame,
    callProbe,
    runTick,
    usesRealTime,
    setTheme,
    relay,
    health,
    height,
    traffic,
    pageLog,
    recording,
    reportedFindings,
  };
}
