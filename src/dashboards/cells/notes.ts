// Selects the step notes that concern what one cell displays.
import { isRecord } from "../../common/json.ts";
import { type Note, type ReaderNote, toReaderNotes } from "../../common/notes.ts";
import { getFirstRows, getRowCount } from "../../data/keys.ts";
import type { Cell } from "../layout.ts";
import type { AnyWidget } from "../modules/define.ts";
import { findUpstreamOutcomes } from "../pipeline/lineage.ts";
import type { Run } from "../pipeline/run.ts";
import { getCellKeys } from "./inputs.ts";

/** A longer result is not searched for a period, and keeps the note. */
const MAX_SEARCHED_ROW_COUNT = 1000;

/** A query may spell a column in another case, or with other separators. */
const normalizeName = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Whether `rows` list periods of the form of `period`, and that one is not among them. */
function excludesPeriod(rows: unknown, period: string): boolean {
  if (getRowCount(rows) > MAX_SEARCHED_ROW_COUNT) return false;
  const getForm = (text: string) => text.replace(/\d/g, "0");
  const periods = getFirstRows(rows, MAX_SEARCHED_ROW_COUNT)
    .flatMap((row) => (isRecord(row) ? Object.values(row) : []))
    .filter((value) => typeof value === "string" && getForm(value) === getForm(period));
  return periods.length > 0 && !periods.includes(period);
}

/** Where it cannot tell whether a note applies, as behind a module's code, it keeps the note. */
export function selectCellNotes(
  cell: Cell,
  widget: AnyWidget | undefined,
  run: Run,
  stepNotes: readonly Note[],
): ReaderNote[] {
  const cellKeys = getCellKeys(cell, widget, run);
  const notes = stepNotes.filter(
    ({ keys, readerText }) => readerText && keys?.some((key) => cellKeys.includes(key)),
  );
  const tasks = findUpstreamOutcomes(cellKeys, run).map(({ task }) => task);
  if (notes.length === 0 || widget || tasks.some((task) => !task.isBuiltIn)) return toReaderNotes(notes);

  const values = cellKeys.map((key) => run.keys.get(key));
  const hasColumnList = isRecord(cell.props.hints) && Array.isArray(cell.props.hints.columns);
  const shownColumns = hasColumnList
    ? []
    : values.flatMap((value) => Object.keys(getFirstRows(value, 1)[0] ?? {}));
  const mentions = normalizeName(
    JSON.stringify([shownColumns, cell.props.hints, tasks.map(({ ref }) => ref.args)]),
  );
  const isRelevant = ({ columns, period }: Note) =>
    (columns?.some((column) => mentions.includes(normalizeName(column))) ?? true) &&
    !(period && values.every((value) => excludesPeriod(value, period)));
  return toReaderNotes(notes.filter(isRelevant));
}
