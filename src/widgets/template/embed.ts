// `{widget, data, hints, meta}`: a built-in kind, such as a chart, inside a template.
import { isRecord, type JsonObject } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { renderEmptyState } from "../elements.ts";
import { builtInKinds } from "../kinds/index.ts";
import { renderKind, validatePayload } from "../render.ts";
import { compileBoundString } from "./bind.ts";
import {
  type CompileContext,
  compilePlainBind,
  compileReader,
  type Emit,
  reportProblem,
} from "./compile-context.ts";
import { joinPath, type Scope } from "./path.ts";
import { addNote, isBudgetExhausted, type RenderState, tryConsumeNode } from "./render-state.ts";

/** The least that an embedded widget costs of the node budget. */
const EMBED_NODE_COST = 100;

/** Excludes `group`, which could contain the template itself, and `form`, which sets dashboard keys. */
export function listEmbeddableKinds(): string[] {
  return [...builtInKinds.keys()].filter((kind) => kind !== "group" && kind !== "form");
}

function estimateSize(value: unknown): number {
  if (typeof value === "string") return 1 + value.length / 8;
  if (typeof value !== "object" || value === null) return 1;
  return Object.values(value).reduce<number>((sum, child) => sum + estimateSize(child), 1);
}

function consumeEmbedBudget(value: unknown, state: RenderState): void {
  state.remainingEmbedSize -= estimateSize(value);
  if (state.remainingEmbedSize < 0) state.remainingNodes = -1;
}

/** Measures the earlier embeds only when another follows, so a single large table is not limited. */
function tryReserveEmbed(state: RenderState): boolean {
  consumeEmbedBudget(state.unmeasuredEmbeds.splice(0), state);
  state.remainingNodes -= EMBED_NODE_COST;
  return tryConsumeNode(state);
}

type JsonEvaluator = (scope: Scope, state: RenderState) => unknown;

function containsBind(source: unknown): boolean {
  if (typeof source !== "object" || source === null) return false;
  return Object.hasOwn(source, "bind") || Object.values(source).some(containsBind);
}

/** JSON in which any value may be a `{bind}`. With a transform that is text, and without one the value itself. */
function compileJson(source: unknown, path: string, compileContext: CompileContext): JsonEvaluator {
  if (!containsBind(source)) return () => source;
  if (!isRecord(source)) {
    const items = [source]
      .flat()
      .map((item, index) => compileJson(item, joinPath(path, index), compileContext));
    return (scope, state) => items.map((evaluate) => evaluate(scope, state) ?? null);
  }
  if (!Object.hasOwn(source, "bind")) {
    const fields = Object.entries(source).map(([name, value]) => ({
      name,
      make: compileJson(value, joinPath(path, name), compileContext),
    }));
    return (scope, state) =>
      Object.fromEntries(
        fields
          .map(({ name, make: evaluate }) => [name, evaluate(scope, state)])
          .filter(([, value]) => value !== undefined),
      );
  }
  const read = compilePlainBind(source, path, compileContext);
  if (!read) return compileBoundString(source, path, compileContext);
  // Repeated binds of one large value would multiply it, so each consumes the budget at once.
  return (scope, state) => {
    const value = isBudgetExhausted(state) ? undefined : read(scope);
    consumeEmbedBudget(value, state);
    return value;
  };
}

function compileFields(source: unknown, path: string, compileContext: CompileContext) {
  if (source !== undefined && !isRecord(source)) reportProblem(compileContext, path, "Expected an object.");
  const evaluate = compileJson(source, path, compileContext);
  return (scope: Scope, state: RenderState) => {
    const fields = evaluate(scope, state);
    return isRecord(fields) ? fields : undefined;
  };
}

function compileData(source: unknown, path: string, compileContext: CompileContext): JsonEvaluator {
  if (typeof source === "string") return compileReader(source, path, compileContext);
  return compilePlainBind(source, path, compileContext) ?? compileJson(source, path, compileContext);
}

export function compileEmbed(node: JsonObject, path: string, compileContext: CompileContext): Emit {
  const kind = typeof node.widget === "string" ? node.widget : "";
  const known = listEmbeddableKinds();
  if (!known.includes(kind)) {
    reportProblem(
      compileContext,
      joinPath(path, "widget"),
      `A template can embed ${known.join(", ")}.${formatSuggestion(kind, known)}`,
    );
  }
  const { data = "." } = node;
  const readData = compileData(data, joinPath(path, "data"), compileContext);
  const readHints = compileFields(node.hints, joinPath(path, "hints"), compileContext);
  const readMeta = compileFields(node.meta, joinPath(path, "meta"), compileContext);

  return (scope, state, nodes) => {
    if (!tryReserveEmbed(state)) return;
    // The data goes on by reference, so that a live table or chart finds it in the payload again.
    const payload = {
      kind,
      data: readData(scope, state),
      hints: readHints(scope, state),
      meta: readMeta(scope, state),
    };
    if (isBudgetExhausted(state)) return;
    const isMissing = payload.data === undefined || payload.data === null;
    const problem = isMissing ? "Nothing to show" : validatePayload(payload, state.context.kinds)?.message;
    const element = problem ? renderEmptyState(problem) : renderKind(payload, state.context);
    if (!problem) state.output.embeddedKinds.add(kind);
    else if (!isMissing) {
      const modelText = `The ${kind} embedded at ${path} is not shown: ${problem}`;
      addNote(state, { code: "EMBED_INVALID", severity: "warning", modelText });
    }
    state.unmeasuredEmbeds.push(payload, element);
    nodes.push(element);
  };
}
