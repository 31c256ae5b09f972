import type { JsonObject } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { truncateText } from "../../common/text.ts";
import type { TreeNode } from "../tree.ts";
import { compileBinding } from "./action-binding.ts";
import { CONTROL_TAGS, TAGS, VOID_TAGS } from "./allowlist.ts";
import { compileAttributes, createAttributeEvaluator } from "./attributes.ts";
import { type CompileChild, type CompileContext, type Emit, noop, reportProblem } from "./compile-context.ts";
import { joinPath } from "./path.ts";
import { inlinePlaceholders, tryConsumeNode } from "./render-state.ts";

function compileChildren(
  { children = [] }: JsonObject,
  tag: string,
  path: string,
  compileContext: CompileContext,
  child: CompileChild,
) {
  const childPath = joinPath(path, "children");
  if (!Array.isArray(children))
    reportProblem(compileContext, childPath, 'Expected a list of nodes, even for one: ["Save"].');
  else if (VOID_TAGS.has(tag) && children.length > 0)
    reportProblem(compileContext, childPath, `<${tag}> has no children.`);
  else return children.map((node, index) => child(node, `children.${index}`));
  return [];
}

function selectOption(nodes: TreeNode[] | undefined, value: string): void {
  for (const node of nodes ?? []) {
    if (typeof node === "string") continue;
    if (node.tag === "optgroup") selectOption(node.children, value);
    if (node.tag !== "option" || (node.attrs?.value ?? node.children?.join("")) !== value) continue;
    node.attrs = { ...node.attrs, selected: "" };
  }
}

/** HTML has no `value` for a select, so the option with that value is marked instead. */
function withSelection(emitSelect: Emit): Emit {
  return (scope, state, nodes) => {
    const position = nodes.length;
    emitSelect(scope, state, nodes);
    const select = nodes[position];
    if (typeof select !== "object") return;
    const { value = "", ...others } = select.attrs ?? {};
    select.attrs = others;
    selectOption(select.children, value);
  };
}

export function compileElement(
  node: JsonObject,
  path: string,
  compileContext: CompileContext,
  child: CompileChild,
): Emit {
  if (typeof node.tag !== "string") {
    reportProblem(compileContext, joinPath(path, "tag"), 'Expected the name of an element, such as "div".');
    return noop;
  }
  const tag = node.tag.toLowerCase();
  if (!TAGS.has(tag)) {
    const message = `A template cannot hold <${truncateText(tag, 60)}>.${formatSuggestion(tag, TAGS)}`;
    reportProblem(compileContext, joinPath(path, "tag"), message, "FORBIDDEN_TAG");
  }
  const attrs = TAGS.has(tag) ? node.attrs : undefined;
  const { fixed, bound, cost } = compileAttributes(tag, attrs, joinPath(path, "attrs"), compileContext);

  const outerControls = compileContext.controls;
  if (tag === "form") {
    if (outerControls) reportProblem(compileContext, path, "Forms do not nest.");
    compileContext.controls = new Set();
  }
  if (CONTROL_TAGS.has(tag) && fixed.name) compileContext.controls?.add(fixed.name);
  if (node.action !== undefined) {
    if (Object.hasOwn(fixed, "href")) {
      reportProblem(
        compileContext,
        path,
        'An element has an "href" or an "action", not both.',
        "CONFLICTING_ATTRIBUTES",
      );
    }
    const id = path.split(".").slice(1).join(".");
    const descriptor = compileBinding(node.action, id, joinPath(path, "action"), compileContext);
    if (descriptor) bound.push({ name: "data-wg-action", evaluate: descriptor });
  }
  const emits = compileChildren(node, tag, path, compileContext, child);
  compileContext.controls = outerControls;

  const evaluateAttributes = createAttributeEvaluator({ fixed, bound });

  const emitElement: Emit = (scope, state, nodes) => {
    if (!tryConsumeNode(state)) return;
    state.remainingCharacters -= cost;
    const attrs = evaluateAttributes(scope, state);
    // An exhausted budget yields empty values, and a partial URL or action must not be rendered.
    if (state.remainingCharacters < 0) return;
    const children: TreeNode[] = [];
    for (const emit of emits) emit(scope, state, children);
    nodes.push(
      inlinePlaceholders({ tag, attrs, children: children.length > 0 ? children : undefined }, state),
    );
  };
  return tag === "select" && Object.hasOwn(fixed, "value") ? withSelection(emitElement) : emitElement;
}
