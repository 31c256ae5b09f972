import { isRecord, type JsonObject } from "../../common/json.ts";
import { compareParsedValues } from "../../values/compare.ts";
import { type CompileContext, compilePlainBind, compileReader, reportProblem } from "./compile-context.ts";
import { joinPath, type PathReader, type Scope } from "./path.ts";
import { consumeText, type RenderState } from "./render-state.ts";

type Comparison = (value: unknown, operand: unknown, state: RenderState) => boolean;

/** Amounts and dates compare by value, and other strings by code unit. NaN means that the two are not comparable. */
function compareOperands(value: unknown, operand: unknown, state: RenderState): number {
  if (typeof value === "number" && typeof operand === "number") return value - operand;
  const [left, right] = [consumeText(value, state), consumeText(operand, state)];
  const difference = compareParsedValues(left, right);
  if (difference !== undefined) return difference;
  if (typeof value !== "string" || typeof operand !== "string" || value === "") return Number.NaN;
  return left === right ? 0 : left < right ? -1 : 1;
}

const isEqual: Comparison = (value, operand, state) =>
  consumeText(value, state) === consumeText(operand, state);

const isInList: Comparison = (value, operand, state) => {
  if (!Array.isArray(operand)) return false;
  state.remainingCharacters -= operand.length;
  const text = consumeText(value, state);
  return operand.some((item) => consumeText(item, state) === text);
};

export const COMPARISONS: Record<string, Comparison> = {
  eq: isEqual,
  ne: (value, operand, state) => !isEqual(value, operand, state),
  gt: (value, operand, state) => compareOperands(value, operand, state) > 0,
  gte: (value, operand, state) => compareOperands(value, operand, state) >= 0,
  lt: (value, operand, state) => compareOperands(value, operand, state) < 0,
  lte: (value, operand, state) => compareOperands(value, operand, state) <= 0,
  in: isInList,
};

function isTruthy(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

function compileOperand(
  name: string,
  operand: unknown,
  path: string,
  compileContext: CompileContext,
): PathReader {
  const read = compilePlainBind(operand, path, compileContext);
  if (read) return read;
  if (isRecord(operand) || Array.isArray(operand) !== (name === "in")) {
    const expected = name === "in" ? "a list" : "a string, number, boolean or null";
    reportProblem(
      compileContext,
      path,
      `"${name}" takes ${expected}, or {"bind": path} without a transform.`,
    );
  }
  return () => operand;
}

/** With comparisons, all of them must hold. Without, the value must be truthy. */
export function compileCondition(
  node: JsonObject,
  path: string,
  compileContext: CompileContext,
): (scope: Scope, state: RenderState) => boolean {
  const read = compileReader(node.when, joinPath(path, "when"), compileContext);
  const tests = Object.entries(COMPARISONS)
    .filter(([name]) => Object.hasOwn(node, name))
    .map(([name, isSatisfied]) => ({
      holds: isSatisfied,
      operand: compileOperand(name, node[name], joinPath(path, name), compileContext),
    }));
  if (tests.length === 0) return (scope) => isTruthy(read(scope));
  return (scope, state) => {
    const value = read(scope);
    for (const { holds: isSatisfied, operand } of tests)
      if (!isSatisfied(value, operand(scope), state)) return false;
    return true;
  };
}
