// `{bind}`, as text and as a string, with its one transform.

import { z } from "zod";
import { getOwn, isRecord, type JsonObject } from "../../common/json.ts";
import { parseTimestamp } from "../../values/dates.ts";
import { tryParseFormat } from "../../values/format.ts";
import { parseMarkdown } from "../kinds/markdown/parse.ts";
import { el, type TreeNode } from "../tree.ts";
import { joinUrlPrefix } from "../url.ts";
import {
  type CompileContext,
  compileReader,
  type Emit,
  reportProblem,
  type TextEvaluator,
} from "./compile-context.ts";
import { type BindFormatter, compileFormat } from "./formats.ts";
import { joinPath } from "./path.ts";
import { addNote, consumeText, createPlaceholder, tryConsumeNode } from "./render-state.ts";
import { createRecordSchema, validateSchema } from "./schema.ts";

const MAX_MARKDOWN_LENGTH = 20_000;
/** The cost of parsing one Markdown character, in characters of the render budget. */
const MARKDOWN_COST = 8;
const NEEDS_ENCODING = /[^\w.-]/;

export const bindSchema = z.strictObject({
  bind: z.unknown(),
  map: createRecordSchema(z.string()).optional(),
  default: z.string().optional(),
  prefix: z.string().optional(),
  suffix: z.string().optional(),
  format: z.unknown().optional(),
  markdown: z.boolean().optional(),
});

function compileTransform(
  node: z.output<typeof bindSchema>,
  path: string,
  compileContext: CompileContext,
  isUrl: boolean,
): BindFormatter {
  const { map, format, markdown, prefix = "", suffix = "" } = node;
  const transforms = {
    map,
    prefix: node.prefix,
    suffix: node.prefix === undefined ? node.suffix : undefined,
    format,
    markdown,
  };
  const transformNames = Object.entries(transforms).flatMap(([name, value]) =>
    value === undefined ? [] : name,
  );
  if (transformNames.length > 1)
    reportProblem(
      compileContext,
      path,
      `A bind takes one transform, and this has ${transformNames.join(" and ")}.`,
    );
  if (map)
    return (value, state) => consumeText(getOwn(map, consumeText(value, state)) ?? node.default, state);
  if (format !== undefined) return compileFormat(format, joinPath(path, "format"), compileContext.problems);
  if (node.prefix === undefined && node.suffix === undefined) return consumeText;
  return (value, state) => {
    const text = consumeText(value, state);
    state.remainingCharacters -= prefix.length + suffix.length;
    return (
      text && (isUrl && NEEDS_ENCODING.test(text) ? joinUrlPrefix(prefix, text) : prefix + text) + suffix
    );
  };
}

function compileFormatter(
  node: JsonObject,
  path: string,
  compileContext: CompileContext,
  isUrl = false,
): BindFormatter {
  if (
    !validateSchema(bindSchema, node, {
      code: "INVALID_TEMPLATE_NODE",
      path,
      problems: compileContext.problems,
    })
  )
    return consumeText;
  const formatValue = compileTransform(node, path, compileContext, isUrl);
  const fallback = node.map ? undefined : node.default;
  if (fallback === undefined) return formatValue;
  const formatOrDefault: BindFormatter = (value, state) =>
    formatValue(value, state) || consumeText(fallback, state);
  return Object.assign(formatOrDefault, { toParts: formatValue.toParts });
}

/** Returns the pattern of a date in the `viewer` zone, which the browser must format. */
function getViewerDatePattern({ format }: JsonObject): string | undefined {
  const read = isRecord(format) && format.zone === "viewer" ? tryParseFormat(format) : undefined;
  return read?.type === "date" ? (read.pattern ?? "yyyy-MM-dd HH:mm") : undefined;
}

/** Compiles a bind that must yield a string: an attribute value, or an input of an embedded widget. */
export function compileBoundString(
  node: JsonObject,
  path: string,
  compileContext: CompileContext,
  isUrl = false,
): TextEvaluator {
  const read = compileReader(node.bind, joinPath(path, "bind"), compileContext);
  const formatValue = compileFormatter(node, path, compileContext, isUrl);
  if (node.markdown) reportProblem(compileContext, joinPath(path, "markdown"), "Markdown is for text only.");
  if (getViewerDatePattern(node))
    reportProblem(compileContext, joinPath(path, "format", "zone"), 'The zone "viewer" is for text only.');
  return (scope, state) => formatValue(read(scope), state);
}

function countNodes(node: TreeNode): number {
  return typeof node === "string"
    ? 1
    : (node.children ?? []).reduce((sum, child) => sum + countNodes(child), 1);
}

export function compileBoundText(node: JsonObject, path: string, compileContext: CompileContext): Emit {
  const read = compileReader(node.bind, joinPath(path, "bind"), compileContext);
  const formatValue = compileFormatter(node, path, compileContext);
  for (const field of ["prefix", "suffix"].filter((field) => node[field] !== undefined)) {
    reportProblem(
      compileContext,
      joinPath(path, field),
      `"${field}" is for attributes. In text, put a string beside the bind.`,
    );
  }
  if (node.markdown) {
    return (scope, state, out) => {
      if (!tryConsumeNode(state)) return;
      const text = formatValue(read(scope), state);
      const isParsed = text.length <= MAX_MARKDOWN_LENGTH;
      const { nodes, notes } = isParsed ? parseMarkdown(text, "basic") : { nodes: [text], notes: [] };
      for (const note of notes) addNote(state, note);
      const block = el("div", { class: "wg-md" }, nodes);
      if (isParsed) state.remainingCharacters -= text.length * MARKDOWN_COST;
      state.remainingNodes -= countNodes(block) - 1;
      if (state.remainingNodes >= 0) out.push(block);
    };
  }
  const pattern = getViewerDatePattern(node);
  return (scope, state, out) => {
    if (!tryConsumeNode(state)) return;
    const value = read(scope);
    const text = formatValue(value, state);
    const date = pattern && parseTimestamp(value);
    const parts = text === node.default ? undefined : formatValue.toParts?.(value);
    if (!date) out.push(parts ? createPlaceholder(text, parts) : text);
    else
      out.push(el("time", { datetime: new Date(date.time).toISOString(), "data-wg-date": pattern }, [text]));
  };
}
