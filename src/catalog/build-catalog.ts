// Builds a catalog from an account's rows. It loads the validators, so import this module dynamically.

import { parseLosslessJson } from "../common/lossless-json.ts";
import type { EntryRow, EntryType } from "../store/entries.ts";
import type { Kind } from "../widgets/kind.ts";
import type { CompileContext } from "../widgets/template/compile-context.ts";
import type { Template } from "../widgets/template/template.ts";
import { builtInCatalog, type Catalog } from "./catalog.ts";
import type { Entry, Inspection, JsonEntryType } from "./entry.ts";
import { inspectEntry } from "./inspect.ts";
import { compileSchema, type SchemaValidator } from "./json-schema.ts";
import { LazyMap } from "./lazy-map.ts";

/** Estimated memory use of a compiled entry, and of its schema's validator. */
const BYTES_PER_CHARACTER = 10;
const BYTES_PER_VALIDATOR = 8000;

/** Receives the estimated size of each allocation that the catalog retains. */
type AllocationListener = (bytes: number) => void;

export type StoredEntry = Pick<EntryRow, "type" | "name" | "body">;

/** Returns `null` for a missing or corrupt `body`. */
export function parseBody(body: string | undefined): unknown {
  try {
    return parseLosslessJson(body ?? "null");
  } catch {
    return null;
  }
}

function createStoredKind(
  { kind, descriptor }: Entry<"widget">,
  template: Template,
  schemas: Catalog["schemas"],
  onAllocate: AllocationListener,
) {
  const { dataSchemaRef, ...descriptorFields } = descriptor;
  const dataSchema = dataSchemaRef === undefined ? descriptor.dataSchema : schemas.get(dataSchemaRef)?.schema;
  if (dataSchemaRef !== undefined && !dataSchema) return undefined;
  let validator: SchemaValidator | undefined;
  const storedKind: Kind = {
    descriptor: {
      kind,
      ...descriptorFields,
      dataShape: descriptor.dataShape ?? "",
      ...(dataSchema && { dataSchema }),
    },
    size: "half",
    validate(data) {
      if (dataSchema && !validator) {
        validator = compileSchema(dataSchema);
        onAllocate(BYTES_PER_VALIDATOR);
      }
      return validator?.(data, "data");
    },
    render: template.render,
    summarize: template.summarize,
  };
  return storedKind;
}

/** Of several rows with one type and name, the last is used. */
export function buildCatalog(rows: StoredEntry[], onAllocate: AllocationListener = () => {}): Catalog {
  const bodies: Record<EntryType, Map<string, string>> = {
    widget: new Map(),
    theme: new Map(),
    schema: new Map(),
    action: new Map(),
    secret: new Map(),
  };
  for (const { type, name, body } of rows) bodies[type]?.set(name, body);
  const findAction: CompileContext["findAction"] = (name) => actions.get(name)?.definition;

  function readEntry<Type extends JsonEntryType>(type: Type, name: string) {
    const body = bodies[type].get(name);
    if (body === undefined) return undefined;
    const inspection = inspectEntry(parseBody(body), findAction);
    const isValid = inspection.problems.length === 0 && inspection.type === type && inspection.name === name;
    if (isValid) onAllocate(body.length * BYTES_PER_CHARACTER);
    return isValid ? (inspection as Inspection & { entry: Entry<Type> }) : undefined;
  }

  const createEntryMap = <Type extends JsonEntryType>(type: Type) =>
    new LazyMap<Entry<Type>>(
      () => bodies[type].keys(),
      (name) => readEntry(type, name)?.entry,
    );
  const actions = createEntryMap("action");
  const schemas = createEntryMap("schema");
  const unmergedThemes = createEntryMap("theme");
  const bindings = new Map<string, Template["bindings"]>();

  const kinds = new LazyMap(
    () => [...builtInCatalog.kinds.keys(), ...bodies.widget.keys()],
    (name) => {
      const inspection = builtInCatalog.kinds.has(name) ? undefined : readEntry("widget", name);
      if (!inspection?.template) return builtInCatalog.kinds.get(name);
      bindings.set(name, inspection.template.bindings);
      return createStoredKind(inspection.entry, inspection.template, schemas, onAllocate);
    },
  );

  function resolveTheme(name: string, descendants: string[] = []): Entry<"theme"> | undefined {
    const theme = builtInCatalog.themes.get(name) ?? unmergedThemes.get(name);
    if (theme?.extends === undefined) return theme;
    const base = descendants.includes(name) ? undefined : resolveTheme(theme.extends, [...descendants, name]);
    return base && { ...theme, tokens: { ...base.tokens, ...theme.tokens } };
  }

  return {
    kinds,
    themes: new LazyMap(() => [...builtInCatalog.themes.keys(), ...bodies.theme.keys()], resolveTheme),
    schemas,
    actions,
    secrets: bodies.secret,
    getBinding: (kind, id) => (kinds.has(kind) ? bindings.get(kind)?.get(id) : undefined),
    listBindings: (kind: string) => (kinds.has(kind) ? [...(bindings.get(kind)?.values() ?? [])] : []),
  };
}
