// Parses the structure of a layout. cells/validate.ts validates its widgets and props.

import type { Problem } from "../common/errors.ts";
import { isRecord, type JsonObject, unwrapJson } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";

export interface Cell {
  /** The indexes of its page, row and column, as in `0.2.1`. */
  id: string;
  /** Its path in the input, as in `layout.rows.2.row.1`. */
  path: string;
  widget: string;
  span?: number;
  props: JsonObject;
}

/** A tab, or the whole of a layout that has none. */
export interface Page {
  label?: string;
  rows: Cell[][];
}

const MAX_CELLS = 100;
const LAYOUT_SYNTAX = '[{"row":[{"widget":…}]}], {"rows":[…]} or {"tabs":[{"label":…,"rows":[…]}]}';

type ReportProblem = (path: string, message: string) => void;

/** Parses any of the three notations. It continues after a problem, so that one response can list them all. */
export function parseLayout(layoutInput: unknown): { pages: Page[]; problems: Problem[] } {
  const problems: Problem[] = [];
  const report: ReportProblem = (path, message) => problems.push({ code: "INVALID_LAYOUT", path, message });
  const pages = readPages(unwrapJson(layoutInput), report);
  const cellCount = getLayoutCells(pages).length;
  if (cellCount <= MAX_CELLS) return { pages, problems };
  const message = `A layout holds at most ${MAX_CELLS} cells, and this one has ${cellCount}.`;
  return { pages: [], problems: [{ code: "LIMIT_EXCEEDED", path: "layout", message }] };
}

export function getLayoutCells(pages: readonly Page[]): Cell[] {
  return pages.flatMap((pageIndex) => pageIndex.rows.flat());
}

function readPages(layout: unknown, report: ReportProblem): Page[] {
  if (Array.isArray(layout)) return [{ rows: readRows(layout, "layout", 0, report) }];
  if (!isRecord(layout) || "rows" in layout === "tabs" in layout) {
    const actual = typeof layout === "string" ? "text that is not a layout in JSON" : describeValue(layout);
    report("layout", `A layout is one of ${LAYOUT_SYNTAX}; got ${actual}.`);
    return [];
  }
  checkFields(layout, ["rows", "tabs"], "layout", report);
  if ("rows" in layout) return [{ rows: readRows(layout.rows, "layout.rows", 0, report) }];
  return readTabs(layout.tabs, report);
}

function readTabs(tabs: unknown, report: ReportProblem): Page[] {
  const labels = new Set<string>();
  return readArray(tabs, "layout.tabs", "tabs", report).flatMap((tab, pageIndex) => {
    const path = `layout.tabs.${pageIndex}`;
    if (!isRecord(tab) || typeof tab.label !== "string" || tab.label.trim() === "") {
      report(path, `A tab is {"label": "<text>", "rows": […]}; got ${describeValue(tab)}.`);
      return [];
    }
    checkFields(tab, ["label", "rows"], path, report);
    if (labels.has(tab.label))
      report(`${path}.label`, `Two tabs have the label ${describeValue(tab.label)}.`);
    labels.add(tab.label);
    return [{ label: tab.label, rows: readRows(tab.rows, `${path}.rows`, pageIndex, report) }];
  });
}

function readRows(rows: unknown, rowsPath: string, pageIndex: number, report: ReportProblem): Cell[][] {
  return readArray(rows, rowsPath, "rows", report).map((row, rowIndex) => {
    const path = `${rowsPath}.${rowIndex}`;
    if (!isRecord(row) || !("row" in row)) {
      report(path, `A row is {"row": [<cell>, …]}; got ${describeValue(row)}.`);
      return [];
    }
    checkFields(row, ["row"], path, report);
    return readArray(row.row, `${path}.row`, "cells", report).flatMap(
      (cell, index) =>
        readCell(cell, `${pageIndex}.${rowIndex}.${index}`, `${path}.row.${index}`, report) ?? [],
    );
  });
}

function readCell(cell: unknown, id: string, path: string, report: ReportProblem): Cell | undefined {
  if (!isRecord(cell) || typeof cell.widget !== "string") {
    report(path, `A cell is {"widget": "<id>", "span"?: 1-12, "props"?: {…}}; got ${describeValue(cell)}.`);
    return undefined;
  }
  const { widget, span, props, ...unknownFields } = cell;
  for (const name of Object.keys(unknownFields)) {
    const advice = formatSuggestion(name, ["span", "props"]) || ' What the widget needs goes inside "props".';
    report(`${path}.${name}`, `A cell has only "widget", "span" and "props".${advice}`);
  }
  const isValidSpan = typeof span === "number" && Number.isInteger(span) && span >= 1 && span <= 12;
  if (!isValidSpan && span !== undefined && span !== null) {
    report(`${path}.span`, `A span is a whole number from 1 to 12; got ${describeValue(span)}.`);
  }
  const fields = unwrapJson(props) ?? {};
  if (isRecord(fields)) return { id, path, widget, span: isValidSpan ? span : undefined, props: fields };
  report(`${path}.props`, `Props are an object; got ${describeValue(props)}.`);
  return undefined;
}

function readArray(value: unknown, path: string, itemType: string, report: ReportProblem): unknown[] {
  const list = unwrapJson(value);
  if (Array.isArray(list)) return list;
  report(path, `This must be an array of ${itemType}; got ${describeValue(value)}.`);
  return [];
}

function checkFields(fields: JsonObject, knownNames: string[], path: string, report: ReportProblem): void {
  const names = knownNames.map((name) => `"${name}"`).join(" and ");
  for (const name of Object.keys(fields).filter((field) => !knownNames.includes(field))) {
    report(`${path}.${name}`, `Only ${names} may stand here.${formatSuggestion(name, knownNames)}`);
  }
}

function describeValue(value: unknown): string {
  if (value === undefined) return "nothing";
  if (Array.isArray(value)) return "an array";
  if (!isRecord(value)) return truncateText(JSON.stringify(value), 60);
  const names = Object.keys(value).map((name) => `"${name}"`);
  return names.length === 0 ? "an empty object" : truncateText(`an object with ${names.join(", ")}`, 80);
}
