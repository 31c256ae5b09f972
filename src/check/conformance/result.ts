import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { createFinding, type Finding } from "../findings.ts";
import { findSchemaMismatch } from "./schema.ts";

/** About 25,000 tokens, which is Claude Code's limit. */
const MAX_RESULT_CHARACTERS = 100_000;

export function* checkToolResult(tool: Tool, result: CallToolResult): Generator<Finding> {
  if (result.isError) return;
  const mismatch = findSchemaMismatch(result.structuredContent, tool.outputSchema, "structuredContent");
  if (mismatch) {
    yield createFinding(
      "output-schema-mismatch",
      `The result does not fit the tool's outputSchema, so clients reject it: ${mismatch}.`,
      "Return what the schema describes, or correct the schema.",
    );
  }
  const size = JSON.stringify(result).length;
  if (size > MAX_RESULT_CHARACTERS) {
    yield createFinding(
      "result-too-large",
      `The result has ${size.toLocaleString("en")} characters. Past about ${MAX_RESULT_CHARACTERS.toLocaleString("en")}, hosts cut it or swap it for a file.`,
      "Return a first page with totals, and let the widget fetch the rest through an app-only tool.",
    );
  }
  const blocks = result.content ?? [];
  if (!blocks.some((block) => block.type === "text" && block.text.trim())) {
    yield createFinding(
      "result-not-portable",
      "The result has no text, so a host that shows no widgets shows nothing.",
      "Add a text block that sums up the data.",
    );
  }
  if (blocks.some((block) => block.type === "resource_link")) {
    yield createFinding(
      "result-not-portable",
      "The result has a resource_link block, and claude.ai then does not deliver it to the widget.",
      "Put the link in a text block or in structuredContent.",
    );
  }
}
