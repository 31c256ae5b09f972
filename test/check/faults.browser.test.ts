import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { type CheckerOptions, createChecker, type LiveWidget } from "../../src/check/index.ts";
import {
  createAppHtml,
  createTestApp,
  createToolResult,
  getFindingCodes,
  startHttpServer,
  type TestAppOptions,
} from "../support/mcp-app.ts";

const app = { toolName: "app" };
const healthyApp = createTestApp({ body: "Hello" });
const waitForever = () => new Promise<never>(() => {});

function createTestChecker(options: CheckerOptions = {}) {
  const checker = createChecker({ concurrency: 1, ...options });
  onTestFinished(() => checker.close());
  return checker;
}

async function listProcesses({ page }: LiveWidget): Promise<{ id: number; type: string }[]> {
  const session = await page.context().browser()?.newBrowserCDPSession();
  return (await session?.send("SystemInfo.getProcessInfo"))?.processInfo ?? [];
}

/** A zombie process still accepts signals, so its state is read instead. */
async function isRunning(id: number): Promise<boolean> {
  if (process.platform === "win32")
    return Promise.resolve()
      .then(() => process.kill(id, 0))
      .catch(() => false);
  const state = await promisify(execFile)("ps", ["-o", "stat=", "-p", String(id)]).catch(() => undefined);
  return state !== undefined && !state.stdout.includes("Z");
}

const expectProcessesToExit = (processes: { id: number }[]) =>
  expect
    .poll(async () => (await Promise.all(processes.map(({ id }) => isRunning(id)))).filter(Boolean))
    .toEqual([]);

describe.concurrent("a widget that breaks its page", () => {
  const checker = createChecker({ queue: true, concurrency: 3, timeoutMs: 80_000 });
  afterAll(() => checker.close());
  const faults: Record<string, TestAppOptions & { cause: RegExp }> = {
    "an endless loop": { onResult: "setTimeout(() => { for (;;); }, 1000)", cause: /^page-hung$/ },
    "an endless log before the handshake": { start: "for (;;) console.log(1)", cause: /^page-hung$/ },
    // On a slow machine the page is reported as hung before it runs out of memory.
    "unbounded heap allocation": {
      onResult: "for (const all = []; ; ) all.push(Array(1e6).fill(1.5))",
      cause: /^page-(crashed|hung)$/,
    },
    "unbounded buffer allocation": {
      onResult: "window.all = []; setInterval(() => all.push(new Uint8Array(2e8).fill(1)), 1); show('')",
      cause: process.platform === "linux" ? /^page-crashed$/ : /./,
    },
    "a navigation": { onResult: 'location.href = "https://example.invalid/"', cause: /^navigation$/ },
    "a navigation to a blank page": { onResult: 'location.href = "about:blank"', cause: /^navigation$/ },
    "a reload": { onResult: "location.reload()", cause: /^navigation$/ },
    "a navigation of the host": { onResult: 'try { top.location = "/" } catch {}', cause: /^navigation$/ },
  };

  test.for(Object.entries(faults))(
    "%s is reported, and the next render works",
    async ([, fault], { expect }) => {
      const result = await checker.check(createTestApp({ body: "Hi", ...fault }), app);
      expect(getFindingCodes(result).join()).toMatch(fault.cause);
      expect((await checker.check(healthyApp, app)).ok).toBe(true);
    },
  );

  test("a flood of messages and calls is limited", async ({ expect }) => {
    // Not a mock: the start of a concurrent test clears the calls of every mock.
    let callCount = 0;
    const more = () => createToolResult({ callCount: ++callCount });
    const flood = {
      body: "Hi",
      tools: { more },
      onResult: 'for (let i = 0; i < 5000; i++) call("more").catch(() => {})',
    };
    expect(getFindingCodes(await checker.check(createTestApp(flood), app), "warning")).toEqual(["log-flood"]);
    expect(callCount).toBeLessThanOrEqual(500);
  });
});

test("closing a hung widget ends its process", async () => {
  const widget = await createTestChecker({ warmContextCount: 0 }).open(healthyApp, app);
  const renderers = (await listProcesses(widget)).filter(({ type }) => type === "renderer");
  expect(renderers).not.toEqual([]);
  await widget.frame.evaluate("setTimeout(() => { for (;;); }) && 0");
  await widget.close();
  await expectProcessesToExit(renderers);
});

test("a killed browser is reported and replaced", async () => {
  const checker = createTestChecker();
  const processes = await listProcesses(await checker.open(healthyApp, app));
  const browser = processes.find(({ type }) => type === "browser");
  if (!browser) throw new Error("The browser does not list itself.");
  function kill() {
    process.kill(browser.id, "SIGKILL");
    return waitForever();
  }
  const result = await checker.check(createTestApp({ tools: { kill }, onResult: 'call("kill")' }), app);
  expect(result).toMatchObject({ status: "render_error", findings: [{ code: "page-crashed" }] });
  await expectProcessesToExit(processes);
  expect((await checker.check(healthyApp, app)).ok).toBe(true);
});

