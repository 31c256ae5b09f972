// Captures a static page as a PNG or a PDF, with no content clipped.
import type { Page } from "playwright-core";
import type { Theme } from "../browser/host/context.ts";
import { Refusal } from "../common/errors.ts";
import type { AddressGuard } from "../network/guard.ts";
import type { HostPage } from "./browser/host-page.ts";
import {
  addCutNotice,
  expandScrollContainers,
  measureClipping,
  preparePageBreaks,
  truncateTables,
} from "./page/capture-layout.ts";

export interface PageCaptureOptions {
  /** The layout width in CSS pixels. It is increased if content would be clipped. Default 1280. */
  width?: number;
  /** Default `png`. */
  format?: "png" | "pdf";
  /** The value of `prefers-color-scheme`. Default `light`. */
  theme?: Theme;
  /** Called with a sentence if the page was widened, or if the output omits content. */
  onNote?: (note: string) => void;
  /** Aborts the capture. The call rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** The largest width or height of a surface that Chromium paints, in pixels. */
const MAX_DIMENSION = 16_384;
/** Limits the memory of a screenshot to 256 MB. */
const MAX_PIXEL_COUNT = 2 ** 26;
const MAX_WIDENING_STEPS = 12;
/** A row is at least 16 px tall, so no image holds more. */
const MAX_ROW_COUNT = MAX_DIMENSION / 16;
const MIN_ROW_COUNT = 10;

/** In CSS pixels. */
const A4 = { shortSide: 794, longSide: 1123 };
const PDF_MARGIN = 32;
const MAX_PORTRAIT_WIDTH = 1100;
/** Content that needs a smaller scale gets larger paper instead. */
const MIN_PDF_SCALE = 0.5;

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data: https: http:; font-src data:";

type NoteListener = NonNullable<PageCaptureOptions["onNote"]>;

function setPageWidth(page: Page, width: number): Promise<void> {
  return page.setViewportSize({ width, height: 100 });
}

/** Widens the viewport from `initialWidth` until no element clips its content. Returns the final width. */
async function widenToFit(page: Page, initialWidth: number, onNote: NoteListener): Promise<number> {
  let width = initialWidth;
  let clipping = await page.evaluate(measureClipping);
  if (clipping) await page.addStyleTag({ content: "body { max-width: none !important }" });
  for (let step = 0; clipping && step < MAX_WIDENING_STEPS; step++) {
    const { visibleWidth, contentWidth } = clipping;
    if (contentWidth > MAX_DIMENSION) {
      const message = `The content is ${contentWidth} px wide, and the limit is ${MAX_DIMENSION} px. Write HTML, or show fewer columns.`;
      throw new Refusal("PAGE_TOO_WIDE", { message });
    }
    const nextWidth = Math.min(MAX_DIMENSION, Math.ceil((width * contentWidth) / visibleWidth));
    await setPageWidth(page, nextWidth);
    clipping = await page.evaluate(measureClipping);
    if (clipping?.visibleWidth === visibleWidth && clipping.contentWidth === contentWidth) {
      // The element has a fixed width.
      await setPageWidth(page, width);
      break;
    }
    width = nextWidth;
  }
  if (width > initialWidth)
    onNote(`The page was widened from ${initialWidth} to ${width} px to fit its content.`);
  if (clipping) {
    onNote(
      `An element shows only ${clipping.visibleWidth} of its ${clipping.contentWidth} px of content, and a wider page does not fix that.`,
    );
  }
  return width;
}

async function capturePng(page: Page, initialWidth: number, onNote: NoteListener): Promise<Buffer> {
  const measureHeight = () => page.evaluate(() => document.documentElement.scrollHeight);
  let rowCount = MAX_ROW_COUNT;
  let tableNotices = await page.evaluate(truncateTables, rowCount);
  await page.evaluate(expandScrollContainers);
  const width = await widenToFit(page, initialWidth, onNote);
  const maxHeight = Math.min(MAX_DIMENSION, Math.floor(MAX_PIXEL_COUNT / width));
  let height = await measureHeight();
  // Tables are shortened first, so that the content below them remains in the image.
  while (height > maxHeight && rowCount > MIN_ROW_COUNT) {
    rowCount = Math.max(MIN_ROW_COUNT, Math.floor(rowCount * Math.min(0.9, maxHeight / height)));
    tableNotices = await page.evaluate(truncateTables, rowCount);
    height = await measureHeight();
  }
  const advice = "A PDF or an HTML file has no height limit.";
  for (const notice of tableNotices) onNote(`A table was cut in height. ${notice} ${advice}`);
  if (height > maxHeight) {
    const text = `This image is cut in height: it shows the first ${maxHeight} of ${height} px.`;
    await page.evaluate(addCutNotice, { text, bottom: maxHeight });
    onNote(`${text} ${advice}`);
  }
  const clip = { x: 0, y: 0, width, height: Math.min(height, maxHeight) };
  return page.screenshot({ fullPage: true, clip, caret: "initial" });
}

/** Prints on A4 paper, scaled so that the printable width equals the layout width. */
async function capturePdf(page: Page, initialWidth: number, onNote: NoteListener): Promise<Buffer> {
  const minWidth = Math.max(initialWidth, A4.shortSide - 2 * PDF_MARGIN);
  await setPageWidth(page, minWidth);
  await page.addStyleTag({ content: "body { padding: 2px !important }" });
  await page.evaluate(expandScrollContainers);
  const width = await widenToFit(page, minWidth, onNote);
  const [a4Width, a4Height] =
    width > MAX_PORTRAIT_WIDTH ? [A4.longSide, A4.shortSide] : [A4.shortSide, A4.longSide];
  const scale = Math.max(MIN_PDF_SCALE, (a4Width - 2 * PDF_MARGIN) / width);
  const paperWidth = Math.max(a4Width, Math.floor(width * scale) + 2 * PDF_MARGIN);
  const paperHeight = Math.round((paperWidth * a4Height) / a4Width);
  await page.evaluate(preparePageBreaks, (paperHeight - 2 * PDF_MARGIN) / scale);
  const margin = { top: PDF_MARGIN, right: PDF_MARGIN, bottom: PDF_MARGIN, left: PDF_MARGIN };
  return page.pdf({ width: paperWidth, height: paperHeight, margin, scale, printBackground: true });
}

/** Captures `html` in `options.format`. No script runs, and only the images of trusted origins load. */
export async function capturePage(
  hostPage: HostPage,
  guard: AddressGuard,
  html: string,
  options: PageCaptureOptions,
) {
  const { width = 1280, format = "png", theme = "light", onNote = () => {} } = options;
  const { page, proxy, widgetUrl } = hostPage;
  const origins = [...html.matchAll(/https?:\/\/[^\s"'/<>)]+/g)].map(([origin]) => origin);
  const hosts = new Set(origins.filter(guard.isTrusted).map((origin) => new URL(origin).hostname));
  proxy.allowHosts(guard, (hostname) => hosts.has(hostname));
  proxy.serveDocument(widgetUrl, html, POLICY);
  const media = format === "pdf" ? "print" : "screen";
  await Promise.all([setPageWidth(page, width), page.emulateMedia({ media, colorScheme: theme })]);
  await page.goto(widgetUrl);
  return (format === "pdf" ? capturePdf : capturePng)(page, width, onNote);
}
