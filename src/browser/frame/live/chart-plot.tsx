import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { getChartName } from "../../../widgets/kinds/chart/describe.ts";
import type { ChartDrawing, ChartSlice, FocusPoint } from "../../../widgets/kinds/chart/slice.ts";
import { drawTooltip, findNearestPoint, moveFocusPoint } from "../../../widgets/kinds/chart/tooltip.ts";
import { toVNode } from "../vnode.tsx";

interface PlotProps {
  slice: ChartSlice;
  drawing: ChartDrawing;
  locale: string;
  children: ComponentChildren;
}

const TOOLTIP_GAP_PIXELS = 14;

function memoizeResult<Value>(compute: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    value ??= compute();
    return value;
  };
}

/**
 * Positions `tooltip` beside the data point: on the right if it fits, else on the left, within the chart's
 * bounds.
 */
function positionTooltip(
  tooltip: HTMLElement,
  plot: HTMLElement,
  activePoint: FocusPoint,
  { bandwidth = 0, horizontal }: ChartDrawing,
): void {
  const plotBounds = plot.getBoundingClientRect();
  const chartBounds = (plot.closest(".wg-chart") ?? plot).getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const x = plotBounds.left + (activePoint.left / 100) * plotBounds.width;
  const y = plotBounds.top + (activePoint.top / 100) * plotBounds.height;
  const gap = Math.max(
    TOOLTIP_GAP_PIXELS,
    horizontal ? 0 : Math.min(bandwidth / 200, 0.15) * plotBounds.width,
  );
  const left = x + gap + width <= chartBounds.right ? x + gap : x - gap - width;
  const top = Math.min(y - height / 2, plotBounds.bottom - height);
  tooltip.style.left = `${Math.max(left, chartBounds.left) - plotBounds.left}px`;
  tooltip.style.top = `${Math.max(top, chartBounds.top) - plotBounds.top}px`;
}

/**
 * Tracks the pointer and the arrow keys. Its state is local, so that a pointer move does not render the marks
 * again.
 */
export function Plot({ slice, drawing, locale, children }: PlotProps) {
  const getPoints = useMemo(() => memoizeResult(drawing.getFocusPoints), [drawing]);
  const [selectedPoint, setSelectedPoint] = useState<FocusPoint>();
  const activePoint = selectedPoint && getPoints().includes(selectedPoint) ? selectedPoint : undefined;
  const plotRef = useRef<HTMLDivElement>(null);
  const tooltipRef = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (activePoint && tooltipRef.current && plotRef.current)
      positionTooltip(tooltipRef.current, plotRef.current, activePoint, drawing);
  }, [activePoint, drawing]);

  function handlePointer({ target, clientX, clientY }: PointerEvent) {
    if (slice.type === "donut") {
      const x = target instanceof Element ? target.getAttribute("data-x") : null;
      return setSelectedPoint(getPoints().find((candidate) => `${candidate.x}` === x));
    }
    const { left, top, width, height } = (plotRef.current as HTMLElement).getBoundingClientRect();
    setSelectedPoint(
      findNearestPoint(getPoints(), slice, drawing, {
        left: clientX - left,
        top: clientY - top,
        width,
        height,
      }),
    );
  }

  function handleKeyDown(event: KeyboardEvent) {
    const nextPoint = moveFocusPoint(getPoints(), slice, activePoint, event.key);
    if (!nextPoint && !(activePoint && event.key === "Escape")) return;
    event.preventDefault();
    setSelectedPoint(nextPoint);
  }

  const tooltipContent = activePoint && drawTooltip(activePoint, getPoints(), slice, drawing, locale);
  return (
    <div
      ref={plotRef}
      class="wg-chart-plot"
      role="application"
      aria-label={`${getChartName(slice)}. Arrow keys read the values.`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the element handles the arrow keys
      tabIndex={0}
      onPointerMove={handlePointer}
      onPointerDown={handlePointer}
      // A touch fires `pointerleave` on release, before the user has read the tooltip.
      onPointerLeave={(event) => {
        if (event.pointerType !== "touch") setSelectedPoint(undefined);
      }}
      onKeyDown={handleKeyDown}
      onBlur={() => setSelectedPoint(undefined)}
    >
      {children}
      <div ref={tooltipRef} class="wg-chart-tooltip" role="status">
        {tooltipContent?.lines.map((line) => toVNode(line))}
      </div>
      {tooltipContent?.marks.map((mark) => toVNode(mark))}
    </div>
  );
}
