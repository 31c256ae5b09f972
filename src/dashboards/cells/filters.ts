// Forms that act as a filter bar: each field shows and sets the key of its name.

import { isRecord, type JsonObject } from "../../common/json.ts";
import type { Note } from "../../common/notes.ts";
import { listDistinctValues } from "../../data/distinct-values.ts";
import { createLazyFields, getFirstRows, type Keys, unwrapRows } from "../../data/keys.ts";
import type { EngineCall } from "../../data/open-relation.ts";
import { Relation } from "../../data/relation.ts";
import type { Payload } from "../../widgets/kind.ts";
import { bindForm } from "../../widgets/kinds/form/bind.ts";
import { type FormField, readForm } from "../../widgets/kinds/form/fields.ts";
import { MAX_OPTIONS } from "../../widgets/kinds/form/validate.ts";
import { type DashboardDocument, getCellPayload } from "../document.ts";
import type { Cell } from "../layout.ts";
import type { AnyWidget } from "../modules/define.ts";
import type { Task } from "../pipeline/task.ts";
import { getKindCellKeys } from "./props.ts";

type UncheckedPayload = Partial<Record<keyof Payload, unknown>>;

function getGroupItems({ kind, data }: UncheckedPayload): unknown[] {
  return kind === "group" && isRecord(data) && Array.isArray(data.items) ? data.items : [];
}

/** The payload if it is a form, or else the forms among a group's items. */
function getPayloadForms(payload: UncheckedPayload): Payload[] {
  return [payload, ...getGroupItems(payload).filter(isRecord)]
    .filter(({ kind }) => kind === "form")
    .map(({ data, hints }) => ({ kind: "form", data, hints: isRecord(hints) ? hints : undefined }));
}

function getCellForms({ widget, props }: Cell): Payload[] {
  return getPayloadForms({ ...props, kind: widget });
}

/** The fields with which a payload sets keys. */
function getPayloadFilters(payload: UncheckedPayload): FormField[] {
  return getPayloadForms(payload).flatMap((form) =>
    form.hints?.mode === "message" ? [] : readForm(form).fields,
  );
}

export function getCellFilters(cell: Cell): FormField[] {
  return getCellForms(cell).flatMap(getPayloadFilters);
}

/** Returns the filters that `document` displays, with their applied values. */
export function listFilters(document: DashboardDocument): FormField[] {
  return Object.keys(document.payloads).flatMap((name) =>
    getPayloadFilters(getCellPayload(document, name) ?? {}),
  );
}

/** Returns the applied value of each filter by its name, with `null` for a cleared one. */
export function getFilterValues(document: DashboardDocument): JsonObject {
  return Object.fromEntries(listFilters(document).map(({ name, value }) => [name, value ?? null]));
}

/** Returns the `input` keys, plus each filter's default or null, so that steps can read a filter that is unset. */
export function getInitialKeys(input: JsonObject, cells: readonly Cell[]): Keys {
  const keys = new Map(Object.entries(input));
  for (const { name, value } of cells.flatMap(getCellFilters)) {
    if (!keys.has(name)) keys.set(name, value ?? null);
  }
  return keys;
}

function getFormFields(data: unknown): unknown[] {
  return isRecord(data) && Array.isArray(data.fields) ? data.fields : [];
}

/** The keys from which a cell's selects take their options. */
export function getOptionKeys(cell: Cell): string[] {
  return getCellForms(cell)
    .flatMap(({ data }) => getFormFields(data))
    .flatMap((field) =>
      isRecord(field) && isRecord(field.options) && typeof field.options.from === "string"
        ? field.options.from
        : [],
    );
}

/**
 * Returns the data of `payload` with each form bound to the current `keys`, for its values and options. `previous` is
 * the same payload before a filter change or refresh.
 */
export async function bindFilters(
  call: EngineCall,
  payload: UncheckedPayload,
  keys: Keys,
  previous: UncheckedPayload = {},
): Promise<unknown> {
  const { kind, data } = payload;
  if (!isRecord(data)) return data;
  if (kind === "form" && Array.isArray(data.fields)) {
    const previousFields = getPayloadForms(previous)
      .flatMap((form) => getFormFields(form.data))
      .filter(isRecord);
    const fields = await Promise.all(
      data.fields.map((field) => bindField(call, field, keys, previousFields)),
    );
    return { ...data, fields: fields.flat() };
  }
  const items = getGroupItems(payload);
  const isForm = (item: unknown): item is JsonObject => isRecord(item) && item.kind === "form";
  if (!items.some(isForm)) return data;
  const boundItems = await Promise.all(
    items.map(async (item) =>
      isForm(item) ? { ...item, data: await bindFilters(call, item, keys, previous) } : item,
    ),
  );
  return { ...data, items: boundItems };
}

async function bindField(
  call: EngineCall,
  field: unknown,
  keys: Keys,
  previousFields: JsonObject[],
): Promise<unknown[]> {
  const bindToKeys = (input: unknown, values: Keys) =>
    getFormFields(bindForm({ fields: [input] }, createLazyFields(values)));
  if (!isRecord(field) || !isRecord(field.options)) return bindToKeys(field, keys);
  const from = String(field.options.from);
  // If the step for the options fails, the previous options are kept: the form may be the only way to undo the cause.
  const previousField = !keys.has(from) && previousFields.find(({ name }) => name === field.name);
  if (previousField)
    return bindToKeys({ ...field, type: previousField.type, options: previousField.options }, keys);
  const rows = unwrapRows(keys.get(from)) ?? [];
  const [firstRow] = getFirstRows(rows, 1);
  const names =
    rows instanceof Relation
      ? rows.columns.map(({ name }) => name)
      : Object.keys(isRecord(firstRow) ? firstRow : {});
  const column = field.options.field ?? (names.find((name) => name === field.name) || names[0]);
  const optionRows = rows instanceof Relation ? await listOptionValues(call, rows, String(column)) : rows;
  return bindToKeys({ ...field, options: { from, field: column } }, new Map(keys).set(from, optionRows));
}

/** For an unknown column it returns the first row, from which the form lists the valid ones. */
async function listOptionValues(
  call: EngineCall,
  relation: Relation,
  columnName: string,
): Promise<unknown[]> {
  const column = relation.columns.find(({ name }) => name === columnName);
  if (!column) return relation.toRecords(1);
  // One more than a select holds, beside the spellings of an empty value.
  const values = await listDistinctValues(call, relation, column, MAX_OPTIONS + 4);
  return values.filter((value) => value !== null && !isRecord(value));
}

/** Warns of each filter whose key nothing reads, usually because a `where` refers to it without `$key`. */
export function createUnusedFilterNotes(
  cells: readonly Cell[],
  tasks: readonly Task[],
  moduleWidgets: ReadonlyMap<string, AnyWidget>,
): Note[] {
  // A module's widget can read every key, and its step every initial key, without declaring it.
  if (cells.some(({ widget }) => moduleWidgets.has(widget)) || tasks.some((task) => !task.isBuiltIn))
    return [];
  const readKeys = new Set([...tasks.flatMap((task) => task.requires), ...cells.flatMap(getKindCellKeys)]);
  return cells
    .flatMap(getCellFilters)
    .filter(({ name }) => !readKeys.has(name))
    .map(({ name }) => ({
      code: "UNUSED_FILTER",
      severity: "warning",
      modelText: `The filter "${name}" changes nothing. Read it in a step's args as {"$key": "${name}"}.`,
      keys: [name],
    }));
}
