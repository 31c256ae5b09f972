import { pluralizeCount } from "../common/text.ts";
import type { RenderReport } from "../widgets/kind.ts";

/** Describes a widget's actions to the model, which cannot see it. Returns `undefined` if there are none. */
export function describeActions({
  actions,
  loads,
}: Pick<RenderReport, "actions" | "loads">): string | undefined {
  if (actions.size === 0) return undefined;
  const bindings = [...actions].map(([key, binding]) => ({ ...binding, isLoad: key.endsWith(":load") }));
  const controls = bindings.filter((binding) => !binding.isLoad);
  const httpCount = controls.filter((binding) => binding.kind === "http").length;
  const promptCount = controls.filter((binding) => binding.kind === "prompt").length;
  const forbiddenCount = bindings.filter((binding) => binding.disabled === "scope").length;
  const unresolvedCount = bindings.filter((binding) => binding.disabled === "unresolved").length;

  const notes = [
    httpCount > 0 &&
      `${pluralizeCount(httpCount, "http action")}: the user runs these in the widget, which then updates itself, so do not call execute_action`,
    promptCount > 0 &&
      `${pluralizeCount(promptCount, "prompt action")}: these offer the user a message to send to you`,
    loads.length > 0 && "the widget loads its data on first render, so what it shows may be newer than yours",
    forbiddenCount > 0 && `${forbiddenCount} disabled (scope): this key lacks the execute scope`,
    unresolvedCount > 0 &&
      `${unresolvedCount} disabled (unresolved): the action that it refers to is not saved`,
  ];
  return `Action notes: ${notes.filter(Boolean).join("; ")}.`;
}
