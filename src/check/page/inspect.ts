import { surfaceColors } from "../../browser/host/context.ts";
import { isLoadingText } from "./loading-text.ts";

/** The visible content of the widget, as determined from its DOM. */
export interface DomInspection {
  /** Some text is visible and uncovered. Otherwise a screenshot decides whether anything was painted. */
  hasLegibleText: boolean;
  /** The start of the visible text. */
  text: string;
  /** The text of a visible loading indicator, or "a spinner". */
  loadingIndicator?: string;
  /** Only the indicator, headings and, with a loading message, buttons are visible. */
  isOnlyLoading: boolean;
  /** The body has a visible element, so that a single-color screenshot is more than a background. */
  hasBoxes: boolean;
  overflow?: { width: number; selector: string };
  /** The document has a transparent background and no dark `color-scheme`. */
  isLightOnly: boolean;
  hasTestIds: boolean;
}

const MAX_LINES = 400;
const TRANSPARENT = "rgba(0, 0, 0, 0)";

function* walkElements(parent: ParentNode, shadowRoots: Map<Element, ShadowRoot>): Generator<Element> {
  for (const element of parent.querySelectorAll("*")) {
    yield element;
    const root = shadowRoots.get(element) ?? element.shadowRoot;
    if (root) yield* walkElements(root, shadowRoots);
  }
}

function isVisible(element: Element): boolean {
  if (getComputedStyle(element).display === "contents") {
    return element.parentElement === null || isVisible(element.parentElement);
  }
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 1 || height > 1;
}

function getBackgroundColor(element: Element | null): string {
  if (!element) return TRANSPARENT;
  const color = getComputedStyle(element).backgroundColor;
  return color === TRANSPARENT ? getBackgroundColor(element.parentElement) : color;
}

function toRgb(color: string): string {
  const { style } = document.createElement("i");
  style.color = color;
  return style.color;
}

function isLegible(element: Element, node: Node): boolean {
  const range = document.createRange();
  range.selectNode(node);
  const [box] = range.getClientRects();
  if (!box || box.width < 2 || box.height < 2) return false;
  const root = element.getRootNode() as Document | ShadowRoot;
  if (root.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) !== element) return false;
  const { color } = getComputedStyle(element);
  const backgroundColor = getBackgroundColor(element);
  const isOnDark = matchMedia("(prefers-color-scheme: dark)").matches && !isLightOnly();
  const effectiveBackground =
    backgroundColor === TRANSPARENT
      ? toRgb(isOnDark ? surfaceColors.dark : surfaceColors.light)
      : backgroundColor;
  return !/^rgba.*, 0\)$/.test(color) && color !== effectiveBackground;
}

function isSpinner(element: Element): boolean {
  if (element.matches('progress:indeterminate, [role="progressbar"]:not([aria-valuenow])')) return true;
  const names = `${element.id} ${element.getAttribute("class")} ${element.getAttribute("aria-label")}`;
  const infiniteEffects = element
    .getAnimations({ subtree: true })
    .flatMap(({ effect }) => (effect instanceof KeyframeEffect ? effect : []))
    .filter((effect) => effect.getTiming().iterations === Infinity);
  if (infiniteEffects.length === 0) return false;
  if (/spinner|loader|loading|skeleton|shimmer|animate-spin/i.test(names)) return true;
  // A small pulsing element is a live indicator, and a wide one is a skeleton placeholder.
  if (element.matches(".animate-pulse")) return element.clientWidth >= 100;
  const style = getComputedStyle(element);
  const isRing = style.borderRadius !== "0px" && style.borderTopWidth !== "0px" && element.clientWidth < 100;
  return isRing && infiniteEffects.some((effect) => JSON.stringify(effect.getKeyframes()).includes("rotate"));
}

function isGraphic(element: Element): boolean {
  if (!element.matches("img, svg, canvas, video, iframe")) return false;
  const { width, height } = element.getBoundingClientRect();
  if (Math.max(width, height) < 100 || !isVisible(element)) return false;
  if (!(element instanceof HTMLCanvasElement)) return true;
  try {
    const thumbnail = new OffscreenCanvas(64, 64).getContext("2d");
    thumbnail?.drawImage(element, 0, 0, 64, 64);
    return new Set(new Uint32Array(thumbnail?.getImageData(0, 0, 64, 64).data.buffer ?? [])).size > 1;
  } catch {
    // Only a canvas that was drawn on can be tainted.
    return true;
  }
}

function findOverflow(elements: Element[]): DomInspection["overflow"] {
  const { scrollWidth: width, clientWidth } = document.scrollingElement ?? document.documentElement;
  if (width <= clientWidth + 1) return undefined;
  const widest = elements.find((element) => element.getBoundingClientRect().right >= width - 1);
  const name = widest?.id ? `#${widest.id}` : widest?.classList[0] ? `.${widest.classList[0]}` : "";
  return { width, selector: widest ? `${widest.localName}${name}` : "unbroken text" };
}

function isLightOnly(): boolean {
  const root = getComputedStyle(document.documentElement);
  const meta = document.querySelector('meta[name="color-scheme"]')?.getAttribute("content");
  const isTransparent = getBackgroundColor(document.body) === TRANSPARENT;
  return isTransparent && !`${root.colorScheme} ${meta}`.includes("dark");
}

export function inspectDom(shadowRoots: Map<Element, ShadowRoot>): DomInspection {
  const elements = document.body ? [document.body, ...walkElements(document.body, shadowRoots)] : [];
  const lines: { text: string; element: Element }[] = [];
  let hasLegibleText = false;
  for (const element of elements) {
    if (lines.length === MAX_LINES) break;
    const childNodes = [...(shadowRoots.get(element)?.childNodes ?? []), ...element.childNodes];
    const nodes = childNodes.filter(
      (node) => node.nodeType === node.TEXT_NODE && /\S/.test(node.nodeValue ?? ""),
    );
    if (!nodes[0] || !isVisible(element)) continue;
    // Text that was scrolled out of view has been painted too.
    hasLegibleText ||= window.scrollY > 0 || isLegible(element, nodes[0]);
    const text = nodes.map((node) => node.textContent?.slice(0, 200)).join("");
    lines.push({ text: text.replace(/\s+/g, " ").trim(), element });
  }

  const spinner = elements.slice(0, MAX_LINES).find((element) => isSpinner(element) && isVisible(element));
  const isLoadingLine = ({ text }: { text: string }) => isLoadingText(text, spinner !== undefined);
  const loadingIndicator = lines.find(isLoadingLine)?.text ?? (spinner && "a spinner");
  const hasLoadingMessage = lines.some(
    (line) => isLoadingLine(line) && !line.element.closest("button, li, td"),
  );
  const ignoredSelector = hasLoadingMessage ? "h1, h2, h3, h4, button" : "h1, h2, h3, h4";
  const isOnlyLoading =
    loadingIndicator !== undefined &&
    lines.every(
      (line) =>
        line.element.closest(ignoredSelector) || isLoadingLine(line) || !/[\p{L}\p{N}]/u.test(line.text),
    ) &&
    !elements.some((element) => !spinner?.contains(element) && isGraphic(element));

  return {
    hasLegibleText,
    text: lines.map(({ text }) => text).join("\n"),
    loadingIndicator,
    isOnlyLoading,
    hasBoxes:
      hasLegibleText ||
      elements.slice(1).some((element) => getBackgroundColor(element) !== getBackgroundColor(document.body)),
    overflow: findOverflow(elements),
    isLightOnly: isLightOnly(),
    hasTestIds: elements.some((element) => element.hasAttribute("data-testid")),
  };
}
