// Pages in real Chromium, whose parsers are the judge of what became markup or CSS.

import { createRequire } from "node:module";
import * as fc from "fast-check";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findChromium } from "../../src/check/index.ts";
import { readAsset } from "../../src/common/assets.ts";
import { renderDashboardTree } from "../../src/widgets/dashboard.ts";
import { toHtml, toHtmlPage } from "../../src/widgets/html.ts";
import { serializeStyles } from "../../src/widgets/theme/styles.ts";
import { buildThemeCss } from "../../src/widgets/theme/theme.ts";
import { PRESETS, TOKENS } from "../../src/widgets/theme/tokens.ts";
import { el } from "../../src/widgets/tree.ts";
import { gallery } from "../support/widget-gallery.ts";
import { listElements, loadDataset, renderTree } from "../support/widgets.ts";

const axe = createRequire(import.meta.url)("axe-core");
let browser;
let page;

beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: await findChromium(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  page = await browser.newPage();
});
afterAll(() => browser?.close());

async function open(tree, options = {}) {
  await page.goto("about:blank");
  await page.setContent(
    toHtmlPage({ tree, title: "Gallery", baseCss: readAsset("browser/widgets.css"), css: "", ...options }),
  );
}

const looks = Object.keys(gallery).flatMap((name) => [
  [name, "light", 1280],
  [name, "dark", 320],
]);

test.each(looks)(
  "%s, %s at %d px, has no axe violation and no sideways scroll",
  async (name, colorScheme, width) => {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await open(renderTree(gallery[name]));
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  },
);

