// Describes a payload's rendered content for the model.
import type { Note } from "../../common/notes.ts";
import type { ChartOrder, KindRegistry } from "../../widgets/kind.ts";
import { getLatestSlice } from "../../widgets/kinds/chart/index.ts";
import { createRenderContext, describePayload } from "../../widgets/render.ts";
import { type CellPayload, unpackPayload } from "../document.ts";
import { renderCellPayload } from "../render.ts";

export interface Inspection {
  /** Such as `chart "Revenue" (bar chart of total by region, 5 bars)`. */
  description: string;
  notes: Note[];
  /** The order of each chart in the payload, for the next filter change. */
  chartOrders: ChartOrder[];
}

export function inspectPayload(payload: CellPayload, kinds: KindRegistry): Inspection {
  const description = describePayload(unpackPayload(payload), kinds);
  const { slice } = payload;
  if (slice) return { description, notes: slice.notes, chartOrders: [slice.order] };
  // A table omits nothing but columns, which its hint diagnostics report, and rendering it reads every row.
  if (payload.kind === "table") return { description, notes: [], chartOrders: [] };

  const context = createRenderContext({ kinds, firstPage: true });
  renderCellPayload(payload, context);
  const { notes, sources } = context.report;
  const charts = sources.filter((source) => source.payload.kind === "chart");
  const chartOrders = charts.map((chart) => getLatestSlice(chart.payload).order);
  return { description, notes, chartOrders };
}
