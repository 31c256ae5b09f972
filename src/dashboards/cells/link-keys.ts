// Restricts the keys that a link may set to the values that the view's forms offer.
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../common/errors.ts";
import { getOwn, type JsonObject } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import type { FormField } from "../../widgets/kinds/form/fields.ts";
import type { DashboardDocument } from "../document.ts";
import { listFilters } from "./filters.ts";

function isOfferedValue({ type, options, required, value: applied }: FormField, value: unknown): boolean {
  if (isDeepStrictEqual(value, applied ?? null)) return true;
  if (value === null) return !required;
  if (type === "select") return options.some((option) => option.value === value);
  const expectedType = { text: "string", date: "string", number: "number", checkbox: "boolean" }[type];
  const items =
    Array.isArray(applied) && Array.isArray(value) ? value.filter((item) => item !== null) : [value];
  return items.every((item) => typeof item === expectedType);
}

/** Splits `keys` by whether a filter of `document` offers the value, or had it in the base view. */
export function partitionByOffer(document: DashboardDocument, keys: JsonObject) {
  const filters = listFilters(document);
  const isOffered = ([name, value]: [string, unknown]) =>
    isDeepStrictEqual(value, getOwn(document.baseFilters ?? {}, name)) ||
    filters.some((filter) => filter.name === name && isOfferedValue(filter, value));
  const entries = Object.entries(keys);
  return {
    offered: Object.fromEntries(entries.filter(isOffered)),
    unoffered: Object.fromEntries(entries.filter((entry) => !isOffered(entry))),
  };
}

/** Throws for the first of `unoffered`, if it has any. The message is for the reader. */
export function assertNoUnofferedKeys(document: DashboardDocument, unoffered: JsonObject): void {
  const [name] = Object.keys(unoffered);
  if (name === undefined) return;
  const filters = listFilters(document);
  const names = filters.map((filter) => filter.name);
  const filter = filters.find((candidate) => candidate.name === name);
  const message = filter
    ? `The filter "${filter.label}" does not offer that value.`
    : `This view has no filter "${name}".${formatSuggestion(name, names)}`;
  throw new Refusal("FORBIDDEN_KEY", { path: `keys.${name}`, message });
}
