// Static analysis of one entry, which runs both on write and on read.

import type { Problem } from "../common/errors.ts";
import { isNestedDeeperThan, isRecord, type JsonObject, MAX_DEPTH } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";
import { builtInKinds } from "../widgets/kinds/index.ts";
import { actionDefinitionSchema } from "../widgets/template/action-schema.ts";
import type { CompileContext } from "../widgets/template/compile-context.ts";
import { MAX_TEMPLATE_DEPTH } from "../widgets/template/node.ts";
import { joinPath } from "../widgets/template/path.ts";
import { validateSchema } from "../widgets/template/schema.ts";
import { compileTemplate } from "../widgets/template/template.ts";
import { checkStyles } from "../widgets/theme/styles.ts";
import { checkTokens } from "../widgets/theme/theme.ts";
import { PRESETS } from "../widgets/theme/tokens.ts";
import {
  descriptorSchema,
  ENTRY_SCHEMAS,
  type EntryProblem,
  type Inspection,
  type JsonEntryType,
  MAX_ENTRY_BYTES,
  NAME_SCHEMAS,
} from "./entry.ts";
import { inspectBinding, inspectDefinition } from "./inspect-action.ts";
import { convertEntryNumbers } from "./long-numbers.ts";

/** Each template level adds an object and an array, and a leaf may contain a schema. */
const MAX_ENTRY_DEPTH = MAX_TEMPLATE_DEPTH * 2 + MAX_DEPTH;
const SETTING_FIELDS = ["defaultThemes", "resourceDomains", "resources"];
const ENTRY_SHAPES_MESSAGE =
  "An entry is a widget {kind, template, descriptor}, a theme {name, tokens}, a schema {name, schema} or an action {name, definition}.";

function detectEntryType(entry: JsonObject): JsonEntryType | undefined {
  const hasField = (field: string) => Object.hasOwn(entry, field);
  if (hasField("template") || hasField("descriptor")) return "widget";
  if (hasField("tokens") || hasField("extends")) return "theme";
  if (hasField("definition")) return "action";
  return hasField("schema") ? "schema" : undefined;
}

function pickKnownFields(input: JsonObject, shape: object, path: string, { notes }: Inspection): JsonObject {
  const knownNames = Object.keys(shape);
  for (const field of Object.keys(input).filter((field) => !knownNames.includes(field))) {
    const modelText = `${truncateText(joinPath(path, field), 80)} is not supported, and is ignored.${formatSuggestion(field, knownNames)}`;
    notes.push({ code: "FIELD_IGNORED", severity: "info", modelText });
  }
  return Object.fromEntries(Object.entries(input).filter(([field]) => knownNames.includes(field)));
}

function toTemplateProblem({ code, path, message }: Problem): EntryProblem {
  const isWriteCode =
    code === "TOO_MANY_NODES" || (code === "INVALID_ACTION" && !path.startsWith("template"));
  return isWriteCode ? { code, path, message } : { code: "INVALID_TEMPLATE", reason: code, path, message };
}

function inspectWidget(inspection: Inspection, findAction?: CompileContext["findAction"]): void {
  const { entry, name, problems } = inspection;
  if (builtInKinds.has(name)) {
    const message = `"${name}" is a built-in kind. Give the widget another, such as "my-${name}".`;
    problems.push({ code: "RESERVED_KIND", path: "kind", message });
  }
  inspection.template = compileTemplate({ ...entry, kind: name }, findAction);
  problems.push(...inspection.template.problems.map(toTemplateProblem));
  for (const modelText of inspection.template.notes)
    inspection.notes.push({ code: "INEFFECTIVE_TEMPLATE_NODE", severity: "warning", modelText });
  for (const binding of inspection.template.bindings.values()) inspectBinding(binding, inspection);
  if (!isRecord(entry.descriptor)) return;

  const { styles, dataSchema, dataSchemaRef } = entry.descriptor;
  if (styles !== undefined) problems.push(...checkStyles(styles, "descriptor.styles"));
  if (isRecord(dataSchema)) {
    inspection.schemas.push({ schema: dataSchema, path: "descriptor.dataSchema", code: "INVALID_SHAPE" });
  }
  if (typeof dataSchemaRef !== "string") return;
  const path = "descriptor.dataSchemaRef";
  inspection.references.push({ type: "schema", name: dataSchemaRef, path });
  if (dataSchema !== undefined) {
    problems.push({
      code: "INVALID_SHAPE",
      path,
      message: 'Give "dataSchema" or "dataSchemaRef", not both.',
    });
  }
}

