import { expect, onTestFinished, test, vi } from "vitest";
import { createSessionRegistry } from "../../../src/app/internal/session-registry.ts";

const MINUTE = 60_000;

test("a widget session ends five minutes after its last use", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const widget: any = { result: { status: "rendered" }, close: vi.fn(async () => {}) };
  const sessions = createSessionRegistry();
  const { session } = await sessions.start("owner", async () => widget);
  const use = () => sessions.use(session?.id ?? "", "owner", async () => ({}));

  for (const _ of ["once", "twice"]) {
    await vi.advanceTimersByTimeAsync(4.9 * MINUTE);
    await use();
  }
  expect(widget.close).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  expect(widget.close).toHaveBeenCalledOnce();
  await expect(use()).rejects.toMatchObject({ code: "NOT_FOUND" });
});
