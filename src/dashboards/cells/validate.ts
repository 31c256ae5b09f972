// Validates cells before any step runs.

import { getErrorMessage, type Problem, Refusal } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { truncateText } from "../../common/text.ts";
import type { Kind } from "../../widgets/kind.ts";
import { validatePayload } from "../../widgets/render.ts";
import type { Cell } from "../layout.ts";
import type { AnyWidget } from "../modules/define.ts";
import { getSchemaValidator } from "../modules/invoke.ts";
import type { Plan } from "../pipeline/plan.ts";
import { listReferencedKeys, suggestKeyPath } from "../references.ts";
import type { StepRegistry } from "../step-registry.ts";
import { getCellFilters, getOptionKeys } from "./filters.ts";
import { getKindCellKeys, validateKindProps } from "./props.ts";

export async function validateCells(
  cells: readonly Cell[],
  plan: Plan,
  registry: StepRegistry,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const cell of cells) {
    const cellProblems = await validateCell(cell, plan, registry).catch((error) => [
      new Refusal("INVALID_PROPS", { path: "props", message: getErrorMessage(error), cause: error }),
    ]);
    problems.push(
      ...cellProblems.map(({ code, path, message }) => ({ code, path: `${cell.path}.${path}`, message })),
    );
  }
  return problems;
}

async function validateCell(cell: Cell, plan: Plan, registry: StepRegistry): Promise<Problem[]> {
  const widget = registry.widgets.get(cell.widget);
  if (widget) return validateModuleCell(cell, widget, plan);
  const kind = registry.catalog.kinds.get(cell.widget);
  return kind
    ? validateKindCell(cell, kind, plan, registry)
    : [createUnknownWidgetProblem(cell.widget, registry)];
}

function createUnknownWidgetProblem(id: string, { widgets, catalog }: StepRegistry): Problem {
  const known = [...catalog.kinds.keys(), ...widgets.keys()];
  const advice = formatSuggestion(id, known) || ` The widgets are: ${truncateText(known.join(", "), 600)}.`;
  return {
    code: "UNKNOWN_WIDGET",
    path: "widget",
    message: `There is no widget "${truncateText(id, 80)}".${advice}`,
  };
}

async function validateModuleCell({ props }: Cell, widget: AnyWidget, plan: Plan): Promise<Problem[]> {
  const keyNamesRead = listReferencedKeys(props);
  // Props that refer to keys are validated after those are resolved.
  if (keyNamesRead.length > 0 || !widget.propsSchema) return findUnknownKeys(keyNamesRead, "props", plan);
  const refusal = (await getSchemaValidator(widget.propsSchema))(props, "props", "INVALID_PROPS");
  if (!refusal) return [];
  const { properties } = widget.propsSchema;
  const names = isRecord(properties) ? Object.keys(properties) : [];
  const unknownProp = Object.keys(props).find(
    (name) => refusal.path === `props.${name}` && !names.includes(name),
  );
  const advice =
    unknownProp && (formatSuggestion(unknownProp, names) || ` The props are: ${names.join(", ")}.`);
  return [{ ...refusal.toJSON(), message: `${refusal.message}${advice ?? ""}` }];
}

function validateKindCell(cell: Cell, kind: Kind, plan: Plan, { catalog }: StepRegistry): Problem[] {
  const { widget, props } = cell;
  const problems = validateKindProps(props, kind);
  if (problems.length > 0) return problems;
  if ("from" in props) return findUnknownKeys(getKindCellKeys(cell), "props.from", plan);

  const isLiteral = listReferencedKeys(props.data).length === 0;
  const refusal = isLiteral ? validatePayload({ kind: widget, data: props.data }, catalog.kinds) : undefined;
  if (refusal) return [{ ...refusal.toJSON(), path: `props.${refusal.path}` }];
  const keyNamesRead = [...getKindCellKeys(cell), ...getOptionKeys(cell)];
  return [...findUnknownKeys(keyNamesRead, "props.data", plan), ...findOverwrittenFilters(cell, plan)];
}

function findUnknownKeys(names: string[], path: string, { keyNames }: Plan): Problem[] {
  const known = `The keys are: ${truncateText([...keyNames].join(", "), 600) || "none"}.`;
  return [...new Set(names)]
    .filter((name) => !keyNames.has(name))
    .map((name) => ({
      code: "UNKNOWN_KEY",
      path,
      message: `No step produces the key "${name}", and keys lacks it.${suggestKeyPath(name, keyNames) || formatSuggestion(name, keyNames)} ${known}`,
    }));
}

/** Finds filters whose key a step overwrites, which would have no effect. */
function findOverwrittenFilters(cell: Cell, { tasks }: Plan): Problem[] {
  return getCellFilters(cell)
    .filter(({ name }) => tasks.some((task) => task.isBuiltIn && task.ref.id === name))
    .map(({ name }) => ({
      code: "INVALID_PROPS",
      path: "props.data.fields",
      message: `The field "${name}" sets the key of its name, which the step "${name}" overwrites. Give the step another id.`,
    }));
}
