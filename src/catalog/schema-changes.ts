// Compares two versions of a JSON Schema. The comparison is conservative: a constraint that it cannot order is reported.
import { isDeepStrictEqual } from "node:util";
import { getOwn, isRecord, type JsonObject } from "../common/json.ts";
import { truncateText } from "../common/text.ts";

const LOWER_BOUND = /^(minimum|exclusiveMinimum|minLength|minItems|minProperties|minContains)$/;
const UPPER_BOUND = /^(maximum|exclusiveMaximum|maxLength|maxItems|maxProperties|maxContains)$/;
const UNORDERED_CONSTRAINT =
  /^(const|pattern|multipleOf|uniqueItems|\$ref|not|oneOf|if|then|else|contains|propertyNames|patternProperties|dependent(Required|Schemas)|dependencies|unevaluated(Items|Properties)|additionalItems)$/;

const toList = (value: unknown): unknown[] => [value ?? []].flat();
const toFields = (value: unknown): JsonObject => (isRecord(value) ? value : {});
const formatValue = (value: unknown) => truncateText(JSON.stringify(value), 80);

function compareProperties(before: JsonObject, after: JsonObject, path: string): string[] {
  const afterProperties = toFields(after.properties);
  // A new optional property is not reported: data written for `before` is not expected to contain it.
  return Object.entries(toFields(before.properties)).flatMap(([name, schema]) =>
    findNewConstraints(
      schema,
      getOwn(afterProperties, name) ?? after.additionalProperties,
      `${path}.${name}`,
    ),
  );
}

function compareKeyword(keyword: string, before: unknown, after: unknown, path: string): string[] {
  const reportIf = (isStricter: boolean) =>
    isStricter ? [`${path} now has "${keyword}": ${formatValue(after)}`] : [];
  const [beforeItems, afterItems] = [toList(before), toList(after)];
  const hasDroppedItem = (isCoveredBy: (oldItem: unknown, newItem: unknown) => boolean) =>
    before === undefined ||
    beforeItems.some((oldItem) => !afterItems.some((newItem) => isCoveredBy(oldItem, newItem)));

  switch (keyword) {
    case "required":
      return afterItems
        .filter((name) => !beforeItems.includes(name))
        .map((name) => `${path}.${name} is now required`);
    case "type":
      return reportIf(hasDroppedItem((a, b) => a === b || (a === "integer" && b === "number")));
    case "enum":
      return reportIf(hasDroppedItem(isDeepStrictEqual));
    case "anyOf":
      return reportIf(hasDroppedItem((a, b) => findNewConstraints(a, b, path).length === 0));
    case "allOf":
      return afterItems.flatMap((schema, index) => findNewConstraints(beforeItems[index], schema, path));
    case "items":
    case "prefixItems":
      return afterItems.flatMap((schema, index) =>
        findNewConstraints(beforeItems[index], schema, `${path}[]`),
      );
    case "additionalProperties":
      return findNewConstraints(before, after, `${path}.*`);
    case "$defs":
    case "definitions":
      return compareProperties({ properties: before }, { properties: after }, keyword);
  }
  if (LOWER_BOUND.test(keyword)) return reportIf(before === undefined || Number(after) > Number(before));
  if (UPPER_BOUND.test(keyword)) return reportIf(before === undefined || Number(after) < Number(before));
  return reportIf(UNORDERED_CONSTRAINT.test(keyword));
}

/** Describes each constraint by which `after` may reject a value at `path` that `before` accepted. */
export function findNewConstraints(before: unknown, after: unknown, path: string): string[] {
  if (before === false || isDeepStrictEqual(before, after)) return [];
  if (after === false) return [`${path} is no longer allowed`];
  const [beforeFields, afterFields] = [toFields(before), toFields(after)];
  const changedKeywords = Object.entries(afterFields).filter(
    ([keyword, value]) => !isDeepStrictEqual(getOwn(beforeFields, keyword), value),
  );
  return [
    ...changedKeywords.flatMap(([keyword, value]) =>
      compareKeyword(keyword, getOwn(beforeFields, keyword), value, path),
    ),
    ...compareProperties(beforeFields, afterFields, path),
  ];
}
