import { isRecord } from "../../common/json.ts";
import { type BuiltInStep, getFailureText } from "../step.ts";
import { type QueryArgs, queryArgsSchema } from "./args.ts";
import { QUERY_SYNTAX, toList } from "./syntax.ts";

const FAILURE_TEXTS = {
  UNKNOWN_COLUMN: "The data lacks a column that this view needs.",
  INVALID_VALUE: "Some values in the data could not be read as numbers or dates.",
  INVALID_QUERY: "A filter or calculation does not fit the data.",
  TOO_LARGE: "There is too much data for this calculation.",
  LIMIT_EXCEEDED: "There is too much data for this calculation.",
  TIMEOUT: "The calculation took too long.",
};

export const dataQueryStep: BuiltInStep<QueryArgs> = {
  id: "data:query",
  description: QUERY_SYNTAX,
  args: queryArgsSchema,
  needsExecute: false,
  describeFailure: (error) => getFailureText(error, FAILURE_TEXTS, "The figures could not be calculated."),
  reads({ from, join }) {
    const joined = toList(join).map((item) => isRecord(item) && item.from);
    return [from, ...joined].filter((name) => typeof name === "string");
  },
  async run(query, call) {
    const { runQuery } = await import("./run-query.ts");
    return runQuery(call, query);
  },
};
