// The frame's interaction with its host: handshake, size, theme and tree sanitization.
import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { sanitizeAttributes } from "../../../src/browser/frame/sanitize.ts";
import { readAsset } from "../../../src/common/assets.ts";
import { el } from "../../../src/widgets/tree.ts";
import { collectFindings, getFrameText, openWidget } from "../../support/frame.ts";
import { card, createTreeResult, table } from "../../support/frame-fixtures.ts";
import { startServer } from "../../support/server.ts";

let client;
beforeAll(async () => {
  client = await (await startServer()).client();
});

const openWithoutResult = (options = {}) => openWidget(client, card, { deliver: false, ...options });
const getComputedProperty = (live, selector, property) =>
  live.frame.locator(selector).evaluate((element, name) => getComputedStyle(element)[name], property);
const getFrameHeight = async (live) => (await live.page.locator("iframe").boundingBox()).height;

test("the frame sends no request but ui/initialize before the handshake completes, and retains an earlier result", async () => {
  const { page } = await openWithoutResult();
  // This test is the host of a second frame, because the official bridge cannot send messages out of order.
  await page.evaluate((html) => {
    const iframe = Object.assign(document.createElement("iframe"), { srcdoc: html, name: "second" });
    iframe.setAttribute("sandbox", "allow-scripts");
    const messages: any[] = [];
    addEventListener(
      "message",
      (event) => event.source === iframe.contentWindow && messages.push(event.data),
    );
    const postToFrame = (message) => iframe.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
    Object.assign(window, { messages, postToFrame });
    document.body.append(iframe);
  }, readAsset("browser/frame.html"));
  const readMessages = () => page.evaluate<any[]>("messages");
  const postToFrame = (message) => page.evaluate(`postToFrame(${JSON.stringify(message)})`);

  await expect.poll(readMessages).toHaveLength(1);
  const result = { content: [{ type: "text", text: `View vw_${"0".repeat(32)}.` }] };
  await postToFrame({ method: "ui/notifications/tool-result", params: result });
  await postToFrame({ id: "a", method: "ping" });
  await postToFrame({ id: "b", method: "tools/list" });
  await expect
    .poll(readMessages)
    .toMatchObject([{ method: "ui/initialize" }, { result: {} }, { error: { code: -32601 } }]);

  await postToFrame({ id: (await readMessages())[0].id, result: { hostCapabilities: { serverTools: {} } } });
  await expect
    .poll(async () => (await readMessages()).some(({ params }) => params?.name === "get_view"))
    .toBe(true);
  expect((await readMessages())[3].method).toBe("ui/notifications/initialized");
  await postToFrame({ id: "c", method: "ui/resource-teardown", params: {} });
  await expect.poll(readMessages).toContainEqual({ jsonrpc: "2.0", id: "c", result: {} });
});

test("the frame ignores messages from windows other than its host", async () => {
  const live = await openWithoutResult();
  const message = {
    jsonrpc: "2.0",
    method: "ui/notifications/tool-result",
    params: createTreeResult("Forged"),
  };
  await live.frame.evaluate((forged) => postMessage(forged, "*"), message);
  await live.page.evaluate((forged) => {
    const srcdoc = `<script>parent.frames[0].postMessage(${JSON.stringify(forged)}, "*")</script>`;
    const sibling = Object.assign(document.createElement("iframe"), { srcdoc });
    return new Promise((onload) => document.body.append(Object.assign(sibling, { onload })));
  }, message);
  await live.settle();
  expect(await getFrameText(live)).not.toContain("Forged");
  await live.page.evaluate((genuine) => frames[0].postMessage(genuine, "*"), message);
  await expect.poll(() => getFrameText(live)).toBe("Forged");
});

test("the height grows and shrinks with the content, and is set on the root element", async () => {
  const live = await openWidget(client, table);
  const fullHeight = await getFrameHeight(live);
  expect(await getComputedProperty(live, "html", "height")).toBe(`${fullHeight}px`);
  await live.frame.getByRole("searchbox").fill("Busan");
  await expect.poll(() => getFrameHeight(live)).toBeLessThan(fullHeight);
  await live.frame.getByRole("searchbox").fill("");
  await expect.poll(() => getFrameHeight(live)).toBe(fullHeight);
});

test("the frame enters and exits full screen if the host supports it", async () => {
  const live = await openWidget(client, table);
  const inlineHeight = await getFrameHeight(live);
  await live.frame.getByRole("button", { name: "Full screen" }).click();
  await expect.poll(() => getFrameHeight(live)).toBe(700);
  await live.frame.getByRole("button", { name: "Exit full screen" }).click();
  await expect.poll(() => getFrameHeight(live)).toBe(inlineHeight);
  await live.changeContext({ availableDisplayModes: ["inline"] });
  expect(await live.frame.getByRole("button", { name: "Full screen" }).count()).toBe(0);
});

test("the background uses the host's theme and variables, unless the call names a theme", async () => {
  const live = await openWidget(client, card, { hostContext: { styles: {} } });
  expect(await getComputedProperty(live, "html", "backgroundColor")).toBe("rgb(255, 255, 255)");
  await live.changeContext({ theme: "dark" });
  expect(await getComputedProperty(live, "html", "backgroundColor")).toBe("rgb(15, 19, 28)");
  expect(await getComputedProperty(live, "html", "colorScheme")).toBe("dark");
  const variables = { "--color-background-primary": "rgb(48, 48, 46)", "--font-sans": "serif" };
  await live.changeContext({ styles: { variables } });
  expect(await getComputedProperty(live, ".wg-card", "backgroundColor")).toBe("rgb(48, 48, 46)");
  expect(await getComputedProperty(live, ".wg-card", "fontFamily")).toBe("serif");

  const themedFrame = await openWidget(client, { ...card, theme: "dark" });
  expect(await getComputedProperty(themedFrame, ".wg-card", "backgroundColor")).toBe("rgb(22, 27, 38)");
  expect(await collectFindings(themedFrame)).toEqual([]);
});

