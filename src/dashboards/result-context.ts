// Converts a run to `structuredContent.context`.

import type { JsonObject } from "../common/json.ts";
import { measureJsonLength } from "../common/json-length.ts";
import { getFirstRows, getRowCount, type Keys, materializeValue } from "../data/keys.ts";
import { Relation } from "../data/relation.ts";
import type { Truncation } from "../widgets/scene.ts";
import type { ComposedDashboard } from "./compose.ts";

const SAMPLE_ROW_COUNT = 10;
const MAX_NOTES = 20;

/**
 * Rows that cannot fit in `maxLength` are replaced by a sample, so that a large relation is not materialized only to
 * be truncated. Other arrays keep their identity, by which the scene refers to them.
 */
export function buildResultContext({ run, document, notes }: ComposedDashboard, maxLength: number) {
  const truncations: Truncation[] = [];
  const samples = new Map<unknown, unknown[]>();
  // A step's rows occur in `context.keys`, and once or twice more in `stepData`.
  const outputValues = [...run.outputs.values()].flatMap(({ data, keys }) => [data, ...keys.values()]);
  const allValues = [...run.keys.values(), ...outputValues];

  function limitRows(value: unknown, path: string): unknown {
    const total = getRowCount(value);
    if (total <= SAMPLE_ROW_COUNT) return materializeValue(value);
    if (!samples.has(value)) {
      const copyCount = allValues.filter((other) => other === value).length;
      if (canRowsFit(value, maxLength / copyCount)) return materializeValue(value);
      samples.set(value, getFirstRows(value, SAMPLE_ROW_COUNT));
      truncations.push({ path, unit: "items", kept: SAMPLE_ROW_COUNT, total });
    }
    return samples.get(value);
  }

  const limitKeys = (keys: Keys, path: string): JsonObject =>
    Object.fromEntries([...keys].map(([name, value]) => [name, limitRows(value, `${path}.${name}`)]));

  const keys = limitKeys(run.keys, "context.keys");
  const stepData = [...run.outputs].map(([id, output]) => [
    id,
    {
      data: limitRows(output.data, `context.stepData.${id}.data`),
      keys: limitKeys(output.keys, `context.stepData.${id}.keys`),
      _app: output.app,
      _dataType: output.dataType,
    },
  ]);
  const context = {
    keys,
    stepIds: [...run.outputs.keys()],
    stepData: Object.fromEntries(stepData),
    errors: document.errors,
    ...(notes.length > 0 && { notes: notes.slice(0, MAX_NOTES) }),
  };
  return { context, truncations };
}

/** Measures exponentially longer prefixes of `rows`, and stops at the first that exceeds `maxLength`. */
function canRowsFit(rows: unknown, maxLength: number): boolean {
  if (rows instanceof Relation && !rows.isComplete) return false;
  for (let count = SAMPLE_ROW_COUNT; ; count *= 4) {
    if (measureJsonLength(getFirstRows(rows, count), maxLength) > maxLength) return false;
    if (count >= getRowCount(rows)) return true;
  }
}
