// The state of the single traversal that validates a template and compiles it to closures.
import type { ErrorCode } from "../../common/error-codes.ts";
import type { Problem } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import type { TreeNode } from "../tree.ts";
import type { ActionDefinition, BindingSource } from "./action-schema.ts";
import { compilePath, joinPath, type PathReader, type Scope } from "./path.ts";
import type { RenderState } from "./render-state.ts";
import { describeInvalidPath } from "./schema.ts";

/** Appends what a node yields, which may be nothing or several nodes. */
export type Emit = (scope: Scope, state: RenderState, nodes: TreeNode[]) => void;

export type TextEvaluator = (scope: Scope, state: RenderState) => string;

/** Compiles the node that lies one `step` below the current one. */
export type CompileChild = (node: unknown, step: string) => Emit;

export interface Binding {
  /** Its path in the widget's entry. */
  path: string;
  source: BindingSource;
  /** Absent when `source.ref` names no saved action. */
  definition?: ActionDefinition;
  /** The names of the controls in the form around it, which the frame sends along. */
  controls?: ReadonlySet<string>;
}

export interface CompileContext {
  kind: string;
  findAction(name: string): ActionDefinition | undefined;
  /** Called for each value that a render reads. `path` is the location in the entry, and `source` the data path. */
  onRead?(read: { path: string; source: string; scope: Scope; value: unknown }): void;
  problems: Problem[];
  /** Warnings about valid but ineffective parts of the template. */
  notes: string[];
  nodeCount: number;
  /** Keyed by the element's path in the template, or by `load`. */
  bindings: Map<string, Binding>;
  /** Gathers the control names of the form being walked. */
  controls?: Set<string>;
}

export const noop = (): undefined => undefined;

export function compileReader(source: unknown, path: string, compileContext: CompileContext): PathReader {
  if (typeof source !== "string") {
    reportProblem(compileContext, path, 'Expected a path, such as "customer.name".', "INVALID_PATH");
    return noop;
  }
  const reader = compilePath(source);
  if (typeof reader === "string") {
    reportProblem(compileContext, path, describeInvalidPath(source, reader), "INVALID_PATH");
    return noop;
  }
  const { onRead } = compileContext;
  if (!onRead) return reader;
  return (scope) => {
    const value = reader(scope);
    onRead({ path, source, scope, value });
    return value;
  };
}

/** The reader of a `{bind: path}` that has no transform. Anything else has none. */
export function compilePlainBind(
  source: unknown,
  path: string,
  compileContext: CompileContext,
): PathReader | undefined {
  const isPlain = isRecord(source) && Object.keys(source).join() === "bind";
  return isPlain ? compileReader(source.bind, joinPath(path, "bind"), compileContext) : undefined;
}

export function reportProblem(
  compileContext: CompileContext,
  path: string,
  message: string,
  code: ErrorCode = "INVALID_TEMPLATE_NODE",
): void {
  compileContext.problems.push({ code, path, message });
}
