import type { ComponentChild } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { drawChart } from "../../../widgets/kinds/chart/draw.ts";
import { type StoredSlice, upgradeSlice } from "../../../widgets/kinds/chart/stored-slice.ts";
import { toVNode } from "../vnode.tsx";
import { Plot } from "./chart-plot.tsx";
import type { LiveKind, LiveProps } from "./live-kind.ts";

/** Used until the first measurement, which precedes the first paint unless the chart is hidden. */
const DEFAULT_WIDTH_PIXELS = 600;

function Chart({ source, locale }: LiveProps<StoredSlice>): ComponentChild {
  const slice = useMemo(
    () => source.initialSlice && upgradeSlice(source.initialSlice),
    [source.initialSlice],
  );
  const [width, setWidth] = useState(DEFAULT_WIDTH_PIXELS);
  const [hiddenSeries, setHiddenSeries] = useState<string[]>([]);
  const bodyRef = useRef<HTMLElement>(null);
  const drawing = useMemo(
    () => slice && drawChart(slice, { locale, width, hidden: hiddenSeries }),
    [slice, locale, width, hiddenSeries],
  );

  useLayoutEffect(() => {
    const body = bodyRef.current;
    if (!body) return;
    const measureWidth = () => setWidth(body.clientWidth || DEFAULT_WIDTH_PIXELS);
    measureWidth();
    // Deferred, because a height change inside the observer's callback causes a ResizeObserver loop error.
    const observer = new ResizeObserver(() => requestAnimationFrame(measureWidth));
    observer.observe(body);
    return () => observer.disconnect();
  }, []);

  if (!slice || !drawing) return null;
  const toggleSeries = (name: string) =>
    setHiddenSeries((names) =>
      names.includes(name) ? names.filter((otherName) => otherName !== name) : [...names, name],
    );
  return toVNode(drawing.tree, ({ tag, attrs, children }, renderElement) => {
    if (tag === "button") return renderElement({ onClick: () => toggleSeries(attrs?.value ?? "") });
    if (attrs?.class === "wg-chart-body") return renderElement({ ref: bodyRef });
    if (attrs?.class !== "wg-chart-plot") return undefined;
    return (
      <Plot slice={slice} drawing={drawing} locale={locale}>
        {children?.map((child) => toVNode(child))}
      </Plot>
    );
  });
}

export const liveChart: LiveKind<StoredSlice> = { Component: Chart };
