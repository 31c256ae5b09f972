// Indicates that a table overflows its scroll container, and hides numbers that the container's edge would
// clip.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { RenderElement } from "../vnode.tsx";

type Side = "left" | "right";

/** Returns the side of `viewport` that clips the content of `cell`, if any. */
function findClippedSide(cell: Element, viewport: { left: number; right: number }): Side | undefined {
  const bounds = cell.getBoundingClientRect();
  const style = getComputedStyle(cell);
  if (bounds.right - Number.parseFloat(style.paddingRight) > viewport.right + 1) return "right";
  return bounds.left + Number.parseFloat(style.paddingLeft) < viewport.left - 1 ? "left" : undefined;
}

/** Sets `data-clipped` on the numeric cells of clipped columns. Returns the clipped side of each such column. */
function markClippedCells(scroller: HTMLElement): Side[] {
  const rows = [...(scroller.querySelector("table")?.rows ?? [])];
  const left = scroller.getBoundingClientRect().left + scroller.clientLeft;
  const viewport = { left, right: left + scroller.clientWidth };
  const columns = [...(rows[0]?.cells ?? [])].map((header) => ({
    side: findClippedSide(header, viewport),
    // A column wider than the container is never fully visible, so its cells must not be hidden.
    canFit: header.offsetWidth <= scroller.clientWidth,
  }));
  for (const cell of rows.flatMap((row) => [...row.cells])) {
    const { side, canFit } = columns[cell.cellIndex] ?? {};
    const isHidden = side && canFit && cell.tagName === "TD" && isNumericCell(cell);
    if (!isHidden) cell.removeAttribute("data-clipped");
    else if (cell.dataset.clipped !== side) cell.dataset.clipped = side;
  }
  return columns.flatMap(({ side }) => side ?? []);
}

function isNumericCell({ dataset, textContent }: HTMLElement): boolean {
  return dataset.layout !== "prose" && /\p{Nd}/u.test(textContent);
}

/** Tracks the horizontal overflow of `scrollerRef`, and returns the hint element. */
export function useOverflowHint(scrollerRef: RefObject<HTMLElement | null>) {
  const [arrows, setArrows] = useState("");
  useLayoutEffect(() => {
    const element = scrollerRef.current;
    if (!element) return;
    const updateOverflow = () => {
      const sides = markClippedCells(element);
      setArrows((sides.includes("left") ? "←" : "") + (sides.includes("right") ? "→" : ""));
    };
    updateOverflow();
    // Deferred, because the hint changes the layout that the observer watches.
    const observer = new ResizeObserver(() => requestAnimationFrame(updateOverflow));
    for (const target of [element, ...element.children]) observer.observe(target);
    element.addEventListener("scroll", updateOverflow);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", updateOverflow);
    };
  });
  return (
    arrows && (
      <div class="wg-table-overflow" aria-hidden="true">
        Scroll for more columns {arrows}
      </div>
    )
  );
}

/** The scroll container of a server-rendered table, such as one in Markdown. */
export function TableScroller({ renderElement }: { renderElement: RenderElement }) {
  const ref = useRef<HTMLElement>(null);
  const hint = useOverflowHint(ref);
  return (
    <>
      {renderElement({ ref })}
      {hint}
    </>
  );
}
