// The checker's host page. It only contains the frame and relays messages. The bridge runs in Node, so that a
// render does not have to load it and the recording survives a hung widget.
import { createFrame, type FrameOptions } from "../../browser/host/frame.ts";
import type { Tick } from "./probe.browser.ts";

export type HostPageEvent = { message: unknown } | { tick: Tick } | { flood: true } | { navigation: string };

declare const toChecker: (json: string) => void;

const MAX_MESSAGES_PER_SECOND = 1000;

let iframe: HTMLIFrameElement | undefined;
let rateWindow = { start: 0, messageCount: 0 };

const emitEvent = (event: HostPageEvent) => toChecker(JSON.stringify(event));

addEventListener("message", ({ source, data }) => {
  if (source !== iframe?.contentWindow) return;
  if (data?.vitrineTick) return emitEvent({ tick: data.vitrineTick });
  if (performance.now() - rateWindow.start > 1000) rateWindow = { start: performance.now(), messageCount: 0 };
  rateWindow.messageCount++;
  if (rateWindow.messageCount === MAX_MESSAGES_PER_SECOND) emitEvent({ flood: true });
  if (rateWindow.messageCount >= MAX_MESSAGES_PER_SECOND) return;
  if (data?.jsonrpc === "2.0") emitEvent({ message: data });
  else if (typeof data?.method === "string") emitEvent({ message: { method: data.method } });
  else if (typeof data === "string" && data.includes('"jsonrpc"')) emitEvent({ message: data.slice(0, 100) });
});

// This page's own policy keeps the frame on the widget's origin.
addEventListener("securitypolicyviolation", (event) => emitEvent({ navigation: event.blockedURI }));

const isSimilarColor = (a: number, b: number) =>
  a === b || [0, 8, 16].every((shift) => Math.abs(((a >> shift) & 255) - ((b >> shift) & 255)) <= 2);

const hostPage = {
  mount(options: FrameOptions) {
    iframe?.remove();
    iframe = createFrame(options);
    iframe.style.height = "100vh";
    hostPage.setDrawn(false);
    document.body.append(iframe);
  },

  /** Takes JSON text, because in an object literal `__proto__` would not be a key. */
  post: (json: string) => iframe?.contentWindow?.postMessage(JSON.parse(json), "*"),

  /** Reading `offsetHeight` forces layout, so the widget observes its new size in the next frame. */
  setHeight(height: string): number | undefined {
    iframe?.style.setProperty("height", height);
    return iframe?.offsetHeight;
  },

  /** A transparent frame still gets layout and animation frames, but Chromium does not rasterize it. */
  setDrawn: (isDrawn: boolean) => iframe?.style.setProperty("opacity", isDrawn ? "1" : "0"),

  setTheme(colorScheme: string, background: string) {
    Object.assign(document.documentElement.style, { colorScheme, background });
  },

  frameSize: () => ({ width: iframe?.offsetWidth ?? 0, height: iframe?.offsetHeight ?? 0 }),

  /** Whether the PNG in `base64` has a single color, and whether that is `color`. Tolerates rounding errors. */
  async analyzeUniformity(
    base64: string,
    color: string,
  ): Promise<{ isUniform: boolean; matchesColor: boolean }> {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    if (!canvas) throw new Error("The image is too large to read.");
    canvas.drawImage(image, 0, 0);
    const pixels = new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer);
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    const [expectedPixel = 0] = new Uint32Array(canvas.getImageData(0, 0, 1, 1).data.buffer);
    const [firstPixel = 0] = pixels;
    const isUniform = pixels.every((pixel) => isSimilarColor(pixel, firstPixel));
    return { isUniform, matchesColor: isUniform && isSimilarColor(firstPixel, expectedPixel) };
  },
};

export type HostPageApi = typeof hostPage;
Object.assign(window, { hostPage });
