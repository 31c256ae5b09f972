// Reads a form's data. It never fails, because a preview sees data that is still streaming.
import { isRecord, type JsonObject } from "../../../common/json.ts";
import { formatFieldName } from "../../../common/text.ts";
import type { Payload } from "../../kind.ts";

export const BLANK_LABEL = "(blank)";

export const FIELD_TYPES = ["text", "number", "date", "select", "checkbox"] as const;

export type Scalar = string | number | boolean;

export interface FormOption {
  value: unknown;
  label: string;
}

export interface FormField {
  name: string;
  label: string;
  type: (typeof FIELD_TYPES)[number];
  /** In a dashboard, the applied value of its key, which can also be a list or an object. */
  value?: unknown;
  options: FormOption[];
  placeholder?: string;
  required: boolean;
}

export interface Form {
  title?: string;
  submit?: string;
  fields: FormField[];
}

export function isScalar(value: unknown): value is Scalar {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean";
}

const toNonEmptyString = (value: unknown) => (typeof value === "string" && value ? value : undefined);

export function readForm({ data, meta }: Payload): Form {
  const { title, submit, fields }: JsonObject = isRecord(data) ? data : {};
  return {
    title: toNonEmptyString(title) ?? toNonEmptyString(meta?.title),
    submit: toNonEmptyString(submit),
    fields: Array.isArray(fields) ? fields.filter(isRecord).flatMap(readField) : [],
  };
}

function readField(input: JsonObject): FormField[] {
  const { name } = input;
  if (typeof name !== "string") return [];
  const type = FIELD_TYPES.find((known) => known === input.type) ?? (input.options ? "select" : "text");
  const value = input.applied ?? (isScalar(input.value) && input.value !== "" ? input.value : undefined);
  const options = Array.isArray(input.options) ? input.options.flatMap(readOption) : [];
  // A select that lacked its own value would show "All" over filtered data.
  if (type === "select" && value !== undefined && !options.some((option) => option.value === value)) {
    options.push({ value, label: formatFieldValue(value, options) });
  }
  const label = toNonEmptyString(input.label) ?? formatFieldName(name);
  const placeholder = toNonEmptyString(input.placeholder);
  return [{ name, label, type, value, options, placeholder, required: input.required === true }];
}

export function readOption(input: unknown): FormOption[] {
  const { value, label }: JsonObject = isRecord(input) ? input : { value: input };
  return isScalar(value) ? [{ value, label: toNonEmptyString(label) ?? String(value) }] : [];
}

/** Returns any value of a key as text, using the labels of `options`. */
export function formatFieldValue(value: unknown, options: readonly FormOption[] = []): string {
  const option = options.find((candidate) => candidate.value === value);
  if (option) return option.label;
  if (Array.isArray(value)) return value.map((item) => formatFieldValue(item, options)).join(", ");
  if (value === "" || value === null) return BLANK_LABEL;
  return isScalar(value) ? String(value) : JSON.stringify(value);
}

/** Returns the display label of `value`, or `undefined` if it is unset. */
export function getValueLabel({ type, options }: FormField, value: unknown): string | undefined {
  if (type === "checkbox" && typeof (value ?? false) === "boolean") return value ? "Yes" : "No";
  return value === undefined ? undefined : formatFieldValue(value, options);
}
