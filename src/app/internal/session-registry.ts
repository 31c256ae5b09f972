import { randomUUID } from "node:crypto";
import type { LiveWidget } from "../../check/live-widget.ts";
import { Refusal } from "../../common/errors.ts";

export interface CheckSession {
  widget: LiveWidget;
  id: string;
  accountId: string;
  expiresAt: number;
  remainingStepCount: number;
  isBusy: boolean;
  timer: NodeJS.Timeout;
}

const MAX_SESSIONS = 4;
const MAX_STEPS = 12;
export const IDLE_TIMEOUT_MS = 5 * 60_000;

/** The widgets that stay mounted between requests. Each holds a browser context, so their count and idle time are limited. */
export function createSessionRegistry() {
  const sessions = new Map<string, CheckSession>();
  let openingCount = 0;

  function findSession(id: string, accountId: string): CheckSession | undefined {
    const session = sessions.get(id);
    return session?.accountId === accountId ? session : undefined;
  }

  async function closeSession(id: string, accountId: string): Promise<boolean> {
    const session = findSession(id, accountId);
    if (!session) return false;
    sessions.delete(id);
    clearTimeout(session.timer);
    await session.widget.close();
    return true;
  }

  return {
    close: closeSession,

    /** Keeps the widget only if it rendered. */
    async start(accountId: string, open: () => Promise<LiveWidget>) {
      if (sessions.size + openingCount >= MAX_SESSIONS) {
        throw new Refusal("RATE_LIMITED", {
          message: `The limit of ${MAX_SESSIONS} open widget sessions has been reached. Delete one.`,
        });
      }
      openingCount++;
      const widget = await open().finally(() => openingCount--);
      const { result } = widget;
      if (result.status !== "rendered") {
        await widget.close();
        return { result };
      }
      const id = randomUUID();
      // Closing fails if the browser has crashed, and no caller is waiting for that error.
      const timer = setTimeout(() => closeSession(id, accountId).catch(() => {}), IDLE_TIMEOUT_MS).unref();
      const session = {
        widget,
        id,
        accountId,
        timer,
        expiresAt: Date.now() + IDLE_TIMEOUT_MS,
        remainingStepCount: MAX_STEPS,
        isBusy: false,
      };
      sessions.set(id, session);
      return { result, session };
    },

    /** Runs `operation` exclusively, and restarts the idle timeout. */
    async use<Result>(id: string, accountId: string, operation: (session: CheckSession) => Promise<Result>) {
      const session = findSession(id, accountId);
      if (!session)
        throw new Refusal("NOT_FOUND", { message: "There is no such widget session. It may have expired." });
      if (session.isBusy)
        throw new Refusal("CONFLICT", { message: "The session is busy with another request." });
      session.isBusy = true;
      session.timer.refresh();
      session.expiresAt = Date.now() + IDLE_TIMEOUT_MS;
      try {
        return { ...(await operation(session)), expiresAt: session.expiresAt };
      } finally {
        session.isBusy = false;
      }
    },
  };
}
