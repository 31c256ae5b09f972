const DISABLED_FEATURES = [
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "BackForwardCache",
  "HttpsUpgrades",
  "HttpsFirstBalancedModeAutoEnable",
  "IsolateSandboxedIframes",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PartitionAllocMemoryReclaimer",
  "ProactivelySwapBrowsingInstance",
  "RenderDocument",
  "Translate",
];

// A renderer process lives for under a second, so early garbage collection and compiling cold code do not pay off.
const V8_FLAGS = [
  "--max-old-space-size=512",
  "--initial-old-space-size=128",
  "--min-semi-space-size=32",
  "--single-threaded-gc",
  "--no-sparkplug",
  "--no-maglev",
  "--invocation-count-for-turbofan=30000",
  "--max-lazy",
  // Without this, the first Error object, even a caught one, causes the whole script to be parsed again.
  "--no-enable-lazy-source-positions",
];

export const chromiumFlags = [
  "--headless",
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--window-size=1280,800",

  // All traffic goes through the render's proxy: Chromium resolves no host name, and WebRTC cannot bypass it.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",

  // Each render has its own processes. The host page contains no secrets, and sharing its process with the widget
  // saves a process start.
  "--disable-site-isolation-trials",
  `--js-flags=${V8_FLAGS.join(" ")}`,
  `--disable-features=${DISABLED_FEATURES.join(",")}`,

  // Every page runs as a foreground tab, and renders identically on every machine.
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-hang-monitor",
  "--allow-pre-commit-input",
  "--enable-features=CDPScreenshotNewSurface",
  "--enable-unsafe-swiftshader",
  "--force-color-profile=srgb",
  "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
  "--hide-scrollbars",
  "--mute-audio",

  // Disables the background services of a desktop browser.
  "--disable-background-networking",
  "--disable-breakpad",
  "--disable-component-extensions-with-background-pages",
  "--disable-component-update",
  "--disable-default-apps",
  "--disable-dev-shm-usage",
  "--disable-extensions",
  "--disable-field-trial-config",
  "--disable-sync",
  "--no-default-browser-check",
  "--no-first-run",
  "--password-store=basic",
  "--use-mock-keychain",
  "--edge-skip-compat-layer-relaunch",
  "--do-not-de-elevate",
];