test.each([
  ["light", "light", undefined],
  ["dark", "dark", undefined],
  ["dark", "light", "dark"],
  ["light", "dark", "light"],
])(
  "the stylesheet has the %s tokens when the reader prefers %s and the host says %s",
  async (name, colorScheme, host) => {
    await page.emulateMedia({ colorScheme });
    await open("");
    if (host)
      await page.evaluate((theme) => document.documentElement.setAttribute("data-theme", theme), host);
    const values = await page.evaluate(
      (tokens) =>
        tokens.map((token) => getComputedStyle(document.body).getPropertyValue(`--wg-${token.name}`)),
      TOKENS,
    );
    // The minifier respells quotes, spaces and zeros.
    const plain = (value) => value.replace(/['"\s]|0(?=\.)/g, "").replace("#ffffff", "#fff");
    expect(values.map(plain)).toEqual(
      TOKENS.map((token) => plain(PRESETS[name][token.name] ?? token.default)),
    );
  },
);

test.each([320, 760, 1280])("at %d px, no figure is clipped, split or overlapped", async (width) => {
  const films = loadDataset("movies").slice(1230, 1236);
  const formats = { "US Gross": "USD", "Worldwide Gross": "USD", gross: "USD" };
  const drawFilms = (columns?: string[]) =>
    renderTree({ kind: "table", data: films, hints: { columns, formats } });
  const narrowTable = () => drawFilms(["Title", "US Gross", "Worldwide Gross"]);
  const figures = ["metrics", "card"].map((kind) =>
    renderTree({ kind, data: { gross: 792_910_554.25 }, hints: { formats } }),
  );
  const rows = [
    [narrowTable(), narrowTable(), narrowTable(), narrowTable()],
    [...figures, drawFilms(["US Gross"])],
    [drawFilms()],
  ].map((trees) => trees.map((tree, index) => ({ id: `${index}`, span: 3, tree })));
  await page.setViewportSize({ width, height: 800 });
  await open(renderDashboardTree({ notices: [], tabs: [{ rows }] }));
  const faults = await page.locator("dd, td[data-layout=figure], .wg-metric-value").evaluateAll((cells) =>
    cells.flatMap((cell) => {
      const range = document.createRange();
      range.selectNodeContents(cell.firstChild);
      const limit = Math.min(innerWidth, cell.closest(".wg-cell").getBoundingClientRect().right);
      const isWhole = range.getClientRects().length <= 1 && range.getBoundingClientRect().right <= limit;
      return isWhole ? [] : [cell.textContent];
    }),
  );
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/static-${width}.png`, fullPage: true });
  expect(faults).toEqual([]);
});

test("a page runs no script and loads only the images that it is told to", async () => {
  const refused: string[] = [];
  page.on("console", (message) => refused.push(message.text()));
  const tree = el("div", undefined, [
    el("script", undefined, ["window.ran = 1"]),
    el("img", { src: "http://127.0.0.1:9/a.png" }),
  ]);
  await open(tree, { imageOrigins: ["https://images.example", "x; img-src *"] });
  expect(await page.evaluate("window.ran")).toBeUndefined();
  await expect.poll(() => refused.join()).toContain('"img-src data: https://images.example"');
});

test("printing drops bad names and keeps keys out", () => {
  const children = [el("BR", undefined, ["lost"]), el("a b"), `&<>"'`];
  expect(toHtml({ tag: "P", key: "k", attrs: { "a=b": "", title: '"' }, children })).toBe(
    '<p title="&quot;"><br>&amp;&lt;&gt;&quot;&#39;</p>',
  );
});

const PIECES = [
  ..."<>\"'`&;{}()[]\\\n\t ,:!*#",
  ...[
    "<script>",
    "</style>",
    "<img src=x onerror=x>",
    '" onclick="',
    "<!--",
    "javascript:",
    "java\tscript:",
    "&#106;avascript:",
  ],
  ...[
    "data:text/html,",
    "https://a.example/",
    ".png",
    "url(",
    "u\\72l(",
    "/*",
    "@import",
    "[a](",
    "![a](",
    "{value}",
    ".wg-a",
    "red",
    "__proto__",
  ],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(""));

const payloads = fc.tuple(hostile, hostile, hostile).chain(([key, value, setting]) => {
  const record = { [key]: value, id: value, label: value, icon: value, title: value, status: value };
  const perField = fc
    .constantFrom(true, setting, { [value]: setting }, { type: "date", pattern: setting })
    .map((one) => ({ [key]: one }));
  const hint = fc.constantFrom(
    "labels",
    "links",
    "images",
    "badges",
    "formats",
    "fieldFormat",
    "layout",
    "gap",
    "columns",
  );
  return fc.record({
    kind: fc.constantFrom("card", "table", "tree", "custom", "markdown", "group"),
    data: fc.constantFrom(record, [record], key + value + setting, {
      items: [{ kind: "card", data: record }],
    }),
    hints: fc.dictionary(hint, fc.oneof(perField, fc.constant(setting))),
    meta: fc.constant({ title: setting, subtitle: key }),
  });
});

const OUR_TAGS =
  /^(?:div|span|dl|dt|dd|table|caption|thead|tbody|tr|th|td|ul|ol|li|details|summary|pre|code|p|a|img|em|strong|br|hr|h\d|blockquote)$/;
const OUR_ATTRIBUTES =
  /^(?:class|dir|href|rel|src|alt|loading|scope|role|tabindex|open|aria-label|aria-hidden|data-layout|data-count)$/;

test("no string in data, hints or meta becomes markup, script or CSS", async () => {
  await page.goto("about:blank");
  const trees = (await fc.sample(payloads, { numRuns: 3000 })).map((payload) => renderTree(payload));
  const parsed = await page
    .evaluate((fragments) => {
      const holder = document.createElement("template");
      return JSON.stringify(
        fragments.map((fragment) => {
          holder.innerHTML = fragment;
          return [...holder.content.querySelectorAll("*")].map((element: any) => ({
            shape: [element.localName, ...element.getAttributeNames()].join(" "),
            classes: element.className,
            address:
              (element.href ?? element.src) &&
              URL.parse(element.getAttribute("href") ?? element.getAttribute("src"), "file:///")?.protocol,
          }));
        }),
      );
    }, trees.map(toHtml))
    .then(JSON.parse);

  const shapes = trees.map((tree) =>
    listElements(tree).map(({ tag, attrs }) => [tag, ...Object.keys(attrs ?? {})].join(" ")),
  );
  expect(parsed.map((found) => found.map(({ shape }) => shape))).toEqual(shapes);
  const distinct = (pick) => [...new Set<string>(parsed.flat().map(pick).filter(Boolean))];
  for (const [tag, ...names] of distinct(({ shape }) => shape).map((shape) => shape.split(" "))) {
    expect(tag).toMatch(OUR_TAGS);
    for (const name of names) expect(name).toMatch(OUR_ATTRIBUTES);
  }
  for (const classes of distinct(({ classes }) => classes)) expect(classes).toMatch(/^(?:wg-[a-z\d-]+ ?)+$/);
  expect(distinct(({ address }) => address)).toEqual(["https:"]);
});

test("no string in a theme or in styles leaves its declaration or loads anything", async () => {
  await page.goto("about:blank");
  const sheets = (await fc.sample(fc.tuple(hostile, hostile), { numRuns: 3000 })).flatMap(([name, value]) => [
    buildThemeCss({ [`x-a${name}`]: "1", accent: value, spacing: "1px" }),
    serializeStyles({ [`.wg-a${name}`]: { background: value, [name]: "red" } }),
  ]);
  const escaped = await page.evaluate(
    (texts) =>
      texts.filter((text) => {
        const sheet = new CSSStyleSheet();
        sheet.replaceSync(`${text} .end { top: 0 }`);
        const rules: any[] = [...sheet.cssRules];
        const isEndIntact = rules.pop()?.selectorText === ".end";
        const isOwn = (rule) =>
          /^:root|\.wg-a/.test(rule.selectorText) &&
          !/url\(|</i.test(rule.cssText) &&
          [...rule.style].every((property) => /^(?:--wg-|background)/.test(property));
        return !isEndIntact || rules.length > 1 || !rules.every(isOwn);
      }),
    sheets,
  );
  expect(escaped).toEqual([]);
  expect(new Set(sheets).size).toBeGreaterThan(200);
});
