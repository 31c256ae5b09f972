// A view as a YAML or JSON file: the arguments of `render-view`, or a layout with the other arguments beside it.

import { readFile } from "node:fs/promises";
import { decodeText } from "../common/decode-text.ts";
import { getErrorMessage, Refusal } from "../common/errors.ts";
import { exceedsDoublePrecision, isRecord } from "../common/json.ts";
import { formatIssue, validateInput } from "../common/validation.ts";
import { type ViewParams, viewParamsSchema } from "./params.ts";

const viewSchema = viewParamsSchema.strict();

function isLayout(value: unknown): boolean {
  const rows = isRecord(value) ? value.rows : value;
  if (Array.isArray(rows))
    return rows.length > 0 && rows.every((row) => isRecord(row) && Array.isArray(row.row));
  return (
    isRecord(value) && Array.isArray(value.tabs) && value.tabs.every((tab) => isRecord(tab) && "rows" in tab)
  );
}

/** Whether parsed JSON is a view, rather than data or a widget's payload. */
export function isViewDefinition(value: unknown): boolean {
  if (!isRecord(value) || !("layout" in value)) return isLayout(value);
  return isLayout(value.layout) || Object.keys(value).every((name) => name in viewSchema.shape);
}

export function parseViewDefinition(value: unknown, file: string): ViewParams {
  if (value === null) throw new Refusal("INVALID_FILE", { message: `${file} is empty.` });
  // In YAML, a key without a value is null.
  const entries = Object.entries(isRecord(value) ? value : { rows: value }).filter(
    ([, field]) => field !== null,
  );
  const fields = Object.fromEntries(entries);
  const { rows, tabs, ...rest } = fields;
  const layout = { ...(rows !== undefined && { rows }), ...(tabs !== undefined && { tabs }) };
  const { data, issues } = validateInput(viewSchema, "layout" in rest ? fields : { ...rest, layout });
  if (!issues) return data;
  throw new Refusal("INVALID_TYPE", {
    path: issues[0].path.join("."),
    message: `${file}: ${formatIssue(issues[0], "The view")}`,
  });
}

/** As in `parseJson`, a decimal number that exceeds a double's precision becomes its source text. */
async function parseYaml(text: string): Promise<unknown> {
  const { parseDocument, visit } = await import("yaml");
  const document = parseDocument(text);
  if (document.errors[0]) throw document.errors[0];
  for (const warning of document.warnings) process.emitWarning(warning);
  visit(document, {
    Scalar(_key, node) {
      const { value, source = "" } = node;
      if (typeof value === "number" && !/[xo]/.test(source) && exceedsDoublePrecision(source))
        node.value = source;
    },
  });
  return document.toJS();
}

export async function readViewFile(file: string): Promise<ViewParams> {
  const value = await readFile(file)
    .then((bytes) => parseYaml(decodeText(bytes)))
    .catch((error) => {
      throw new Refusal("INVALID_FILE", {
        message: `${file} could not be read: ${getErrorMessage(error)}`,
        cause: error,
      });
    });
  return parseViewDefinition(value, file);
}
