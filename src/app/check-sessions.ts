// Use cases for a widget that stays mounted, with its server connected, between requests.
import { z } from "zod";
import { requireScope } from "../auth/permissions.ts";
import type { LiveWidget } from "../check/live-widget.ts";
import { actionSchema, checkOptionsSchema, stepSchema } from "../check/options.ts";
import { parseRequest } from "../common/validation.ts";
import type { CheckToolInput } from "./checks.ts";
import type { AppContext } from "./context.ts";
import { prepareCheck } from "./internal/check-setup.ts";
import { IDLE_TIMEOUT_MS } from "./internal/session-registry.ts";

interface SessionId {
  sessionId: string;
}

export const sessionStepSchema = z.object({
  step: stepSchema,
  priorWidgetToolCalls: z.array(z.looseObject({ name: z.string() })).optional(),
});
export const sessionActionSchema = z.object({ action: actionSchema });

const STEP_BUDGET_RESULT = {
  ok: false,
  note: "step_budget_exceeded",
  widgetToolCalls: [],
  followUps: [],
  elapsedMs: 0,
};

/** Renders a tool's app. `session` is absent if the app did not render. */
export async function startCheckSession(context: AppContext, { options, ...name }: CheckToolInput) {
  const account = requireScope(context.caller, "check");
  const checkOptions = parseRequest(checkOptionsSchema, options);
  const { result, session } = await context.services.checks.sessions.start(account.id, async () => {
    const { checker, connect, runOptions } = await prepareCheck(context, name);
    return checker.open(connect, { ...checkOptions, ...runOptions });
  });
  return {
    result,
    session: session && { id: session.id, expiresAt: session.expiresAt, idleTimeoutMs: IDLE_TIMEOUT_MS },
  };
}

export async function getSessionSnapshot({ services, caller }: AppContext, { sessionId }: SessionId) {
  const account = requireScope(caller, "check");
  return services.checks.sessions.use(sessionId, account.id, async ({ widget }) => ({
    snapshot: await widget.snapshot(),
  }));
}

/** Runs `interact` as one step of the session's budget, and adds a screenshot. An exhausted budget closes the session. */
function runBudgetedStep<Result extends object>(
  { services: { checks } }: AppContext,
  accountId: string,
  sessionId: string,
  interact: (widget: LiveWidget) => Promise<Result>,
) {
  return checks.sessions.use(sessionId, accountId, async (session) => {
    if (session.remainingStepCount-- === 0) {
      await checks.sessions.close(sessionId, accountId);
      return STEP_BUDGET_RESULT;
    }
    const result = await interact(session.widget);
    return { ...result, screenshotBase64: (await session.widget.screenshot())?.base64 };
  });
}

export async function runSessionStep(
  context: AppContext,
  { sessionId, ...input }: SessionId & z.input<typeof sessionStepSchema>,
) {
  const account = requireScope(context.caller, "check");
  const { step, priorWidgetToolCalls } = parseRequest(sessionStepSchema, input);
  const interact = (widget: LiveWidget) => widget.step(step, { priorWidgetToolCalls });
  return { step, ...(await runBudgetedStep(context, account.id, sessionId, interact)) };
}

export async function runSessionAction(
  context: AppContext,
  { sessionId, ...input }: SessionId & z.input<typeof sessionActionSchema>,
) {
  const account = requireScope(context.caller, "check");
  const { action } = parseRequest(sessionActionSchema, input);
  return {
    action,
    ...(await runBudgetedStep(context, account.id, sessionId, (widget) => widget.act(action))),
  };
}

/** Returns whether the caller's account had the session. */
export async function closeCheckSession(
  { services, caller }: AppContext,
  { sessionId }: SessionId,
): Promise<boolean> {
  return services.checks.sessions.close(sessionId, requireScope(caller, "check").id);
}
