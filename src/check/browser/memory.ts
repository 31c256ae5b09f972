import { readFile } from "node:fs/promises";
import type { Browser } from "playwright-core";

const MAX_RENDERER_KIB = 1.5 * 2 ** 20;
const MEMORY_POLL_INTERVAL_MS = 400;

/**
 * On Linux, kills each renderer of `browser` whose resident size exceeds `MAX_RENDERER_KIB`, which its render
 * reports as a crash. V8's heap limit is insufficient, because it excludes buffers and canvases.
 */
export function limitRendererMemory(browser: Browser, isBusy: () => boolean): void {
  if (process.platform !== "linux") return;
  const session = browser.newBrowserCDPSession();
  session.catch(() => {});

  async function killOversizedRenderers(): Promise<void> {
    const { processInfo } = await (await session).send("SystemInfo.getProcessInfo");
    for (const { id, type } of processInfo) {
      if (type !== "renderer" || id <= 0) continue;
      const status = await readFile(`/proc/${id}/status`, "utf8").catch(() => "");
      const isChromium = /^Name:.*(chrom|headless|edge)/i.test(status);
      if (isChromium && Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) > MAX_RENDERER_KIB)
        process.kill(id, "SIGKILL");
    }
  }

  const timer = setInterval(
    () => isBusy() && killOversizedRenderers().catch(() => {}),
    MEMORY_POLL_INTERVAL_MS,
  ).unref();
  browser.on("disconnected", () => clearInterval(timer));
}
