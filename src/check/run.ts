import type { JsonObject } from "../common/json.ts";
import type { Connection } from "../network/mcp/connect.ts";
import { type AppCall, findAppTool, startAppCall } from "./app-call.ts";
import type { CheckContext } from "./context.ts";
import { hasNoErrors, sortBySeverity } from "./findings.ts";
import type { ProfileName, ResolvedCheckOptions } from "./options.ts";
import { defaultConditions, type HostConditions, profiles } from "./profiles.ts";
import { confirmOnRealClock, createUnmountedVerdict, renderOnce } from "./render/attempt.ts";
import type { MountedWidget, MountOptions } from "./render/mount.ts";
import { type RenderScript, tearDownWidget } from "./render/render.ts";
import { createRecordingCallTool, createReplayingCallTool } from "./replay.ts";
import type { CheckResult, Verdict } from "./result.ts";
import { createProfileVerdict, type ProfileVerdict } from "./rules/profile.ts";

export { createLiveWidget } from "./live-widget.ts";

/** Overrides for the host of a widget that stays open. */
export interface HostOverrides {
  /** A profile to apply to the main render. Default: none. */
  profile?: ProfileName;
  /** Merged into the default host context. */
  hostContext?: JsonObject;
  /** Merged into the host's capabilities. The value `undefined` removes a capability. */
  hostCapabilities?: JsonObject;
  /** Whether the host sends the tool's input and result. Default `true`. Otherwise call `sendInput` and `sendResult`. */
  deliver?: boolean;
}

interface RunOptions extends ResolvedCheckOptions, HostOverrides {
  trustLoopback: boolean;
  /** Whether the widget is returned to the caller after its verdict. */
  staysOpen: boolean;
}

export interface CheckRun {
  result: CheckResult;
  /** The widget of the main render. Absent if it could not be mounted. */
  widget?: MountedWidget;
  tearDown(): Promise<void>;
}

/** With two, one profile's page is created while the other's renders. */
const PROFILE_CONCURRENCY = 2;

function applyProfile(conditions: HostConditions, profile?: ProfileName): HostConditions {
  return { ...conditions, ...(profile && profiles[profile].getOverrides(conditions)) };
}

async function combineVerdicts(app: AppCall, verdict: Verdict, profileVerdicts: ProfileVerdict[] = []) {
  const profileFindings = profileVerdicts.flatMap(({ findings }) =>
    findings.filter(({ profile }) => profile),
  );
  const findings = sortBySeverity([...(await app.findings), ...verdict.findings, ...profileFindings]);
  const isUndelivered = "failure" in (await app.outcome) && /^(rendered|blank)/.test(verdict.status);
  return {
    ...verdict,
    status: isUndelivered ? "render_error" : verdict.status,
    ok: hasNoErrors(findings),
    findings,
    resourceUri: app.uri,
    profiles: profileVerdicts.length > 0 ? profileVerdicts : undefined,
  };
}

/** Calls the tool once, renders its widget, and renders it again for each of `options.profiles`. */
export async function runCheck(
  context: CheckContext,
  server: Connection,
  options: RunOptions,
): Promise<CheckRun> {
  const { callOptions } = context;
  const startTime = performance.now();

  function createResult(fields: Omit<CheckResult, "timings">, renderMs = 0): CheckResult {
    const definedEntries = Object.entries(fields).filter(([, value]) => value !== undefined);
    const timings = { renderMs, totalMs: Math.round(performance.now() - startTime) };
    return { ...(Object.fromEntries(definedEntries) as typeof fields), timings };
  }

  context.reportProgress("Listing tools");
  const listing = await findAppTool(server, options, callOptions);
  // The tool may have side effects, so it is not called if there is no browser.
  await context.waitForBrowser();
  context.reportProgress(`Calling ${options.toolName}`);
  const app = await startAppCall(server, listing, options, callOptions);
  const { document } = app;
  if (!document) {
    const verdict = createUnmountedVerdict("resource_read_failed", options);
    return { result: createResult(await combineVerdicts(app, verdict)), tearDown: async () => {} };
  }

  const baseConditions = { ...defaultConditions, theme: options.theme, viewport: options.viewport };
  const mountOptions: MountOptions = {
    app: { ...app, document },
    trustLoopback: options.trustLoopback,
    conditions: applyProfile(baseConditions, options.profile),
    injectsOpenAi: options.injectOpenAiCompat,
    needsPixels: options.staysOpen || options.includeScreenshot,
    hostContext: options.hostContext,
    hostCapabilities: options.hostCapabilities,
    services: {
      tools: app.tools,
      callTool: createRecordingCallTool(context, server),
      readResource: (uri) => server.readResource(uri, callOptions),
      listResources: () => server.listResources(callOptions),
    },
  };
  const script: RenderScript = { ...options, deliver: options.deliver ?? true };

  const createReplayOptions = (overrides?: Partial<MountOptions>): MountOptions => ({
    ...mountOptions,
    ...overrides,
    services: { ...mountOptions.services, callTool: createReplayingCallTool(context, server, app) },
  });

  context.reportProgress("Rendering");
  const renderStartTime = performance.now();
  const firstAttempt = await renderOnce(context, mountOptions, script);
  // A widget that stays open must send its calls to the server, so a replaying render cannot replace it.
  const mainAttempt = options.staysOpen
    ? firstAttempt
    : await confirmOnRealClock(context, firstAttempt, createReplayOptions(), script);
  const { widget, verdict } = mainAttempt;
  const renderMs = Math.round(performance.now() - renderStartTime);

  async function renderProfile(profile: ProfileName): Promise<ProfileVerdict> {
    context.signal.throwIfAborted();
    context.reportProgress(`Rendering with the profile ${profile}`);
    const conditions = applyProfile(baseConditions, profile);
    const viewState = conditions.restoresState ? (widget?.recording.viewState ?? null) : null;
    const overrides: Partial<MountOptions> = {
      conditions,
      hostContext: { ...options.hostContext, viewState },
    };
    const steps = profiles[profile].dropsData ? [] : script.steps;
    const profileScript = { ...script, steps, includeSnapshot: false };
    const attempt = await confirmOnRealClock(
      context,
      await renderOnce(context, createReplayOptions(overrides), profileScript),
      createReplayOptions(overrides),
      profileScript,
      verdict.findings,
    );
    void attempt.close?.();
    return createProfileVerdict(profile, mainAttempt, attempt);
  }

  // If the main render failed, every profile would fail in the same way.
  const profileQueue = [...new Set(verdict.status === "rendered" ? options.profiles : [])].entries();
  const profileVerdicts: ProfileVerdict[] = [];
  const workers = Array.from({ length: PROFILE_CONCURRENCY }, async () => {
    for (const [index, profile] of profileQueue) profileVerdicts[index] = await renderProfile(profile);
  });
  await Promise.all(workers);

  return {
    result: createResult(await combineVerdicts(app, verdict, profileVerdicts), renderMs),
    widget,
    tearDown: async () => widget && tearDownWidget(widget),
  };
}
