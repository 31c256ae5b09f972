// A mistyped path is valid and renders as empty, so only a render with real data can detect it.
import { getAtPath, isRecord, type JsonObject } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";
import type { Payload } from "../widgets/kind.ts";
import { createRenderContext } from "../widgets/render.ts";
import type { Scope } from "../widgets/template/path.ts";
import { compileTemplate } from "../widgets/template/template.ts";
import type { Catalog } from "./catalog.ts";

const MAX_NOTES = 20;
const MAX_CANDIDATE_KEYS = 200;

/** Suggests the same path under `$root`, or a key similar to the missing segment. */
function suggestPath(source: string, scope: Scope): string {
  const segments = source.split(".");
  if (scope.parent && getAtPath(scope.root, segments) !== undefined) {
    return ` Inside an "each", the data's own field is "$root.${source}".`;
  }
  const missingIndex = segments.findIndex(
    (_, index) => getAtPath(scope.value, segments.slice(0, index + 1)) === undefined,
  );
  const parent = getAtPath(scope.value, segments.slice(0, missingIndex));
  return isRecord(parent)
    ? formatSuggestion(segments[missingIndex] ?? "", Object.keys(parent).slice(0, MAX_CANDIDATE_KEYS))
    : "";
}

/** Returns a note for each path in the valid widget `entry` that never resolves in `payload.data`. */
export function findEmptyPaths(entry: JsonObject, payload: Payload, { kinds, actions }: Catalog): string[] {
  const resolvedReads = new Set<string>();
  const unresolvedReads = new Map<string, { source: string; scope: Scope; isCondition: boolean }>();
  const { render } = compileTemplate(
    { ...entry, kind: payload.kind },
    (name) => actions.get(name)?.definition,
    ({ path, source, scope, value }) => {
      const readLabel = `${path}: "${truncateText(source, 80)}"`;
      if (value !== undefined || source.startsWith("$meta.")) resolvedReads.add(readLabel);
      else if (!unresolvedReads.has(readLabel))
        unresolvedReads.set(readLabel, { source, scope, isCondition: path.endsWith(".when") });
    },
  );
  render(payload, createRenderContext({ kinds, canExecute: true, firstPage: true }));
  return [...unresolvedReads]
    .filter(([readLabel]) => !resolvedReads.has(readLabel))
    .slice(0, MAX_NOTES)
    .flatMap(([readLabel, { source, scope, isCondition }]) => {
      const suggestion = suggestPath(source, scope);
      // A "when" condition is expected to test optional fields.
      return isCondition && !suggestion
        ? []
        : `${readLabel} finds nothing in the data that was rendered.${suggestion}`;
    });
}
