// Computes each cell's content after the steps have run. A failure affects only its own cell.

import { createTimeSlicer } from "../../common/concurrency.ts";
import { getErrorMessage, hasErrorCode } from "../../common/errors.ts";
import { isRecord, type JsonObject } from "../../common/json.ts";
import { ExplainedError, type Note } from "../../common/notes.ts";
import { truncateText } from "../../common/text.ts";
import { materializeValue, unwrapRows } from "../../data/keys.ts";
import type { EngineCall } from "../../data/open-relation.ts";
import { Relation } from "../../data/relation.ts";
import type { Diagnostic, Payload, WidgetSize } from "../../widgets/kind.ts";
import { diagnosePayload, validatePayload } from "../../widgets/render.ts";
import { el, type TreeNode } from "../../widgets/tree.ts";
import {
  addPayload,
  type CellPayload,
  type DashboardDocument,
  getCellPayload,
  SLOT_TAG,
  type StoredCell,
  unpackPayload,
} from "../document.ts";
import type { Cell, Page } from "../layout.ts";
import type { AnyWidget } from "../modules/define.ts";
import { callModule, getSchemaValidator } from "../modules/invoke.ts";
import {
  explainMissingData,
  explainMissingKey,
  SkippedStepError,
  UpstreamStepError,
} from "../pipeline/failure-cause.ts";
import type { Run } from "../pipeline/run.ts";
import { createModuleContext, loadModuleRows } from "../pipeline/task.ts";
import { listReferencedKeys, loadReferencedRows, resolveReferences } from "../references.ts";
import type { StepRegistry } from "../step-registry.ts";
import { getCellKeys } from "./inputs.ts";
import { inspectPayload } from "./inspect.ts";
import { sanitizeModuleTree } from "./module-tree.ts";
import { selectCellNotes } from "./notes.ts";
import { getKindCellKeys } from "./props.ts";
import { createRenderBudget } from "./render-budget.ts";
import { createSizeBudget } from "./size-budget.ts";
import { toCompactPayload, toFullPayload } from "./stored-form.ts";

const SPANS: Record<WidgetSize, number> = { quarter: 3, third: 4, half: 6, full: 12, header: 12 };
const MAX_FAILURE_LENGTH = 1000;

interface FilledCells extends Pick<DashboardDocument, "pages" | "payloads" | "sources"> {
  /** Notes on failed cells, invalid hints and omitted data. */
  notes: Note[];
  /** A description of each cell that did not fail, in layout order. */
  cellDescriptions: string[];
}

export interface FillOptions {
  run: Run;
  registry: StepRegistry;
  call: EngineCall;
  /** Whether the result is a page without controls. */
  isStatic?: boolean;
  maxViewBytes: number;
  stepNotes: readonly Note[];
  /** The same dashboard before a filter change or refresh. */
  previous?: DashboardDocument;
}

interface FillContext extends FillOptions {
  filled: FilledCells;
  reserveSize(payload: CellPayload): void;
  reserveRenderCost(payload: Payload): void;
}

export async function fillCells(pages: readonly Page[], options: FillOptions): Promise<FilledCells> {
  const filled: FilledCells = { pages: [], payloads: {}, sources: [], notes: [], cellDescriptions: [] };
  const context = {
    ...options,
    filled,
    reserveSize: createSizeBudget(options.maxViewBytes),
    reserveRenderCost: createRenderBudget(options.registry.catalog.kinds),
  };
  const yieldIfDue = createTimeSlicer();
  for (const { label, rows } of pages) {
    const storedRows: StoredCell[][] = [];
    for (const row of rows) {
      const cells: StoredCell[] = [];
      for (const cell of row) {
        cells.push(await fillCell(cell, context));
        await yieldIfDue();
      }
      storedRows.push(cells);
    }
    filled.pages.push({ label, rows: storedRows });
  }
  return filled;
}

/** Returns the cell's content, and the payload of each of its slots. */
async function buildContent(cell: Cell, widget: AnyWidget | undefined, context: FillContext) {
  const { run, registry, call, isStatic, reserveSize, previous } = context;
  const { kinds } = registry.catalog;
  const inputs = new Map<string, Payload>();

  function addSlot(payload: Payload): TreeNode {
    const name = widget ? `${cell.id}/${inputs.size}` : cell.id;
    inputs.set(name, payload);
    return el(SLOT_TAG, { name });
  }

  const content = widget
    ? sanitizeModuleTree(await renderModuleWidget(widget, cell, run, call), addSlot)
    : addSlot(await buildCellPayload(cell, run, call));
  const payloads = new Map<string, CellPayload>();
  const diagnostics: Diagnostic[] = [];
  const storage = { keys: run.keys, kinds, call, isStatic, reserveSize, diagnostics };
  const toStoredForm = widget ? toFullPayload : toCompactPayload;
  for (const [name, input] of inputs) {
    const payload = await toStoredForm(input, previous && getCellPayload(previous, name), storage);
    const unpacked = unpackPayload(payload);
    const refusal = validatePayload(unpacked, kinds);
    if (refusal) throw refusal;
    context.reserveRenderCost(unpacked);
    if (!payload.slice && !payload.plan) diagnostics.push(...diagnosePayload(unpacked, kinds));
    payloads.set(name, payload);
  }
  return { content, payloads, diagnostics };
}

