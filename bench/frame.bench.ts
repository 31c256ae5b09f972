// From mount to the result on screen: our frame with a 25-row table, beside the official plain-JavaScript example
// with its one line of text. Both run in the same host page, on the official bridge.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { buildContentSecurityPolicy } from "../src/browser/host/csp.ts";
import { findChromium } from "../src/check/browser/find.ts";
import { readAsset } from "../src/common/assets.ts";
import { renderViewDocument } from "../src/views/render.ts";
import { assignLiveSources, createFrameScene } from "../src/views/scene.ts";
import { toHtml } from "../src/widgets/html.ts";
import { builtInKinds as kinds } from "../src/widgets/kinds/index.ts";
import { SCENE_META_KEY } from "../src/widgets/scene.ts";
import { measureInterleaved, reportMeasurement } from "./measure.ts";

const EXAMPLE = "node_modules/@modelcontextprotocol/server-basic-vanillajs/dist/mcp-app.html";
const TIME = "2027-01-01T12:00:00.000Z";

/** A minimal app. Its time is the overhead of the browser and the bridge, which every app has. */
const EMPTY_APP = `<!doctype html><head></head><main></main><script>
  const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  onmessage = ({ data }) => {
    if (data.id === 1) post({ method: "ui/notifications/initialized" });
    else if (data.id !== undefined) post({ id: data.id, result: {} });
    else document.querySelector("main").textContent = data.params.structuredContent?.time;
  };
  const params = { protocolVersion: "2026-01-26", appInfo: { name: "empty", version: "1" }, appCapabilities: {} };
  post({ id: 1, method: "ui/initialize", params });
</script>`;

function createFullResult() {
  const cars = JSON.parse(readFileSync("node_modules/vega-datasets/data/cars.json", "utf8"));
  const payload = { kind: "table", data: cars.slice(0, 25) };
  const drawing = renderViewDocument({ payload }, { kinds, canExecute: false, firstPage: false });
  assignLiveSources(drawing, kinds, { fields: { payload } });
  const { tree, css } = drawing;
  return { content: [], structuredContent: { html: toHtml(tree), css, payload, tree } };
}

/** The lean result: the rows once, with no HTML and no static tree. */
function createLeanResult() {
  const { payload } = createFullResult().structuredContent;
  const drawing = renderViewDocument({ payload }, { kinds, canExecute: false, firstPage: true });
  const scene = createFrameScene({ payload }, drawing, kinds, { imageOrigins: [], refreshToolName: "" });
  return { content: [], _meta: { [SCENE_META_KEY]: scene } };
}

/** Adds a script that notifies the host page once the app contains `text` and layout is complete. */
function injectRenderObserver(html: string, text: string): string {
  const script = `new MutationObserver((_, observer) => {
    if (!document.querySelector("main")?.textContent.includes(${JSON.stringify(text)})) return;
    observer.disconnect();
    document.body.offsetHeight;
    parent.postMessage("shown", "*");
  }).observe(document, { childList: true, subtree: true, characterData: true })`;
  return html.replace("<head>", () => `<head><script>${script}</script>`);
}

const [frame, example] = [readAsset("browser/frame.html"), readFileSync(EXAMPLE, "utf8")];
const result = createFullResult();
const apps = new Map([
  ["/ours", injectRenderObserver(frame, result.structuredContent.payload.data[24].Name)],
  ["/example", injectRenderObserver(example, TIME)],
  ["/empty", injectRenderObserver(EMPTY_APP, TIME)],
]);
const server = createServer((request, response) => {
  const app = apps.get(request.url ?? "");
  if (app) response.setHeader("Content-Security-Policy", buildContentSecurityPolicy());
  response.setHeader("Content-Type", "text/html; charset=utf-8").end(app ?? "<!doctype html><body>");
}).listen(0, "127.0.0.1");
await once(server, "listening");

const { outputFiles } = await build({
  entryPoints: ["bench/frame-host.ts"],
  bundle: true,
  write: false,
});
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});

/** Uses a new page, as for a reader's first widget, so that nothing is compiled or cached from an earlier round. */
async function timeMount(path: string, toolResult: object): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 800, height: 700 } });
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  await page.addScriptTag({ content: outputFiles[0]?.text });
  const elapsed = await page.evaluate<number>(`timeMount("${path}", ${JSON.stringify(toolResult)})`);
  await page.close();
  return elapsed;
}

const timeResult = { content: [], structuredContent: { time: TIME } };
const { empty, lean, ...times } = await measureInterleaved({
  ours: () => timeMount("/ours", result),
  lean: () => timeMount("/ours", createLeanResult()),
  baseline: () => timeMount("/example", timeResult),
  empty: () => timeMount("/empty", timeResult),
});
await browser.close();
server.close();

reportMeasurement({ name: "mount to a 25-row table", unit: "ms", ...times, atMost: 0.5 });
reportMeasurement({ name: "the same, from a lean result", unit: "ms", ours: lean, baseline: times.baseline });
reportMeasurement({ name: "an empty app, for scale", unit: "ms", ours: empty, baseline: times.baseline });
const toKilobytes = (html: string) => Buffer.byteLength(html) / 1000;
reportMeasurement({ name: "size", unit: "KB", ours: toKilobytes(frame), baseline: toKilobytes(example) });
