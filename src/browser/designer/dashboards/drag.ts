// Drag handling with pointer events, which cover mouse, pen and touch.
import type { DropTarget } from "./layout.ts";

/** A shorter movement is a click. */
const DRAG_THRESHOLD_PIXELS = 4;

interface DragHandlers {
  onMove(event: PointerEvent): void;
  /** `event` is undefined if the drag was cancelled or never exceeded the threshold. */
  onEnd?(event?: PointerEvent): void;
}

export function startDrag(startEvent: PointerEvent, { onMove, onEnd }: DragHandlers): void {
  const element = startEvent.currentTarget;
  if (startEvent.button !== 0 || !(element instanceof HTMLElement)) return;
  const controller = new AbortController();
  const { signal } = controller;
  let hasMoved = false;

  function handleMove(event: PointerEvent): void {
    hasMoved ||=
      Math.hypot(event.clientX - startEvent.clientX, event.clientY - startEvent.clientY) >
      DRAG_THRESHOLD_PIXELS;
    if (hasMoved) onMove(event);
  }
  function endDrag(event?: PointerEvent): void {
    controller.abort();
    onEnd?.(hasMoved ? event : undefined);
  }

  // Without pointer capture, the preview iframe would receive the events while the pointer is over it.
  element.setPointerCapture(startEvent.pointerId);
  addEventListener("pointermove", handleMove, { signal });
  addEventListener("pointerup", endDrag, { signal });
  addEventListener("pointercancel", () => endDrag(), { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && endDrag(), { signal });
}

/** Returns the drop target under the pointer: beside a cell, at the end of a row, or between two rows. */
export function findDropTarget({ clientX, clientY }: PointerEvent, tab: number): DropTarget | undefined {
  const element = document.elementFromPoint(clientX, clientY);
  const { row, length } = element?.closest<HTMLElement>("[data-row]")?.dataset ?? {};
  if (row === undefined) return undefined;
  if (length === undefined) return { tab, row: Number(row) };
  const cellElement = element?.closest<HTMLElement>("[data-index]");
  if (!cellElement) return { tab, row: Number(row), index: Number(length) };
  const { left, width } = cellElement.getBoundingClientRect();
  return {
    tab,
    row: Number(row),
    index: Number(cellElement.dataset.index) + Number(clientX > left + width / 2),
  };
}
