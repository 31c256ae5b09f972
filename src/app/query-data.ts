// The use case that runs steps and returns their result as text. It shows and stores nothing.
import { z } from "zod";
import { isWithinJsonLength } from "../common/json-length.ts";
import { truncateText } from "../common/text.ts";
import { composeDashboard } from "../dashboards/compose.ts";
import { describeShape } from "../dashboards/describe-value.ts";
import { formatErrors, formatSection } from "../dashboards/digest.ts";
import { createEngineSession } from "../dashboards/engine-session.ts";
import { paramFields } from "../dashboards/params.ts";
import { formatRelation, type RowTextLimits } from "../dashboards/relation-text.ts";
import { unwrapRows } from "../data/keys.ts";
import { Relation } from "../data/relation.ts";
import { toRelation } from "../data/to-relation.ts";
import { isGrid } from "../widgets/rows.ts";
import type { AppContext } from "./context.ts";
import { parseInput } from "./input.ts";
import { createLinkScopeError } from "./links.ts";

const RESULT_LIMITS: RowTextLimits = {
  rowCount: 100,
  columnCount: 60,
  valueLength: 500,
  totalLength: 12_000,
};
const MAX_SECTION_LENGTH = 4000;

export const queryDataSchema = z.strictObject({
  steps: paramFields.steps.unwrap().min(1),
  keys: paramFields.keys,
  timeZone: paramFields.timeZone,
});

export interface QueryDataResult {
  /** The last step's result, followed by every step's errors and notes. */
  text: string;
  /** False if the last step failed. */
  hasResult: boolean;
}

/** Returns rows as a table, and other JSON as it is or, if it is too long, by its shape. */
async function formatResult({ services, caller, signal }: AppContext, value: unknown, stepId: string) {
  if (value instanceof Relation) return formatRelation(value, RESULT_LIMITS);
  if (isWithinJsonLength(value, RESULT_LIMITS.totalLength)) return JSON.stringify(value ?? null);
  const shape = truncateText(describeShape(value, { profile: true }), MAX_SECTION_LENGTH);
  const rows = unwrapRows(value);
  if (!Array.isArray(rows) && !isGrid(rows)) return `Too long to return whole: ${shape}`;
  const relation = await toRelation({ engine: createEngineSession(services, caller), signal }, rows, stepId);
  return [...(rows === value ? [] : [shape]), formatRelation(relation, RESULT_LIMITS)].join("\n");
}

/** Invalid steps throw a `PipelineRefusal`. */
export async function queryData(
  context: AppContext,
  input: z.input<typeof queryDataSchema>,
): Promise<QueryDataResult> {
  if (context.link) throw createLinkScopeError();
  const params = parseInput(queryDataSchema, input);
  const { services, caller } = context;
  const { run, notes } = await composeDashboard(services, caller, { ...params, layout: [] }, context);
  const outcome = run.outcomes.at(-1);
  const hasResult = outcome !== undefined && "output" in outcome;
  // Unlike `run.errors`, this includes optional steps, whose absence can explain the result.
  const errors = run.outcomes.flatMap((each) =>
    "reason" in each ? `${each.task.ref.id}: ${each.reason}` : [],
  );
  const sections = [
    hasResult && (await formatResult(context, outcome.output.data, outcome.task.ref.id)),
    errors.length > 0 && formatErrors(errors, MAX_SECTION_LENGTH),
    formatSection(
      "Notes:",
      notes.map(({ modelText }) => modelText),
      MAX_SECTION_LENGTH,
    ),
  ];
  return { text: sections.filter(Boolean).join("\n\n"), hasResult };
}
