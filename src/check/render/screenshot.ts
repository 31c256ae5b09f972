import type { Page } from "playwright-core";
import { surfaceColors } from "../../browser/host/context.ts";
import type { DomInspection } from "../page/inspect.ts";
import type { Screenshot } from "../result.ts";
import type { MountedWidget } from "./mount.ts";

const MAX_SCREENSHOT_BYTES = 256 * 1024;
const JPEG_QUALITIES = [70, 50, 35, 20];

/** Captures the viewport in the best quality that fits in `MAX_SCREENSHOT_BYTES`, or returns `undefined`. */
export async function takeScreenshot(page: Page): Promise<Screenshot | undefined> {
  for (const quality of [undefined, ...JPEG_QUALITIES]) {
    const type = quality ? "jpeg" : "png";
    const image = await page.screenshot({ type, quality, caret: "initial" });
    if (image.length <= MAX_SCREENSHOT_BYTES)
      return { mimeType: `image/${type}`, base64: image.toString("base64") };
  }
  return undefined;
}

export interface PaintState {
  /** The screen differs from that of an empty host. */
  differsFromEmptyHost: boolean;
  /** The screen shows more than a page background. */
  hasContent: boolean;
}

/** Analyzes a screenshot, unless `inspection` already found legible text. */
export async function getPaintState(
  { hostPage, health, theme }: MountedWidget,
  inspection: DomInspection,
): Promise<PaintState> {
  if (inspection.hasLegibleText) return { differsFromEmptyHost: true, hasContent: true };
  await health.watch(hostPage.call("setDrawn", true));
  const size = await health.watch(hostPage.call("frameSize"));
  const clip = { x: 0, y: 0, width: Math.max(size.width, 1), height: Math.max(size.height, 1) };
  const image = await health.watch(hostPage.page.screenshot({ clip, caret: "initial" }));
  const { isUniform, matchesColor } = await health.watch(
    hostPage.call("analyzeUniformity", image.toString("base64"), surfaceColors[theme]),
  );
  return {
    differsFromEmptyHost: !matchesColor,
    hasContent: !matchesColor && size.height > 1 && (!isUniform || inspection.hasBoxes),
  };
}
