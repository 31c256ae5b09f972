import { randomUUID } from "node:crypto";
import type { Browser, CDPSession, Frame, Page } from "playwright-core";
import { readAsset } from "../../common/assets.ts";
import { waitUnlessAborted } from "../../common/concurrency.ts";
import type { HostPageApi, HostPageEvent } from "../page/host-page.browser.ts";
import { type RenderProxy, startProxy } from "./proxy.ts";

/** The settings that must be known before the widget's document can start loading. */
export interface FrameConfig {
  policy: string;
  sandbox: string;
  allow: string;
}

export interface PendingFrame {
  frame: Frame;
  /** Sends `html` as the body of the frame's pending response. */
  sendHtml(html: string): void;
}

/**
 * Navigates the widget's frame to a response whose body is pending. The document, its CSP and Playwright's
 * injected scripts then exist before the widget's HTML is known, which shortens a render by a third.
 */
async function openPendingFrame(
  hostPage: HostPage,
  { policy, sandbox, allow }: FrameConfig,
): Promise<PendingFrame> {
  const { page, proxy, widgetUrl: src } = hostPage;
  const { promise: html, resolve: sendHtml } = Promise.withResolvers<string>();
  proxy.serveDocument(src, html, policy);
  const [frame] = await Promise.all([
    page.waitForEvent("framenavigated", (candidate) => candidate.url() === src),
    hostPage.call("mount", { src, sandbox, allow }),
  ]);
  // Each call makes Playwright inject a script: one into the main world, one into its utility world.
  await Promise.all([frame.evaluate("0"), frame.getByRole("main").count()]);
  return { frame, sendHtml };
}

const WARM_UP_HTML = `<main style="display:grid"><h1>Aa</h1>
  ${["system-ui", "sans-serif", "monospace"].map((font) => `<p style="font-family:${font}">Aa 1 <b>Aa 1</b></p>`).join("")}
  <form style="display:flex"><label>A <input></label><select><option>A</select><button>A</button></form>
  <table><tr><th>A<td>1</table><ul><li><a href="#">A</a></ul><svg></svg><canvas></canvas></main>`;

function renderWarmUpSample(html: string): void {
  document.body.insertAdjacentHTML("beforeend", html);
  const text = `${(1000).toLocaleString()} ${new Date().toLocaleString()}`;
  document.querySelector("canvas")?.getContext("2d")?.fillText(text, 0, 0);
  Reflect.get(window, "__vitrineInspect")(new Map());
}

/**
 * A new renderer loads fonts, control styles and locale data, and compiles `inspectDom`, at first use. Rendering a
 * sample in the host page does that in advance for the widget, which shares the process.
 */
async function warmUpRenderer(page: Page): Promise<void> {
  await page.evaluate(renderWarmUpSample, WARM_UP_HTML);
  await page.locator(":root > body").first().ariaSnapshot();
  await page.evaluate(() => document.querySelector("main")?.remove());
}

/** A new browser context with an empty host page. It is used for one render. */
export interface HostPage {
  page: Page;
  cdp: CDPSession;
  proxy: RenderProxy;
  /** The URL of the widget's document. */
  widgetUrl: string;
  /** Calls a function of the host page. Calls run in the order in which they were made. */
  call<Name extends keyof HostPageApi>(
    name: Name,
    ...args: Parameters<HostPageApi[Name]>
  ): Promise<Awaited<ReturnType<HostPageApi[Name]>>>;
  onEvent(listener: (event: HostPageEvent) => void): void;
  /** Returns the widget's frame, waiting for its HTML. Reuses the preloaded frame if its configuration is equal. */
  getPendingFrame(frameConfig: FrameConfig): Promise<PendingFrame>;
  /** Never rejects: if the warm-up fails, the page is closed and `isUsable` returns `false`. */
  warmUp(): Promise<void>;
  isUsable(): boolean;
  close(): Promise<void>;
}

// Names under .localhost are secure contexts, like real hosts. The proxy serves both origins.
const HOST_URL = "http://host.localhost/";

export async function createHostPage(browser: Browser, expectedFrameConfig: FrameConfig): Promise<HostPage> {
  const proxy = await startProxy();
  // Other local programs can reach the proxy's port, but cannot guess this name.
  const widgetUrl = `http://widget-${randomUUID()}.localhost/`;
  const hostHtml = `<!doctype html><body style="margin:0"><script>${readAsset("browser/host-page.js")}</script>`;
  proxy.serveDocument(HOST_URL, hostHtml, `frame-src ${widgetUrl}`);

  const pendingContext = browser.newContext({
    proxy: { server: proxy.url, bypass: "<-loopback>" },
    viewport: { width: 1280, height: 800 },
    locale: "en-US",
    timezoneId: "UTC",
    acceptDownloads: false,
  });
  // Some Playwright calls never settle if the browser exits while they are pending.
  const disconnection = new AbortController();
  function releaseResources(): void {
    disconnection.abort(new Error("The browser disconnected."));
    browser.off("disconnected", releaseResources);
    proxy.close();
  }
  browser.on("disconnected", releaseResources);
  if (!browser.isConnected()) releaseResources();

  async function close(): Promise<void> {
    await waitUnlessAborted(
      pendingContext.then((context) => context.close()),
      disconnection.signal,
    ).catch(() => {});
    releaseResources();
  }

  async function initializePage(): Promise<HostPage> {
    const context = await pendingContext;
    await context.addInitScript(readAsset("browser/probe.js"));
    const page = await context.newPage();
    let hasCrashed = false;
    page.on("crash", () => {
      hasCrashed = true;
    });
    const [cdp] = await Promise.all([context.newCDPSession(page), page.goto(HOST_URL)]);
    // With the Runtime domain off, the binding reaches only this document and never the widget's.
    await cdp.send("Runtime.addBinding", { name: "toChecker" });

    let prepared: { key: string; pendingFrame: PendingFrame } | undefined;

    const hostPage: HostPage = {
      page,
      cdp,
      proxy,
      widgetUrl,
      close,
      warmUp: () => waitUnlessAborted(warmUpRenderer(page), disconnection.signal).catch(close),
      isUsable: () => browser.isConnected() && !hasCrashed && !page.isClosed(),
      onEvent: (listener) => cdp.on("Runtime.bindingCalled", ({ payload }) => listener(JSON.parse(payload))),
      async call(name, ...args) {
        const { result, exceptionDetails } = await cdp.send("Runtime.evaluate", {
          expression: `hostPage.${name}(...${JSON.stringify(args)})`,
          awaitPromise: true,
          returnByValue: true,
        });
        if (exceptionDetails)
          throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
        return result.value;
      },
      async getPendingFrame(frameConfig) {
        const key = JSON.stringify(frameConfig);
        if (prepared?.key !== key)
          prepared = { key, pendingFrame: await openPendingFrame(hostPage, frameConfig) };
        return prepared.pendingFrame;
      },
    };
    await hostPage.getPendingFrame(expectedFrameConfig);
    return hostPage;
  }

  try {
    return await waitUnlessAborted(initializePage(), disconnection.signal);
  } catch (error) {
    await close();
    throw error;
  }
}