function inspectTheme({ entry: { tokens, extends: base }, name, problems, references }: Inspection): void {
  if (Object.hasOwn(PRESETS, name)) {
    problems.push({ code: "RESERVED_THEME", path: "name", message: `"${name}" is a built-in theme.` });
  }
  if (typeof base === "string" && !Object.hasOwn(PRESETS, base))
    references.push({ type: "theme", name: base, path: "extends" });
  const singleTokens = isRecord(tokens)
    ? Object.entries(tokens).map(([key, value]) => ({ [key]: value }))
    : [tokens];
  for (const token of singleTokens) {
    const refusal = checkTokens(token, "tokens", "INVALID_THEME");
    if (refusal) problems.push(refusal.toJSON());
  }
}

function findSizeProblem(entry: JsonObject): EntryProblem | undefined {
  const [field] = Object.entries(entry).find(([, value]) => isNestedDeeperThan(value, MAX_ENTRY_DEPTH)) ?? [];
  if (field === "template") {
    const message = `A template may nest ${MAX_TEMPLATE_DEPTH} levels deep.`;
    return toTemplateProblem({ code: "TEMPLATE_TOO_DEEP", path: field, message });
  }
  if (field !== undefined)
    return {
      code: "INVALID_SHAPE",
      path: field,
      message: `${field} nests too deeply: the limit is ${MAX_ENTRY_DEPTH} levels.`,
    };
  const bytes = Buffer.byteLength(JSON.stringify(entry));
  const message = `An entry must be at most ${MAX_ENTRY_BYTES} bytes as compact JSON; got ${bytes}.`;
  return bytes > MAX_ENTRY_BYTES ? { code: "TOO_LARGE", path: "", message } : undefined;
}

function inspectNonEntry(input: unknown, inspection: Inspection): Inspection {
  const fields = isRecord(input) ? Object.keys(input) : [];
  if (fields.length > 0 && fields.every((field) => SETTING_FIELDS.includes(field))) {
    inspection.notes.push({
      code: "SETTINGS_IGNORED",
      severity: "info",
      modelText: "Settings are not supported, and are ignored.",
    });
    return inspection;
  }
  const advice = fields.includes("value") ? " A secret is set with: vitrine secret set NAME" : "";
  inspection.problems.push({ code: "INVALID_SHAPE", path: "", message: ENTRY_SHAPES_MESSAGE + advice });
  return inspection;
}

export function inspectEntry(input: unknown, findAction?: CompileContext["findAction"]): Inspection {
  const inspection: Inspection = {
    name: "",
    source: {},
    entry: {},
    problems: [],
    notes: [],
    references: [],
    schemas: [],
  };
  const type = isRecord(input) && detectEntryType(input);
  if (!type) return inspectNonEntry(input, inspection);

  const { problems } = inspection;
  const nameField = type === "widget" ? "kind" : "name";
  const name = input[nameField];
  inspection.type = type;
  inspection.name = typeof name === "string" ? truncateText(name, 200) : "";
  const sizeError = findSizeProblem(input);
  if (sizeError) return { ...inspection, problems: [sizeError] };

  inspection.source = pickKnownFields(input, ENTRY_SCHEMAS[type].shape, "", inspection);
  if (isRecord(inspection.source.descriptor)) {
    inspection.source.descriptor = pickKnownFields(
      inspection.source.descriptor,
      descriptorSchema.shape,
      "descriptor",
      inspection,
    );
  }
  inspection.entry = convertEntryNumbers(inspection.source);
  if (typeof name === "string") {
    validateSchema(NAME_SCHEMAS[type], name, { code: "INVALID_IDENTIFIER", path: nameField, problems });
  }
  validateSchema(ENTRY_SCHEMAS[type], inspection.entry, { code: "INVALID_SHAPE", path: "", problems });

  const { schema, definition } = inspection.entry;
  if (type === "widget") inspectWidget(inspection, findAction);
  if (type === "theme") inspectTheme(inspection);
  if (isRecord(schema)) inspection.schemas.push({ schema, path: "schema", code: "INVALID_SHAPE" });
  if (
    type === "action" &&
    validateSchema(actionDefinitionSchema, definition, {
      code: "INVALID_ACTION",
      path: "definition",
      problems,
    })
  ) {
    inspectDefinition(definition, "definition", inspection);
  }
  return inspection;
}