test("the frame uses the host's fonts, and keeps them when only the colours change", async () => {
  const fonts = '@font-face { font-family: Harbour; src: local("Harbour Sans") }';
  const styles = { variables: { "--font-sans": "Harbour, serif" }, css: { fonts } };
  const live = await openWidget(client, card, { hostContext: { styles } });
  const readFontFamilies = () => live.frame.evaluate("[...document.fonts].map((font) => font.family)");
  expect(await getComputedProperty(live, "body", "fontFamily")).toBe("Harbour, serif");
  expect(await readFontFamilies()).toEqual(["Harbour"]);
  await live.changeContext({ styles: { variables: { "--color-text-primary": "rgb(1, 2, 3)" } } });
  expect(await getComputedProperty(live, "body", "color")).toBe("rgb(1, 2, 3)");
  expect(await readFontFamilies()).toEqual(["Harbour"]);
});

test("a double click on Export saves one file", async () => {
  const live = await openWidget(client, table);
  await live.frame.getByRole("button", { name: "Export CSV" }).dblclick({ delay: 100 });
  await live.settle();
  expect(live.recording.downloads).toHaveLength(1);
});

test("the frame uses the host's locale, and falls back from an invalid one", async () => {
  const live = await openWidget(client, table, { hostContext: { locale: "de_DE" } });
  expect(await getFrameText(live)).toContain("13.400");
  await live.changeContext({ locale: "not a locale" });
  expect(await getFrameText(live)).toContain("13,400");
});

test("a time element is formatted in the host's time zone", async () => {
  const live = await openWithoutResult({ hostContext: { timeZone: "America/St_Johns" } });
  await live.sendResult(
    createTreeResult(el("time", { datetime: "2027-07-01T01:00:00Z", "data-wg-date": "yyyy-MM-dd HH:mm" })),
  );
  expect(await getFrameText(live, "time")).toBe("2027-06-30 22:30");
});

test("links open through the host, once for a double click, and by keyboard", async () => {
  const live = await openWidget(client, { widget: "markdown", data: "[Tides](https://tides.example/today)" });
  await live.frame.getByRole("link").dblclick();
  await live.frame.getByRole("link").press("Enter");
  await expect.poll(() => live.recording.links).toEqual(Array(2).fill("https://tides.example/today"));
  expect(await collectFindings(live)).toEqual([]);
});

test("a tree cannot set event handlers, markup, or URLs that load resources or run scripts", async () => {
  const live = await openWithoutResult();
  const code = "window.ran = true";
  const markup = `<img src=x onerror="${code}">`;
  const attrs: any = {
    onclick: code,
    OnClick: code,
    innerHTML: markup,
    outerHTML: markup,
    dangerouslySetInnerHTML: { __html: markup },
    children: { type: "script" },
    ref: "x",
    href: ` javascript:${code}`,
    style: "background: URL(https://images.example/a.png)",
  };
  const tags = ["a", "div", "form", "SCRIPT", "iframe", "style", "object", "video", "x:y"];
  const inSvg = ["a", "script", "image", "foreignObject", "set"].map((tag) => el(tag, attrs));
  await live.sendResult(
    createTreeResult(
      el("div", {}, [...tags.map((tag) => el(tag, attrs, [`<b>${tag}</b>`])), el("svg", attrs, inSvg)]),
    ),
  );
  await live.frame.getByText("<b>a</b>").click();
  const tagNames = await live.frame
    .locator(".wg-stage > div *")
    .evaluateAll((elements) => elements.map((element) => element.localName));
  expect(tagNames).toEqual(["a", "div", "form", "svg", "a"]);
  expect(await live.frame.locator(".wg-stage :is([onclick], [href], [style])").count()).toBe(0);
  expect(await live.frame.evaluate("window.ran")).toBeUndefined();
  expect(await collectFindings(live)).toEqual([]);
});

test("no attribute becomes a prop that Preact treats specially", async () => {
  const reservedNames = fc.constantFrom(
    "onClick",
    "innerHTML",
    "dangerouslySetInnerHTML",
    "children",
    "ref",
    "__proto__",
  );
  const attrs = fc.dictionary(fc.oneof(fc.mixedCase(reservedNames), reservedNames, fc.string()), fc.string());
  await fc.assert(
    fc.property(attrs, fc.boolean(), (attributes, inSvg) => {
      for (const name of Object.keys(sanitizeAttributes(attributes, inSvg))) {
        expect(name).not.toMatch(/^(on|dangerously|children$|ref$|_)/i);
        if (!inSvg) expect(name).toBe(name.toUpperCase());
      }
    }),
  );
});

test("a tree that fails to render shows an error, and the next tree renders", async () => {
  const live = await openWithoutResult();
  await live.sendResult(createTreeResult({ tag: "div", children: [null] }));
  expect(await getFrameText(live)).toContain("This could not be drawn.");
  await live.sendResult(createTreeResult("Whole again"));
  expect(await getFrameText(live)).toBe("Whole again");
});