async function fillCell(cell: Cell, context: FillContext): Promise<StoredCell> {
  const { run, registry, filled, call, stepNotes } = context;
  const { kinds } = registry.catalog;
  const { id } = cell;
  const widget = registry.widgets.get(cell.widget);
  const span = cell.span ?? SPANS[(widget ?? kinds.get(cell.widget))?.size ?? "full"];
  const location = `${cell.widget} at ${cell.path}`;
  try {
    const { content, payloads, diagnostics } = await buildContent(cell, widget, context);
    const inspected = [...payloads].map(([name, payload]) => ({
      name,
      payload,
      ...inspectPayload(payload, kinds),
    }));
    for (const { name, payload, chartOrders, notes } of inspected) {
      addPayload(filled, name, {
        ...payload,
        chartOrders: chartOrders.length > 0 ? chartOrders : undefined,
      });
      filled.notes.push(...notes.map((note) => ({ ...note, modelText: `${location}: ${note.modelText}` })));
    }
    for (const { code, hint, message } of diagnostics)
      filled.notes.push({ code, severity: "warning", modelText: `${location}, hint ${hint}: ${message}` });
    const descriptions = inspected.map(({ description }) => description);
    filled.cellDescriptions.push([...(widget ? [widget.id] : []), ...descriptions].join(", "));

    const notes = selectCellNotes(cell, widget, run, stepNotes);
    return { id, span, content, notes: notes.length > 0 ? notes : undefined };
  } catch (error) {
    call.signal?.throwIfAborted();
    const failure = truncateText(getErrorMessage(error), MAX_FAILURE_LENGTH);
    const readerFailure = describeFailureToReader(error);
    const isUpstreamFailure = error instanceof UpstreamStepError;
    if (!isUpstreamFailure) {
      const modelText = `${location} could not be shown: ${failure}`;
      filled.notes.push({ code: "CELL_FAILED", severity: "warning", modelText });
    }
    return {
      id,
      span,
      failure,
      readerFailure,
      spoiled: isUpstreamFailure,
      ...(error instanceof SkippedStepError && { isSkipped: true }),
    };
  }
}

function describeFailureToReader(error: unknown): string {
  if (error instanceof ExplainedError) return truncateText(error.readerText, MAX_FAILURE_LENGTH);
  const isOverLimit = (["TOO_LARGE", "LIMIT_EXCEEDED", "TIMEOUT"] as const).some((code) =>
    hasErrorCode(error, code),
  );
  return isOverLimit ? "It has too much data to show." : "Its data does not fit this widget.";
}

function assertKeysExist(names: readonly string[], run: Run): void {
  const missing = names.find((name) => !run.keys.has(name));
  if (missing !== undefined) throw explainMissingKey(missing, run);
}

async function resolveCellProps({ props }: Cell, run: Run, call: EngineCall): Promise<JsonObject> {
  const filled = resolveReferences(props, await loadReferencedRows(call, props, run.keys), { cleared: null });
  return isRecord(filled) ? filled : {};
}

/** A table of `{"tickets": […], "total": 3}` is meant to list the tickets. One of `{name, tags: ["a"]}` is not. */
function selectDisplayedData(kind: string, value: unknown): unknown {
  const rows = kind === "table" ? unwrapRows(value) : value;
  return rows !== value && Array.isArray(rows) && rows.every(isRecord) ? rows : value;
}

/** Tells each chart of `payload`, also in a group, which of its fields must not be summed. */
function markNonAdditive(payload: Payload, nonAdditive: string[]): Payload {
  const { kind, data } = payload;
  if (nonAdditive.length === 0) return payload;
  if (kind === "chart") return { ...payload, nonAdditive };
  if (kind !== "group" || !isRecord(data) || !Array.isArray(data.items)) return payload;
  const items = data.items.map((item) =>
    isRecord(item) && item.kind === "chart" ? { ...item, nonAdditive } : item,
  );
  return { ...payload, data: { ...data, items } };
}

/** The `data` of the result may be a `Relation`. */
async function buildCellPayload(cell: Cell, run: Run, call: EngineCall): Promise<Payload> {
  const keyNames = getKindCellKeys(cell);
  assertKeysExist(keyNames, run);
  const { from, data, hints, meta } = await resolveCellProps(cell, run, call);
  const payload = {
    kind: cell.widget,
    data: typeof from === "string" ? selectDisplayedData(cell.widget, run.keys.get(from)) : data,
    hints: isRecord(hints) ? hints : undefined,
    meta: isRecord(meta) ? meta : undefined,
  };
  const columns = keyNames
    .map((name) => run.keys.get(name))
    .flatMap((value) => (value instanceof Relation ? value.columns : []));
  return markNonAdditive(
    payload,
    columns.flatMap(({ name, isNonAdditive }) => (isNonAdditive ? name : [])),
  );
}

async function renderModuleWidget(
  widget: AnyWidget,
  cell: Cell,
  run: Run,
  call: EngineCall,
): Promise<unknown> {
  const { requires, consumes = [], propsSchema } = widget;
  assertKeysExist([...requires, ...listReferencedKeys(cell.props)], run);
  const state = await loadModuleRows(call, run, getCellKeys(cell, widget, run), `The widget "${widget.id}"`);
  const consumed = [...state.outputs.values()].find(({ dataType }) => consumes.includes(dataType));
  const failure = consumed ? undefined : explainMissingData(consumes, run);
  if (failure) throw failure;

  const widgetProps = await resolveCellProps(cell, run, call);
  const refusal = propsSchema && (await getSchemaValidator(propsSchema))(widgetProps, "props");
  if (refusal) throw refusal;
  const { keys, steps, errors } = createModuleContext(state);
  const context = { keys, steps, stepData: steps, errors };
  const data = materializeValue(consumed?.data) ?? null;
  // Wrapped in an array, so that a promise returned by `render` is refused and not awaited.
  return callModule(() => [widget.render({ keys, context, widgetProps, data })]);
}
