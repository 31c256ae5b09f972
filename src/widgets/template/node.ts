import { isRecord, type JsonObject } from "../../common/json.ts";
import type { Note } from "../../common/notes.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { truncateText } from "../../common/text.ts";
import { bindSchema, compileBoundText } from "./bind.ts";
import {
  type CompileChild,
  type CompileContext,
  compileReader,
  type Emit,
  noop,
  reportProblem,
} from "./compile-context.ts";
import { COMPARISONS, compileCondition } from "./condition.ts";
import { compileElement } from "./element.ts";
import { compileEmbed } from "./embed.ts";
import { joinPath } from "./path.ts";
import { addNote, consumeText, isBudgetExhausted, tryConsumeNode } from "./render-state.ts";

export const MAX_TEMPLATE_NODES = 2000;
export const MAX_TEMPLATE_DEPTH = 64;

function compileEach(
  node: JsonObject,
  path: string,
  compileContext: CompileContext,
  child: CompileChild,
): Emit {
  const read = compileReader(node.each, joinPath(path, "each"), compileContext);
  const readKey =
    node.key === undefined ? undefined : compileReader(node.key, joinPath(path, "key"), compileContext);
  const emitItem = child(node.template, "template");
  const emitEmpty = node.empty === undefined ? noop : child(node.empty, "empty");
  const modelText = `The value that "each" reads at ${path} is not an array, so it is shown as an empty list.`;
  const notAnArray: Note = { code: "NOT_AN_ARRAY", severity: "warning", modelText };

  return (parent, state, nodes) => {
    if (!tryConsumeNode(state)) return;
    const items = read(parent);
    if (items && !Array.isArray(items)) addNote(state, notAnArray);
    if (!Array.isArray(items) || items.length === 0) return emitEmpty(parent, state, nodes);
    const { root, meta } = parent;
    const { output } = state;
    const keys = readKey && new Set([""]);
    let index = 0;
    output.loopDepth++;
    for (; index < items.length && tryConsumeNode(state); index++) {
      const scope = { value: items[index], index, parent, root, meta };
      const position = nodes.length;
      emitItem(scope, state, nodes);
      if (isBudgetExhausted(state)) {
        // An incomplete item is dropped, unless it is the first and an inner loop has counted what it shows.
        if (index > 0 || !output.truncation?.shownCount) nodes.length = position;
        break;
      }
      const element = keys && nodes.length === position + 1 && nodes[position];
      if (!keys || typeof element !== "object") continue;
      const key = consumeText(readKey(scope), state);
      if (!keys.has(key)) element.key = key;
      keys.add(key);
    }
    if (--output.loopDepth === 0) output.itemCount += index;
    if (index < items.length && (index > 0 || !output.truncation?.shownCount)) {
      output.truncation = { shownCount: index, totalCount: items.length };
    }
  };
}

function compileWhen(
  node: JsonObject,
  path: string,
  compileContext: CompileContext,
  child: CompileChild,
): Emit {
  const isSatisfied = compileCondition(node, path, compileContext);
  const emitThen = child(node.template, "template");
  const emitElse = node.else === undefined ? noop : child(node.else, "else");
  return (scope, state, nodes) => {
    if (tryConsumeNode(state)) (isSatisfied(scope, state) ? emitThen : emitElse)(scope, state, nodes);
  };
}

/** The forms of a node, each named by its first field, in the order in which they are recognised. */
export const NODE_FORMS = [
  { fields: Object.keys(bindSchema.shape), compile: compileBoundText },
  { fields: ["each", "template", "empty", "key"], compile: compileEach },
  { fields: ["when", ...Object.keys(COMPARISONS), "template", "else"], compile: compileWhen },
  { fields: ["tag", "attrs", "children", "action"], compile: compileElement },
  { fields: ["widget", "data", "hints", "meta"], compile: compileEmbed },
];

/** The node without its unknown fields, each of which is a problem. */
function pickKnownFields(
  node: JsonObject,
  fields: string[],
  path: string,
  compileContext: CompileContext,
): JsonObject {
  for (const field of Object.keys(node).filter((field) => !fields.includes(field))) {
    const message = `A "${fields[0]}" node has no "${truncateText(field, 60)}". Its fields are ${fields.join(", ")}.`;
    reportProblem(compileContext, joinPath(path, field), message + formatSuggestion(field, fields));
  }
  return Object.fromEntries(Object.entries(node).filter(([field]) => fields.includes(field)));
}

export function compileNode(node: unknown, path: string, compileContext: CompileContext, depth = 1): Emit {
  if (++compileContext.nodeCount > MAX_TEMPLATE_NODES) return noop;
  if (depth > MAX_TEMPLATE_DEPTH) {
    reportProblem(
      compileContext,
      path,
      `A template may nest ${MAX_TEMPLATE_DEPTH} levels deep.`,
      "TEMPLATE_TOO_DEEP",
    );
    return noop;
  }
  if (typeof node === "string") {
    return (_scope, state, nodes) => {
      if (tryConsumeNode(state)) nodes.push(consumeText(node, state));
    };
  }
  const form = isRecord(node) && NODE_FORMS.find(({ fields: [name = ""] }) => Object.hasOwn(node, name));
  if (!form) {
    const names = NODE_FORMS.map(({ fields }) => `"${fields[0]}"`).join(", ");
    const requiredPrefix = node === undefined ? "This field is required. " : "";
    const advice = Array.isArray(node) ? ' Wrap several nodes in one: {"tag": "div", "children": […]}.' : "";
    reportProblem(
      compileContext,
      path,
      `${requiredPrefix}A node is a string, or an object with one of ${names}.${advice}`,
    );
    return noop;
  }
  const child: CompileChild = (node, step) =>
    compileNode(node, joinPath(path, step), compileContext, depth + 1);
  return form.compile(pickKnownFields(node, form.fields, path, compileContext), path, compileContext, child);
}
