// Functions that prepare a static page for a screenshot or for printing. Playwright serializes each one into the
// page, so none may refer to anything outside itself.

/** Expands vertical scroll containers, and wraps preformatted text: an image cannot be scrolled. */
export function expandScrollContainers(): void {
  const scrollContainers = [...document.querySelectorAll<HTMLElement>("body *:not(tr, td, th)")].filter(
    (element) => /auto|scroll/.test(getComputedStyle(element).overflowY),
  );
  for (const { style } of scrollContainers) Object.assign(style, { maxHeight: "none", height: "auto" });
  for (const { style } of document.querySelectorAll<HTMLElement>("pre, pre > code"))
    Object.assign(style, { whiteSpace: "pre-wrap", overflowWrap: "anywhere" });
}

/** Returns the visible width and the content width, in pixels, of the element that clips the largest share. */
export function measureClipping(): { visibleWidth: number; contentWidth: number } | undefined {
  const clippedElements = [...document.querySelectorAll("html, body *")].filter((element) => {
    // An element 1 px wide is text for screen readers.
    if (element.clientWidth <= 1 || element.scrollWidth <= element.clientWidth + 1) return false;
    const { overflowX, textOverflow } = getComputedStyle(element);
    return element === document.documentElement || (overflowX !== "visible" && textOverflow !== "ellipsis");
  });
  return clippedElements
    .map((element) => ({ visibleWidth: element.clientWidth, contentWidth: element.scrollWidth }))
    .toSorted((a, b) => a.contentWidth / a.visibleWidth - b.contentWidth / b.visibleWidth)
    .at(-1);
}

/** Removes the rows after the first `maxRowCount` of each table, and says so in the table. Returns those notices. */
export function truncateTables(maxRowCount: number): string[] {
  return [...document.querySelectorAll("tbody")].flatMap((body) => {
    const rows = [...body.rows];
    const totalRowCount = Number(body.dataset.totalRowCount ?? rows.length);
    if (totalRowCount <= maxRowCount) return [];
    body.dataset.totalRowCount = String(totalRowCount);
    body.replaceChildren(...rows.slice(0, maxRowCount));
    const notice = `This image shows the first ${maxRowCount.toLocaleString("en")} of ${totalRowCount.toLocaleString("en")} rows.`;
    const cell = Object.assign(body.insertRow().insertCell(), {
      colSpan: rows[0]?.cells.length,
      textContent: notice,
    });
    Object.assign(cell.style, { fontWeight: "600", paddingInline: "16px" });
    return notice;
  });
}

/** Overlays `text` so that its bottom edge is `bottom` pixels from the top of the page. */
export function addCutNotice({ text, bottom }: { text: string; bottom: number }): void {
  const notice = Object.assign(document.createElement("div"), { textContent: text });
  notice.style.cssText = `position: absolute; z-index: 2147483647; inset: ${bottom}px 0 auto; translate: 0 -100%;
    padding: 16px; background: #fff4d6; color: #000; font-weight: 600`;
  document.body.append(notice);
}

/** Keeps short boxes and graphics on one page of `pageHeight` pixels, and paints the margins like the body. */
export function preparePageBreaks(pageHeight: number): void {
  const unbreakableElements: HTMLElement[] = [];
  function visitElement(element: HTMLElement): void {
    const height = element.offsetHeight;
    if (height <= 0.75 * pageHeight) {
      unbreakableElements.push(element);
      return;
    }
    if ([...element.querySelectorAll("svg")].some((svg) => svg.clientHeight > 0.8 * height)) {
      // A chart's labels are positioned relative to its graphic, so it is scaled to one page as a whole.
      element.style.zoom = String(Math.min(1, (0.95 * pageHeight) / height));
      unbreakableElements.push(element);
      return;
    }
    // Page breaks and repeated table headers add height, for which Chromium does not grow a grid or flex
    // container. Its last rows would be clipped or covered, so it becomes a block.
    const { display, rowGap } = getComputedStyle(element);
    const children = [...element.children].filter((child) => child instanceof HTMLElement);
    element.style.overflow = "visible";
    if (/grid|flex/.test(display)) {
      element.style.display = "block";
      for (const { style } of children.slice(1)) style.marginTop = rowGap;
    }
    for (const child of children) visitElement(child);
  }
  visitElement(document.body);
  for (const { style } of unbreakableElements) style.breakInside = "avoid";
  const style = document.createElement("style");
  style.textContent = `@page { background: ${getComputedStyle(document.body).backgroundColor} }
    thead { position: static !important }
    h1, h2, h3, caption { break-after: avoid }`;
  document.head.append(style);
}
