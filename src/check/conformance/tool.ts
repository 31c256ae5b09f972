import type { Tool } from "@modelcontextprotocol/client";
import { getAtPath, isRecord } from "../../common/json.ts";
import { createFinding, type Finding } from "../findings.ts";
import { checkPortability, quoteValue } from "./schema.ts";

const MAX_DESCRIPTION_LENGTH = 2048;

function getDeclaredUris(tool: Tool) {
  return {
    nested: getAtPath(tool, ["_meta", "ui", "resourceUri"]),
    flat: getAtPath(tool, ["_meta", "ui/resourceUri"]),
    template: getAtPath(tool, ["_meta", "openai/outputTemplate"]),
  };
}

/** Returns the resource URI of `tool`, unvalidated, and whether only `openai/outputTemplate` declares it. */
export function getToolResource(tool: Tool): { uri: string; openAiOnly: boolean } | undefined {
  const { nested, flat, template } = getDeclaredUris(tool);
  const uri = nested ?? flat ?? template;
  return typeof uri === "string" ? { uri, openAiOnly: (nested ?? flat) === undefined } : undefined;
}

function* checkResourceUri(tool: Tool, name: string): Generator<Finding> {
  const code = "ui-tool-metadata-valid";
  const { nested, flat, template } = getDeclaredUris(tool);
  const uri = nested ?? flat ?? template;
  if (uri === undefined) return;
  if (typeof uri !== "string" || !/^ui:\/\/./.test(uri)) {
    const fix = 'Use a URI such as "ui://my-app/view.html", on the tool and on its resource.';
    yield createFinding(
      code,
      `The resource URI of ${name} is ${quoteValue(uri)}, which is not a ui:// URI.`,
      fix,
    );
  } else if (nested === undefined) {
    const key = flat === undefined ? 'ChatGPT\'s "openai/outputTemplate"' : 'the deprecated "ui/resourceUri"';
    const message = `${name} names its resource only in ${key}, which not every host reads.`;
    yield createFinding(code, message, `Also set _meta.ui.resourceUri to ${quoteValue(uri)}.`, "warning");
  } else if (flat !== undefined && flat !== nested) {
    const message = `${name} names two resources, ${quoteValue(nested)} and ${quoteValue(flat)}, so hosts differ.`;
    yield createFinding(
      code,
      message,
      'Remove _meta["ui/resourceUri"], or give it the same value.',
      "warning",
    );
  }
}

function* checkUiMeta(ui: unknown, name: string): Generator<Finding> {
  const code = "ui-tool-metadata-valid";
  if (ui === undefined) return;
  if (!isRecord(ui)) {
    yield createFinding(
      code,
      `_meta.ui of ${name} is ${quoteValue(ui)}.`,
      'Make it an object: {"resourceUri": "ui://…"}.',
    );
    return;
  }
  const { visibility = ["model"] } = ui;
  const audiences = 'Use ["model"], ["app"] or both, or leave it out for both.';
  if (!Array.isArray(visibility) || visibility.some((entry) => entry !== "model" && entry !== "app")) {
    yield createFinding(code, `The visibility of ${name} is ${quoteValue(visibility)}.`, audiences);
  } else if (visibility.length === 0) {
    yield createFinding(
      code,
      `The visibility of ${name} is empty, so nothing may call it.`,
      audiences,
      "warning",
    );
  }
  for (const key of ["csp", "permissions"].filter((key) => key in ui)) {
    const fix = `Move it to _meta.ui.${key} of the item that resources/read returns.`;
    yield createFinding(code, `${name} has _meta.ui.${key}, which hosts ignore on a tool.`, fix, "warning");
  }
}

export function* checkTool(tool: Tool): Generator<Finding> {
  const name = quoteValue(tool.name);
  yield* checkUiMeta(getAtPath(tool, ["_meta", "ui"]), name);
  yield* checkResourceUri(tool, name);
  if (getAtPath(tool, ["inputSchema", "type"]) !== "object") {
    yield createFinding(
      "ui-tool-input-schema-valid",
      `The inputSchema of ${name} is ${quoteValue(tool.inputSchema)}. Clients reject the whole tool list for that.`,
      'Give it "type": "object" at its root, also when the tool takes no arguments.',
    );
  }
  yield* checkPortability(tool);
  if (typeof tool.description === "string" && tool.description.length > MAX_DESCRIPTION_LENGTH) {
    yield createFinding(
      "description-too-long",
      `The description of ${name} has ${tool.description.length} characters, and Claude Code keeps ${MAX_DESCRIPTION_LENGTH}.`,
      "Shorten it, and offer the details through a tool or a resource.",
    );
  }
}
