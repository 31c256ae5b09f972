import type { HostPage } from "../browser/host-page.ts";

const SUSPECT_GROWTH_COUNT = 8;
const TEST_GROWTH_PX = 5000;
const MAX_HEIGHT_PX = 1_000_000;

/** Applies the heights that the widget reports, as a host must, and detects unbounded growth. */
export interface HeightTracker {
  reported: number | undefined;
  isRunaway: boolean;
  report(height: number): void;
  /** In fullscreen the host decides the height. */
  setFullscreen(isFullscreen: boolean): void;
  /** Whether the height grew `SUSPECT_GROWTH_COUNT` times in a row. If so, it is not applied until `testRunaway`. */
  isSuspect(): boolean;
  /** Enlarges the frame by `TEST_GROWTH_PX`. Only a height that depends on the frame's own exceeds that too. */
  testRunaway(waitForIdle: () => Promise<unknown>): Promise<void>;
}

export function createHeightTracker(hostPage: HostPage): HeightTracker {
  let growthCount = 0;
  let fillsViewport = false;
  let hasPassedTest = false;
  // At zero Chromium would stop drawing the frame, and the widget could never report again.
  const clampHeight = (pixels: number) => Math.min(Math.max(1, pixels), MAX_HEIGHT_PX);
  const resizeFrame = (pixels: number | undefined) =>
    hostPage.call("setHeight", pixels === undefined ? "100vh" : `${clampHeight(pixels)}px`).catch(() => {});
  const applyHeight = () => resizeFrame(fillsViewport ? undefined : height.reported);

  const height: HeightTracker = {
    reported: undefined,
    isRunaway: false,
    isSuspect: () => growthCount >= SUSPECT_GROWTH_COUNT && !hasPassedTest && !height.isRunaway,

    report(pixels) {
      if (pixels === height.reported) return;
      if (!height.isSuspect()) growthCount = pixels > (height.reported ?? 0) ? growthCount + 1 : 0;
      height.reported = pixels;
      if (!height.isSuspect() && !height.isRunaway) void applyHeight();
    },

    setFullscreen(isFullscreen) {
      fillsViewport = isFullscreen;
      void applyHeight();
    },

    async testRunaway(waitForIdle) {
      const previousHeight = height.reported ?? 0;
      const testHeight = clampHeight(previousHeight + TEST_GROWTH_PX);
      await resizeFrame(testHeight);
      await waitForIdle();
      height.isRunaway = (height.reported ?? 0) > testHeight;
      hasPassedTest = !height.isRunaway;
      await (hasPassedTest ? applyHeight() : resizeFrame(previousHeight));
    },
  };
  return height;
}
