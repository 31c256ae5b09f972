// The props of a cell that shows a catalog kind.

import { Refusal } from "../../common/errors.ts";
import { isRecord, type JsonObject } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import type { Kind } from "../../widgets/kind.ts";
import type { Cell } from "../layout.ts";
import { listReferencedKeys } from "../references.ts";

const PROP_NAMES = ["from", "data", "hints", "meta"];

/** For the manifest. */
export const KIND_PROPS_SCHEMA: JsonObject = {
  type: "object",
  properties: {
    from: { type: "string", description: "The key that holds the data." },
    data: { description: 'The data itself, in place of "from".' },
    hints: { type: "object" },
    meta: { type: "object", description: 'Such as {"title": "Revenue"}.' },
  },
  additionalProperties: false,
};

const createPropsError = (path: string, message: string) => new Refusal("INVALID_PROPS", { path, message });

/** Returns the problems of `props` that do not depend on the data. Paths are relative to the cell. */
export function validateKindProps(props: JsonObject, { descriptor }: Kind): Refusal[] {
  const problems = Object.keys(props)
    .filter((name) => !PROP_NAMES.includes(name))
    .map((name) => createPropsError(`props.${name}`, describeUnknownProp(name, descriptor.hints ?? {})));
  if ("from" in props === "data" in props) {
    problems.push(
      createPropsError("props", 'Give either "from", the name of a key, or "data", the data itself.'),
    );
  } else if ("from" in props && typeof props.from !== "string") {
    problems.push(createPropsError("props.from", 'This must be the name of a key, as in "from": "orders".'));
  }
  for (const name of ["hints", "meta"]) {
    if (!isRecord(props[name] ?? {}))
      problems.push(createPropsError(`props.${name}`, "This must be an object."));
  }
  return problems;
}

function describeUnknownProp(name: string, hints: JsonObject): string {
  if (Object.hasOwn(hints, name)) return `"${name}" is a hint: write "hints": {"${name}": …}.`;
  if (name === "title") return 'A title goes in meta: write "meta": {"title": …}.';
  if (name === "fields") return 'These go in data: write "data": {"fields": […]}.';
  return `The props of this widget are ${PROP_NAMES.join(", ")}.${formatSuggestion(name, PROP_NAMES)}`;
}

/** Returns the keys that the cell of a catalog kind requires. */
export function getKindCellKeys({ props }: Cell): string[] {
  return [...(typeof props.from === "string" ? [props.from] : []), ...listReferencedKeys(props)];
}
