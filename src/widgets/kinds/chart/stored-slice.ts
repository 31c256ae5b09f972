import { createInfo, createWarning, type Note } from "../../../common/notes.ts";
import { resolveSliceFormats } from "./format.ts";
import { type ChartSlice, createUnplottedNote } from "./slice.ts";

/** A slice from a stored view or a replayed result. Version 0.1 wrote notes as strings, and no `order` or `fields`. */
export interface StoredSlice extends Omit<ChartSlice, "notes" | "order" | "fields"> {
  notes: (Note | string)[];
  order?: ChartSlice["order"];
  fields?: ChartSlice["fields"];
  unplotted?: string[];
}

/** Version 0.1 stored no severity. These are the prefixes of its notes that report omitted data. */
const OMISSION_PATTERN = /^(?:Left out|Showing the|The data has no field|A donut has one measure)/;

function upgradeNote(note: Note | string): Note {
  if (typeof note !== "string") return note;
  return (OMISSION_PATTERN.test(note) ? createWarning : createInfo)("CHART_STORED_NOTE", note);
}

/** Converts `stored` to the current `Slice` format. A current slice is returned with equal content. */
export function upgradeSlice({ unplotted, ...stored }: StoredSlice): ChartSlice {
  const { type, x, y, series, split } = stored;
  const seriesNames = series.map(({ name }) => name);
  const categories = x.names ?? [];
  const slice: ChartSlice = {
    ...stored,
    notes: [...stored.notes.map(upgradeNote), ...(unplotted ? [createUnplottedNote(unplotted)] : [])],
    fields: stored.fields ?? { x: x.label, y: split || series.length === 1 ? [y.label] : seriesNames },
    order:
      stored.order ??
      (type === "donut"
        ? { series: categories, categories: [] }
        : { series: seriesNames, categories: type === "bar" ? categories : [] }),
  };
  return stored.order ? slice : resolveSliceFormats(slice);
}
