import type { Refusal } from "../common/errors.ts";
import type { JsonObject } from "../common/json.ts";
import type { Note } from "../common/notes.ts";
import type { ActionDescriptor } from "./scene.ts";
import type { TreeElement } from "./tree.ts";

export interface Payload {
  kind: string;
  data: unknown;
  hints?: JsonObject;
  meta?: JsonObject;
  /** The fields that a query computed by mean, median, min, max or distinct. A chart never sums them. */
  nonAdditive?: string[];
  /** On the response that an action put into `data`. */
  notes?: Note[];
}

/** CSS as data: selector → property → value. */
export type Styles = Record<string, Record<string, string>>;

/** How wide a widget is in a dashboard when its cell gives no span. */
export type WidgetSize = "quarter" | "third" | "half" | "full" | "header";

/** A kind's entry in `list_widgets`. */
export interface KindDescriptor {
  kind: string;
  description: string;
  dataShape: string;
  dataExample?: unknown;
  /** Hint name → one line of documentation. */
  hints?: Record<string, string>;
  dataSchema?: JsonObject;
  styles?: Styles;
}

/** Reports an invalid or ineffective hint. It never fails a render. */
export interface Diagnostic {
  hint: string;
  code: "UNKNOWN_HINT" | "NO_MATCH" | "INVALID_VALUE" | "UNSAFE_IMAGE_SOURCE" | "UNSAFE_LINK_TARGET";
  message: string;
  suggestion?: string;
}

export type KindRegistry = ReadonlyMap<string, Kind>;

export interface Kind {
  descriptor: KindDescriptor;
  size: WidgetSize;
  /** Returns an error if `data` is invalid for this kind. Paths start at `data`. */
  validate?(data: unknown, kinds: KindRegistry): Refusal | undefined;
  /** Diagnoses hint values. `diagnosePayload` reports unknown hint names from the descriptor. */
  diagnose?(payload: Payload, kinds: KindRegistry): Diagnostic[];
  /** A few words on what is shown, such as `120 rows, 6 columns`, for a model that does not see the widget. */
  summarize?(payload: Payload, kinds?: KindRegistry): string;
  /** Estimates the cost of `render` without building anything, in the unit of render-cost.ts. */
  estimateCost?(payload: Payload, kinds: KindRegistry): number;
  render(payload: Payload, context: RenderContext): TreeElement;
  /** Computes a live kind's slice, on the server or in the frame. `query` is untrusted. */
  select?(payload: Payload, query: JsonObject): unknown;
  /** Returns the part of `data` that the frame may receive. The default is all of it. */
  selectVisibleData?(payload: Payload): unknown;
  /** Its `select` is too large for the frame, which then only ever draws slices. */
  selectsOnServer?: boolean;
}

export interface RenderContext {
  kinds: KindRegistry;
  locale: string;
  /** Asks a table for its first page only, because the whole would not fit in a result. */
  firstPage: boolean;
  /** Whether the reader may run http actions. */
  canExecute: boolean;
  /** The group item and the dashboard cell being rendered, which an action names to find its data again. */
  location: Pick<ActionDescriptor, "at" | "cell">;
  /** The reader's notes on the data of the dashboard cell being rendered. Exports repeat them. */
  cellNotes?: string[];
  /** Returns the order that the cell's next chart had before a filter change or refresh. Each chart calls it once. */
  takeChartOrder?(): ChartOrder | undefined;
  report: RenderReport;
}

/** The names of a chart's series in palette order and of its categories in axis order, including absent ones. */
export interface ChartOrder {
  series: string[];
  categories: string[];
  /** The palette index of each of `series`. It defaults to the index in `series`. */
  colors?: number[];
  /** The criteria by which the rows were already sorted: category name, or ascending or descending value. */
  sortedBy?: ("name" | "asc" | "desc")[];
}

/** The output of a render other than its tree. */
export interface RenderReport {
  /** Every marked element with the payload behind it, in the order of their marks' ids. */
  sources: {
    element: TreeElement;
    payload: Payload;
    /** The dashboard cell that holds it. */
    cell?: string;
    /** Given when `firstPage` left rows out of the element. */
    rows?: { kept: number; total: number };
  }[];
  /** The kinds that took part, for their styles. */
  kinds: Set<Kind>;
  /** The action bindings of the kinds that took part, once per binding and not per row. */
  actions: Map<string, Pick<ActionDescriptor, "kind" | "disabled">>;
  /** The actions to run when the view first shows. */
  loads: ActionDescriptor[];
  /** What the kinds omitted or combined. Each kind displays the `readerText` of its own notes. */
  notes: (Note & { cell?: string })[];
}
