// Applies the host's theme, fonts and locale to the document, and reports the document's height.
import type { McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { sendNotification } from "./host-connection.ts";
import { state, updateState } from "./state.ts";

const rootElement = document.documentElement;
const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
const appendStyleElement = () => document.head.appendChild(document.createElement("style"));
const fontStyle = appendStyleElement();
const sceneStyle = appendStyleElement();
let appliedContext: McpUiHostContext | undefined;

function setStyleText(styleElement: HTMLStyleElement, css = ""): void {
  if (styleElement.textContent !== css) styleElement.textContent = css;
}

export function getHostLocale({ locale = "en-US" }: McpUiHostContext): string {
  try {
    return Intl.getCanonicalLocales(locale.replaceAll("_", "-"))[0] ?? "en-US";
  } catch {
    return "en-US";
  }
}

/** `changes` is partial and `styles` is merged, so a change of colours keeps the fonts. */
export function mergeHostContext(changes: McpUiHostContext): void {
  const { context } = state;
  updateState({ context: { ...context, ...changes, styles: { ...context.styles, ...changes.styles } } });
}

export function applyAppearance(): void {
  setStyleText(sceneStyle, state.scene?.css);
  if (appliedContext !== state.context) applyHostContext();
}

function applyHostContext(): void {
  appliedContext = state.context;
  const { theme, styles, safeAreaInsets: insets } = appliedContext;
  rootElement.dataset.theme = theme ?? (darkSchemeQuery.matches ? "dark" : "light");
  rootElement.dataset.fill = String(shouldFillContainer());
  rootElement.lang = getHostLocale(appliedContext);

  rootElement.style.cssText = "";
  for (const [name, value] of Object.entries(styles?.variables ?? {})) {
    if (name.startsWith("--") && value) rootElement.style.setProperty(name, value);
  }
  setStyleText(fontStyle, styles?.css?.fonts);
  document.body.style.padding = insets
    ? `${insets.top}px ${insets.right}px ${insets.bottom}px ${insets.left}px`
    : "";
  rootElement.style.height = shouldFillContainer() || !reportedHeight ? "" : `${reportedHeight}px`;
}

function shouldFillContainer(): boolean {
  const { displayMode, containerDimensions } = state.context;
  return displayMode === "fullscreen" || "height" in (containerDimensions ?? {});
}

let reportedHeight = 0;

/**
 * Reports the body's height, which depends only on content. A viewport-based height would cause a resize
 * feedback loop.
 */
function reportSize(): void {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  if (height === reportedHeight || height === 0) return;
  reportedHeight = height;
  // Some hosts read the root element's height and ignore the notification.
  if (!shouldFillContainer()) rootElement.style.height = `${height}px`;
  sendNotification("ui/notifications/size-changed", { height });
}

export function observeSizeAndColorScheme(): void {
  new ResizeObserver(reportSize).observe(document.body, { box: "border-box" });
  darkSchemeQuery.addEventListener("change", applyHostContext);
}
