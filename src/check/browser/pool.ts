import { buildContentSecurityPolicy } from "../../browser/host/csp.ts";
import { defaultConditions } from "../profiles.ts";
import { createHostPage, type FrameConfig, type HostPage } from "./host-page.ts";
import { type Chromium, type LaunchOptions, launchChromium } from "./launch.ts";
import { limitRendererMemory } from "./memory.ts";

export interface PoolOptions extends LaunchOptions {
  /** The number of browser contexts that are created ahead of use. Default 2. */
  warmContextCount?: number | undefined;
  /** The time after which an unused browser is closed, in milliseconds. Default 60,000. */
  idleTimeoutMs?: number | undefined;
}

export interface HostPagePool {
  /** Launches the browser and starts creating one host page. Rejects if the browser cannot be launched. */
  warmUp(): Promise<void>;
  /** Returns an unused host page, which the caller must close. */
  acquire(frameConfig?: FrameConfig): Promise<HostPage>;
  isRunning(): boolean;
  close(): Promise<void>;
}

/** Keeps one browser running, relaunches it after a crash, and closes it after `idleTimeoutMs`. */
export function createHostPagePool(options: PoolOptions): HostPagePool {
  const { warmContextCount = 2, idleTimeoutMs = 60_000 } = options;
  let activeBrowser: Promise<Chromium> | undefined;
  let warmPages: Promise<HostPage>[] = [];
  // Most widgets declare no CSP. After the first render, the last configuration is the best prediction.
  let expectedFrameConfig: FrameConfig = {
    policy: buildContentSecurityPolicy(),
    sandbox: defaultConditions.sandbox,
    allow: "",
  };
  let acquiredCount = 0;
  let hasServed = false;
  let isClosed = false;
  let idleTimer: NodeJS.Timeout | undefined;
  let keepAliveTimer: NodeJS.Timeout | undefined;
  let stopping: Promise<unknown> = Promise.resolve();

  function stopBrowser(expectedBrowser = activeBrowser): void {
    if (expectedBrowser !== activeBrowser) return;
    const closing = activeBrowser?.then((chromium) => chromium.close());
    stopping = Promise.allSettled([stopping, closing]).then(() => {});
    activeBrowser = undefined;
    warmPages = [];
  }

  function startBrowser(): Promise<Chromium> {
    if (isClosed) return Promise.reject(new Error("The checker is closed."));
    if (activeBrowser) return activeBrowser;
    const launching = launchChromium(options);
    activeBrowser = launching;
    launching.then(
      ({ browser }) => {
        browser.on("disconnected", () => stopBrowser(launching));
        limitRendererMemory(browser, () => acquiredCount > 0);
      },
      () => stopBrowser(launching),
    );
    return launching;
  }

  const createPage = () => startBrowser().then(({ browser }) => createHostPage(browser, expectedFrameConfig));

  function fillPool(count: number): void {
    while (warmPages.length < count) {
      const warmPage = createPage().then(async (hostPage) => {
        // Warm up only when idle: not while the first check waits for the browser, nor during other renders.
        if (hasServed && acquiredCount === 0) await hostPage.warmUp();
        return hostPage;
      });
      warmPage.catch(() => {});
      warmPages.push(warmPage);
    }
  }

  function resetIdleTimer(): void {
    clearTimeout(idleTimer);
    idleTimer = setTimeout(() => acquiredCount === 0 && stopBrowser(), idleTimeoutMs).unref();
  }

  function releasePage(): void {
    hasServed = true;
    if (--acquiredCount === 0) clearInterval(keepAliveTimer);
    resetIdleTimer();
    // Refill on release, so that creating the next page does not slow the render that acquired this one.
    if (activeBrowser) fillPool(warmContextCount);
  }

  async function getUsablePage(): Promise<HostPage> {
    const hostPage = await (warmPages.shift() ?? createPage()).catch(() => undefined);
    if (hostPage?.isUsable()) return hostPage;
    void hostPage?.close();
    return createPage();
  }

  return {
    async warmUp() {
      resetIdleTimer();
      fillPool(1);
      await startBrowser();
    },

    async acquire(frameConfig) {
      expectedFrameConfig = frameConfig ?? expectedFrameConfig;
      // The browser's handles are unreferenced, so a timer keeps the event loop alive while a page is in use.
      if (acquiredCount++ === 0) keepAliveTimer = setInterval(() => {}, 2 ** 30);
      try {
        const hostPage = await getUsablePage();
        let closing: Promise<void> | undefined;
        return { ...hostPage, close: () => (closing ??= hostPage.close().finally(releasePage)) };
      } catch (error) {
        releasePage();
        throw error;
      }
    },

    isRunning: () => activeBrowser !== undefined,

    async close() {
      isClosed = true;
      clearTimeout(idleTimer);
      stopBrowser();
      await stopping;
    },
  };
}
