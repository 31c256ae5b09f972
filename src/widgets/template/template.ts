import type { Problem } from "../../common/errors.ts";
import type { Note } from "../../common/notes.ts";
import { pluralizeCount } from "../../common/text.ts";
import { createDigitFormatter } from "../../values/format-digits.ts";
import type { Kind, Payload } from "../kind.ts";
import { builtInKinds } from "../kinds/index.ts";
import { resolveDistinctElements } from "../localize.ts";
import { createRenderContext, reportNotes } from "../render.ts";
import { el, type TreeNode } from "../tree.ts";
import { compileBinding, getActionStatus } from "./action-binding.ts";
import type { Binding, CompileContext } from "./compile-context.ts";
import { compileNode, MAX_TEMPLATE_NODES } from "./node.ts";
import { joinPath } from "./path.ts";
import {
  inlinePlaceholders,
  isBudgetExhausted,
  isPlaceholder,
  type RenderState,
  startTemplateRender,
  type TemplateOutput,
} from "./render-state.ts";

export const LOAD_BINDING_ID = "load";

export interface Template {
  /** The errors that prevent saving and rendering. Paths start at `template` or `load`. */
  problems: Problem[];
  notes: string[];
  bindings: ReadonlyMap<string, Binding>;
  render: Kind["render"];
  summarize: NonNullable<Kind["summarize"]>;
}

/** What each payload's last render drew. It depends on the budget that earlier templates of the view left. */
const summaries = new WeakMap<Payload, string>();

function describeItems({ shownCount, totalCount }: NonNullable<TemplateOutput["truncation"]>): string {
  return `${createDigitFormatter("en-US")(shownCount)} of ${pluralizeCount(totalCount, "item")}`;
}

function summarizeOutput(state: RenderState): string {
  const { truncation, itemCount, embeddedKinds } = state.output;
  if (isBudgetExhausted(state))
    return truncation ? `template, cut after ${describeItems(truncation)}` : "template, cut short";
  const contents = [
    ...(itemCount > 0 ? [`${pluralizeCount(itemCount, "item")} looped over`] : []),
    ...embeddedKinds,
  ];
  return ["template", ...contents].join(", ");
}

function describeTruncation(state: RenderState, kind: string): Note[] {
  if (!isBudgetExhausted(state)) return [];
  const { truncation } = state.output;
  const readerText = truncation
    ? `Showing ${describeItems(truncation)}. The rest of this widget is too large to display.`
    : "This widget is too large to display in full.";
  const modelText =
    `"${kind}" exceeded the render budget that the view's templates share, and stops ` +
    `${truncation ? `after ${describeItems(truncation)}` : "early"}. Pass less data, or use a table, which has pages.`;
  return [{ code: "TEMPLATE_TRUNCATED", severity: "warning", readerText, modelText }];
}

/** Checks a widget's template and `load` binding, and turns them into closures, in one walk. */
export function compileTemplate(
  { kind, template, load }: { kind: string; template?: unknown; load?: unknown },
  findAction: CompileContext["findAction"] = () => undefined,
  onRead?: CompileContext["onRead"],
): Template {
  const compileContext: CompileContext = {
    kind,
    findAction,
    onRead,
    problems: [],
    notes: [],
    nodeCount: 0,
    bindings: new Map(),
  };
  const { problems, notes, bindings } = compileContext;
  const emit = compileNode(template, "template", compileContext);
  const describeLoad =
    load === undefined ? undefined : compileBinding(load, LOAD_BINDING_ID, LOAD_BINDING_ID, compileContext);
  if (compileContext.nodeCount > MAX_TEMPLATE_NODES) {
    const message = `A template may have ${MAX_TEMPLATE_NODES} nodes. Repeat parts with "each".`;
    problems.push({ code: "TOO_MANY_NODES", path: "template", message });
  }
  for (const { path, source } of bindings.values()) {
    if (source.output?.mode !== "reload" || (load !== undefined && path !== LOAD_BINDING_ID)) continue;
    const message =
      'The mode "reload" runs the widget\'s "load" again, so it is for the other actions of a widget that has one.';
    problems.push({ code: "INVALID_ACTION", path: joinPath(path, "output", "mode"), message });
  }
  const loaded = bindings.get(LOAD_BINDING_ID)?.definition;
  // A load runs without a click, so it must be a GET, even if its saved action has since changed.
  const canLoad = loaded?.kind === "http" && loaded.method === "GET";

  const render: Kind["render"] = (payload, context) => {
    const { data, meta } = payload;
    const state = startTemplateRender(context);
    const scope = { value: data, root: data, meta };
    for (const [id, binding] of bindings)
      context.report.actions.set(`${kind}:${id}`, getActionStatus(binding, context));
    if (describeLoad && canLoad && context.canExecute) {
      const descriptor = describeLoad(scope, state);
      if (!isBudgetExhausted(state)) context.report.loads.push(JSON.parse(descriptor));
    }
    const nodes: TreeNode[] = [];
    emit(scope, state, nodes);
    const [firstNode] = nodes;
    const isSingle = nodes.length === 1 && typeof firstNode === "object" && !isPlaceholder(firstNode);
    const wrapper = inlinePlaceholders(el("div", { class: "wg-template" }, nodes), state);
    resolveDistinctElements(state.output.markedElements, context.locale);
    summaries.set(payload, summarizeOutput(state));
    const noteList = reportNotes(
      [...describeTruncation(state, kind), ...state.output.notes.values()],
      context,
    );
    if (noteList.length === 0) return isSingle ? firstNode : wrapper;
    // The notes come first, because the end of a long list is many screens away.
    const attrs = { class: "wg-template", ...(isBudgetExhausted(state) && { "data-truncated": "true" }) };
    return el("div", attrs, [...noteList, ...(wrapper.formatted ? [wrapper] : nodes)]);
  };

  const summarize: Template["summarize"] = (payload, kinds = builtInKinds) => {
    if (!summaries.has(payload)) render(payload, createRenderContext({ kinds, firstPage: true }));
    return summaries.get(payload) ?? "";
  };
  return { problems, notes, bindings, render, summarize };
}
