import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { chartKind } from "../../src/widgets/kinds/chart/index.ts";
import { selectChart } from "../../src/widgets/kinds/chart/select.ts";
import { metricsKind } from "../../src/widgets/kinds/metrics/index.ts";
import { createRenderContext, diagnosePayload, renderKind } from "../../src/widgets/render.ts";

export { findByClass, getTextContent, listElements } from "./tree.ts";

const kinds = new Map([chartKind, metricsKind].map((kind) => [kind.descriptor.kind, kind]));

/** Returns the rows of a vega-datasets file. The values of a CSV file stay strings. */
export function loadDataset(name: string): any[] {
  const text = readFileSync(
    new URL(`../../node_modules/vega-datasets/data/${name}`, import.meta.url),
    "utf8",
  );
  return name.endsWith(".json")
    ? JSON.parse(text)
    : Papa.parse(text, { header: true, skipEmptyLines: true }).data;
}

export const selectChartSlice = (data: unknown, hints?: any) => selectChart({ kind: "chart", data, hints });
export const renderTree = (kind: string, data: unknown, hints?: any, meta?: any) =>
  renderKind({ kind, data, hints, meta }, createRenderContext({ kinds }));
export const diagnoseHints = (kind: string, data: unknown, hints: any) =>
  diagnosePayload({ kind, data, hints }, kinds);

export const getReaderTexts = ({ notes }): string[] => notes.flatMap(({ readerText }) => readerText ?? []);
export const getNoteCodes = ({ notes }): string[] => notes.map(({ code }) => code);
