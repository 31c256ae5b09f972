import { z } from "zod";
import { toInputJsonSchema } from "../../src/app/input.ts";
import { parseSettings } from "../../src/config/settings.ts";
import type { Tool } from "../../src/interfaces/mcp/tool.ts";
import { createTools } from "../../src/interfaces/mcp/tools/index.ts";
import { formatCode, formatPage, formatTable, joinBlocks } from "./markdown.ts";

const typeSchema = z.object({ type: z.string().optional(), enum: z.array(z.unknown()).optional() });
const inputSchema = z.object({
  required: z.array(z.string()).default([]),
  properties: z.record(
    z.string(),
    typeSchema.extend({ anyOf: z.array(typeSchema).optional(), description: z.string().default("") }),
  ),
});

function formatType(schema: z.infer<typeof typeSchema>): string {
  return schema.enum?.map((value) => formatCode(String(value))).join(", ") ?? schema.type ?? "";
}

function renderToolSection({ name, description, input, scope, appOnly }: Tool): string {
  const { properties, required } = inputSchema.parse(toInputJsonSchema(input));
  const rows = Object.entries(properties).map(([field, schema]) => [
    formatCode(field) + (required.includes(field) ? " (required)" : ""),
    (schema.anyOf ?? [schema]).map(formatType).join(" or "),
    schema.description,
  ]);
  const remarks = [
    appOnly && "Hosts hide it from the model.",
    scope && `It needs the scope ${formatCode(scope)}.`,
  ];
  const blockquote = description.replaceAll("<", "&lt;").replace(/^/gm, "> ").replace(/ $/gm, "");
  return joinBlocks(
    `## ${name}`,
    remarks.filter(Boolean).join(" "),
    blockquote,
    formatTable(["Input", "Type", "Meaning"], rows),
  );
}

export function renderToolsPage(): string {
  const intro =
    "Each tool with its description as the model reads it. [Results](../results.md) has what comes back.";
  return formatPage(
    "MCP tools",
    intro,
    ...[...createTools(parseSettings({})).values()].map(renderToolSection),
  );
}
