// The tools that let the model read data without showing anything.
import type { CallToolResult } from "@modelcontextprotocol/server";
import { describeData, describeDataSchema } from "../../../app/describe-data.ts";
import { queryData, queryDataSchema } from "../../../app/query-data.ts";
import { formatPipelineRefusal } from "../results/dashboard.ts";
import { defineTool, READ_ONLY_OPEN_WORLD } from "../tool.ts";

const createTextResult = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

export const dataTools = [
  defineTool({
    name: "describe_data",
    title: "Describe data",
    description:
      "Call it before render-view. Without arguments: lists the user's files, MCP servers' read-only tools and GET actions. " +
      "With a file as source: its columns, SQL types, ranges, null counts, common values and first rows.",
    input: describeDataSchema,
    annotations: READ_ONLY_OPEN_WORLD,
    scope: "execute",
    run: async (input, context) => createTextResult(await describeData(context, input)),
  }),

  defineTool({
    name: "query_data",
    title: "Query data",
    description:
      "Runs steps as render-view does, and returns the last step's first 100 rows as text. The user sees nothing. " +
      "Use it for a figure that you need yourself, instead of computing one. To show a result, call render-view directly.",
    input: queryDataSchema,
    annotations: READ_ONLY_OPEN_WORLD,
    run: (input, context) =>
      queryData(context, input).then(
        ({ text, hasResult }) => ({ ...createTextResult(text), ...(!hasResult && { isError: true }) }),
        formatPipelineRefusal,
      ),
  }),
];
