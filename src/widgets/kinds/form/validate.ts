import { Refusal } from "../../../common/errors.ts";
import { isRecord } from "../../../common/json.ts";
import { formatSuggestion } from "../../../common/suggestions.ts";
import { toText } from "../../../common/text.ts";
import { FIELD_TYPES, isScalar, readOption } from "./fields.ts";

const MAX_FIELDS = 50;
export const MAX_OPTIONS = 1000;

const createTypeError = (path: string, message: string) => new Refusal("INVALID_TYPE", { path, message });

export function validateForm(data: unknown): Refusal | undefined {
  const fields = isRecord(data) ? data.fields : undefined;
  if (fields === undefined) {
    return new Refusal("MISSING_FIELD", {
      path: "data.fields",
      message: 'A form needs fields, as in {"fields": [{"name": "city"}]}.',
    });
  }
  if (!Array.isArray(fields) || fields.length === 0 || fields.length > MAX_FIELDS) {
    return createTypeError("data.fields", `fields must be a list of 1 to ${MAX_FIELDS} fields.`);
  }
  const names = new Set<string>();
  for (const [index, field] of fields.entries()) {
    const refusal = validateField(field, `data.fields.${index}`, names);
    if (refusal) return refusal;
  }
  return undefined;
}

function validateField(field: unknown, path: string, names: Set<string>): Refusal | undefined {
  if (!isRecord(field)) return createTypeError(path, 'A field is an object, as in {"name": "city"}.');
  const { name, type, value, options } = field;
  if (typeof name !== "string" || !name)
    return new Refusal("MISSING_FIELD", { path: `${path}.name`, message: "A field needs a name." });
  if (names.has(name))
    return createTypeError(`${path}.name`, `Two fields are named "${name}". Names must differ.`);
  names.add(name);

  if (type !== undefined && !FIELD_TYPES.some((known) => known === type)) {
    const suggestion = formatSuggestion(toText(type), FIELD_TYPES);
    return createTypeError(`${path}.type`, `type must be one of ${FIELD_TYPES.join(", ")}.${suggestion}`);
  }
  if (value !== undefined && value !== null && !isScalar(value)) {
    return createTypeError(`${path}.value`, "value must be a string, a number or a boolean.");
  }
  if (options !== undefined) return validateOptions(options, `${path}.options`);
  if (type === "select")
    return new Refusal("MISSING_FIELD", { path: `${path}.options`, message: "A select needs options." });
  return undefined;
}

function validateOptions(options: unknown, path: string): Refusal | undefined {
  if (isRecord(options) && typeof options.from === "string") return undefined;
  if (!Array.isArray(options) || options.length > MAX_OPTIONS) {
    const forms = `a list of up to ${MAX_OPTIONS} values or, in a dashboard, {"from": "<key>", "field": "<column>"}`;
    return createTypeError(path, `options must be ${forms}.`);
  }
  const index = options.findIndex((option) => readOption(option).length === 0);
  return index < 0
    ? undefined
    : createTypeError(`${path}.${index}`, "An option is a string, a number or {value, label}.");
}