test("an idle browser is released, and a closed checker leaves no process", async () => {
  const checker = createTestChecker({ idleTimeoutMs: 200 });
  for (const release of [(widget: LiveWidget) => widget.close(), () => checker.close()]) {
    const widget = await checker.open(healthyApp, app);
    const processes = await listProcesses(widget);
    await sleep(400);
    expect((await widget.verdict()).ok).toBe(true);
    await release(widget);
    await expectProcessesToExit(processes);
    expect(checker.isWarm()).toBe(false);
  }
});

test.for([0, 100, 250])("a checker closes %i ms into its warm-up", async (ms) => {
  const checker = createTestChecker();
  checker.warmUp();
  await sleep(ms);
  await checker.close();
  expect(checker.isWarm()).toBe(false);
});

test("a check beyond `concurrency` is refused, and an abort releases the permit", async () => {
  const checker = createTestChecker();
  const result = vi.fn(waitForever);
  const caller = new AbortController();
  const first = checker.check(createTestApp({ result }), { ...app, signal: caller.signal });
  await expect.poll(() => result.mock.calls.length).toBe(1);
  await expect(checker.check(healthyApp, app)).rejects.toMatchObject({ code: "RATE_LIMITED" });
  caller.abort(new Error("Gone"));
  await expect(first).rejects.toThrow("Gone");
  expect((await checker.check(healthyApp, app)).ok).toBe(true);
});

test("closing the checker rejects its running and queued checks", async () => {
  const checker = createTestChecker({ queue: true });
  const result = vi.fn(waitForever);
  const outcomes = Promise.allSettled([
    checker.check(createTestApp({ result }), app),
    checker.check(healthyApp, app),
  ]);
  await expect.poll(() => result.mock.calls.length).toBe(1);
  await checker.close();
  expect(await outcomes).toMatchObject([
    { reason: { code: "CANCELLED" } },
    { reason: { code: "CANCELLED" } },
  ]);
});

test("an open widget outlives its signal, and disposal closes its page and connection", async () => {
  await using checker = createChecker();
  const caller = new AbortController();
  const close = vi.fn(async () => {});
  const widget = await checker.open(async () => ({ ...healthyApp, close }), {
    ...app,
    signal: caller.signal,
  });
  caller.abort();
  expect((await widget.verdict()).ok).toBe(true);
  expect(close).not.toHaveBeenCalled();
  await widget[Symbol.asyncDispose]();
  expect(close).toHaveBeenCalledOnce();
  expect(widget.page.isClosed()).toBe(true);
});

test("a server that hangs or sends an invalid response is reported", async () => {
  const checker = createTestChecker();
  const pendingCheck = checker.check(createTestApp({ result: waitForever }), { ...app, timeoutMs: 1000 });
  await expect(pendingCheck).rejects.toMatchObject({ code: "TIMEOUT" });
  const invalidServer = await startHttpServer((_request, response) => response.end("<html>"));
  onTestFinished(invalidServer.close);
  await expect(checker.check(invalidServer.origin, app)).rejects.toMatchObject({
    code: "SERVER_UNREACHABLE",
  });
  expect((await checker.check(healthyApp, app)).ok).toBe(true);
});

test.for([
  ["missing", "no-such-browser"],
  ["not a browser", process.execPath],
])("when Chromium is %s, the tool does not run", async ([, chromium]) => {
  const result = vi.fn(() => createToolResult({}));
  await expect(createTestChecker({ chromium }).check(createTestApp({ result }), app)).rejects.toMatchObject({
    code: "FEATURE_NOT_SUPPORTED",
    details: { status: "browser_unavailable" },
    message: expect.stringMatching(/playwright-core install|--no-sandbox/),
  });
  expect(result).not.toHaveBeenCalled();
});

test("a program that has its verdict ends without closing anything", async () => {
  const library = new URL("../../dist/check.js", import.meta.url).href;
  const program = `const { checkApp, createLocalApp } = await import(${JSON.stringify(library)});
    const app = createLocalApp({ html: ${JSON.stringify(createAppHtml({ body: "Hi" }))}, result: { content: [] } });
    console.log((await checkApp(app, { toolName: "app" })).status);`;
  // Shorter than the idle timeout, after which the browser would close anyway.
  const run = promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], {
    timeout: 55_000,
  });
  expect((await run).stdout.trim()).toBe("rendered");
});
