// A chart slice: the size-limited JSON from which a chart is drawn.
import type { Note } from "../../../common/notes.ts";
import type { Format } from "../../../values/format.ts";
import type { TimeUnit } from "../../../values/periods.ts";
import type { ChartOrder } from "../../kind.ts";
import type { TreeElement } from "../../tree.ts";

export const CHART_TYPES = ["bar", "line", "area", "scatter", "donut"] as const;
export type ChartType = (typeof CHART_TYPES)[number];

/** The size of the color palette. */
export const MAX_SERIES = 8;
/** The most bars that can each have a label. */
export const MAX_CATEGORIES = 60;
/** The maximum length of a series or category name. */
export const MAX_NAME_LENGTH = 80;

export interface Series {
  name: string;
  format?: Format;
  /** The x channel, ascending except in a scatter chart. */
  xs: number[];
  /** `null` is a gap. */
  ys: (number | null)[];
  /** What each point of a scatter chart is called. */
  names?: string[];
}

/** An x is an index into `names` if there are any, else a count of `unit`s since 1970, else a plain number. */
export interface XChannel {
  label: string;
  names?: string[];
  /** The names follow a known order, as months do, so some may go unlabelled. */
  ordered?: boolean;
  unit?: TimeUnit;
  format?: Format;
  log?: boolean;
}

export interface ChartSlice {
  type: ChartType;
  title?: string;
  subtitle?: string;
  x: XChannel;
  y: { label: string; min?: number; max?: number; log?: boolean };
  /** Stacked series and bars all have the same `xs`. No series means that nothing can be plotted. */
  series: Series[];
  stacked?: boolean | "percent";
  /** If unset, bars are horizontal when their labels would not fit below them. */
  horizontal?: boolean;
  height?: number;
  thinned?: boolean;
  /** The series are the values of a field, rather than measures. */
  split?: boolean;
  /** The values must not be summed. Only a stored stack or donut has it, since a new one is drawn as plain bars. */
  noTotal?: boolean;
  /** The palette index of each series, or of each part of a donut. It defaults to the array index. */
  colorIndexes?: number[];
  /** The plotted fields as the data names them. An aggregate other than a sum is spelled as in `mean(price)`. */
  fields: { x?: string; y: string[] };
  /** The `previousOrder` for the next render of this chart. */
  order: ChartOrder;
  /** What was combined or omitted. If `series` is empty, the first note gives the reason. */
  notes: Note[];
}

/** The reader's state and the viewport. */
export interface ChartView {
  locale: string;
  /** In pixels. Without it the chart is static, and holds at any width. */
  width?: number;
  /** The names of the series, or of a donut's slices, that are switched off. */
  hidden?: readonly string[];
}

/** A focusable point. `left` and `top` are in percent from the plot's top left corner. */
export interface FocusPoint {
  series: number;
  x: number;
  value: number;
  left: number;
  top: number;
  name?: string;
}

export interface ChartDrawing {
  tree: TreeElement;
  /** Computed on the first hover or focus. */
  getFocusPoints(): FocusPoint[];
  horizontal?: boolean;
  /** The percent of the plot that a bar's slot takes. */
  bandwidth?: number;
}

/** Lists, for the model only, the numeric `fields` that the automatic choice of y skipped. */
export function createUnplottedNote(fields: string[]): Note {
  const modelText = `Not plotted unless named in y: ${fields.join(", ")}.`;
  return { code: "CHART_FIELDS_NOT_PLOTTED", severity: "info", modelText };
}
