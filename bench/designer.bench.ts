// The transfer size of the designer's first page, and the latency from a keystroke to its preview.
import { chromium } from "playwright-core";
import { findChromium } from "../src/check/browser/find.ts";
import { createTempDirectory, runCli, startVitrine } from "./load.ts";
import { computeMedian, reportMeasurement } from "./measure.ts";

const KEYSTROKE_COUNT = 40;
const WARM_UP_COUNT = 5;

const dataDir = createTempDirectory();
const server = await startVitrine(dataDir);
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });

const transfers: Promise<number>[] = [];
page.on("requestfinished", (request) => {
  transfers.push(request.sizes().then(({ responseBodySize }) => responseBodySize));
});
await page.goto(runCli(dataDir, ["login"]));
await page.frameLocator('iframe[title="The chart widget"]').locator("svg").first().waitFor();
await page.waitForLoadState("networkidle");
const bytes = (await Promise.all(transfers)).reduce((sum, size) => sum + size);
reportMeasurement({
  name: "the first page with its live gallery, as sent",
  unit: "KB",
  ours: bytes / 1000,
  atMost: 150,
});

// A section, a heading with its text, and 71 rows of 7 nodes make 500.
const createCell = (child: unknown) => ({ tag: "span", children: [child] });
const rows = Array.from({ length: 71 }, (_, index) => ({
  tag: "div",
  children: [
    createCell(`Berth ${index} `),
    createCell({ bind: "port" }),
    createCell({ bind: "depth", format: { type: "number" } }),
  ],
}));
const widget = {
  kind: "berths",
  template: { tag: "section", children: [{ tag: "h2", children: ["Berths"] }, ...rows] },
  descriptor: {
    description: "Every berth of a port.",
    dataExample: { port: "Rotterdam ", depth: 16.5 },
    dataSchema: { type: "object", properties: { port: { type: "string" }, depth: { type: "number" } } },
  },
};
await page.getByRole("link", { name: "Widgets" }).click();
const file = {
  name: "berths.json",
  mimeType: "application/json",
  buffer: Buffer.from(JSON.stringify(widget, null, 2)),
};
await page.locator("input[type=file]").setInputFiles(file);
const heading = page.frameLocator('iframe[title="Preview"]').locator("h2");
await heading.waitFor();
await page.getByRole("textbox", { name: "Definition" }).getByText('"Berths"', { exact: true }).click();
await page.keyboard.press("End");
await page.keyboard.press("ArrowLeft");

// From the keydown event to the first animation frame after the change in the preview.
const delays: number[] = [];
for (let index = -WARM_UP_COUNT; index < KEYSTROKE_COUNT; index++) {
  const keydown = await page.evaluateHandle(() => ({
    time: new Promise<number>((resolve) =>
      addEventListener("keydown", ({ timeStamp }) => resolve(performance.timeOrigin + timeStamp), {
        once: true,
      }),
    ),
  }));
  const paint = await heading.evaluateHandle((element) => ({
    time: new Promise<number>((resolve) => {
      const recordTime = () => resolve(performance.timeOrigin + performance.now());
      const observer = new MutationObserver(() => requestAnimationFrame(recordTime));
      observer.observe(element, { characterData: true, childList: true, subtree: true });
    }),
  }));
  await page.keyboard.press("s");
  const delay = (await paint.evaluate(({ time }) => time)) - (await keydown.evaluate(({ time }) => time));
  if (index >= 0) delays.push(delay);
}
const name = "from a keystroke to the preview of a 500-node template";
reportMeasurement({ name: `${name}, median`, unit: "ms", ours: computeMedian(delays), atMost: 100 });
reportMeasurement({ name: `${name}, slowest of ${KEYSTROKE_COUNT}`, unit: "ms", ours: Math.max(...delays) });

await browser.close();
await server.stop();
