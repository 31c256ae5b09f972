import { sliceWellFormed } from "../../common/text.ts";
import type { RenderContext } from "../kind.ts";
import type { ActionDescriptor } from "../scene.ts";
import {
  type ActionDefinition,
  actionBindingSchema,
  isConstant,
  MAX_PROMPT_LENGTH,
} from "./action-schema.ts";
import { type Binding, type CompileContext, compileReader, type TextEvaluator } from "./compile-context.ts";
import { joinPath } from "./path.ts";
import { consumeText } from "./render-state.ts";
import { validateSchema } from "./schema.ts";

export function getActionStatus(
  { definition }: Binding,
  { canExecute }: RenderContext,
): Pick<ActionDescriptor, "kind" | "disabled"> {
  if (!definition) return { disabled: "unresolved" };
  return definition.kind === "http" && !canExecute
    ? { kind: "http", disabled: "scope" }
    : { kind: definition.kind };
}

function compilePrompt(
  { text }: Extract<ActionDefinition, { kind: "prompt" }>,
  path: string,
  compileContext: CompileContext,
): TextEvaluator {
  const parts = text.map((part) =>
    typeof part === "string" ? () => part : compileReader(part.bind, path, compileContext),
  );
  return (scope, state) => {
    state.remainingCharacters -= parts.length;
    const whole = parts.map((read) => consumeText(read(scope), state)).join("");
    return `,"text":${JSON.stringify(sliceWellFormed(whole, MAX_PROMPT_LENGTH))}`;
  };
}

function compileArguments({ source, path }: Binding, compileContext: CompileContext): TextEvaluator {
  const fields = Object.entries(source.input ?? {}).map(([name, from]) => ({
    label: `${JSON.stringify(name)}:`,
    read: isConstant(from)
      ? () => from.const
      : compileReader(
          typeof from === "string" ? from : from.bind,
          joinPath(path, "input", name),
          compileContext,
        ),
  }));
  return (scope, state) => {
    let json = "";
    for (const { label, read } of fields) {
      const value = read(scope);
      state.remainingCharacters -= label.length;
      if (value === undefined || state.remainingCharacters < 0) continue;
      json += (json && ",") + label + consumeText(JSON.stringify(value), state);
    }
    return `,"args":{${json}}`;
  };
}

/** Records the binding, and returns the evaluator of its JSON descriptor. */
export function compileBinding(
  source: unknown,
  id: string,
  path: string,
  compileContext: CompileContext,
): TextEvaluator | undefined {
  if (
    !validateSchema(actionBindingSchema, source, {
      code: "INVALID_ACTION",
      path,
      problems: compileContext.problems,
    })
  )
    return undefined;
  const definition = source.ref === undefined ? source.definition : compileContext.findAction(source.ref);
  const binding: Binding = { path, source, definition, controls: compileContext.controls };
  compileContext.bindings.set(id, binding);

  let rest: TextEvaluator = () => "";
  if (definition?.kind === "prompt") rest = compilePrompt(definition, path, compileContext);
  if (definition?.kind === "http") rest = compileArguments(binding, compileContext);

  // Only the arguments differ between rows. Serializing the other fields for each row takes 20% longer.
  const prefixCache = new WeakMap<RenderContext, { location: RenderContext["location"]; json: string }>();
  return (scope, state) => {
    const { context } = state;
    let jsonPrefix = prefixCache.get(context);
    if (jsonPrefix?.location !== context.location) {
      const fixed: ActionDescriptor = {
        id,
        ...getActionStatus(binding, context),
        widget: compileContext.kind,
        ...context.location,
      };
      jsonPrefix = { location: context.location, json: JSON.stringify(fixed).slice(0, -1) };
      prefixCache.set(context, jsonPrefix);
    }
    state.remainingCharacters -= jsonPrefix.json.length;
    return `${jsonPrefix.json}${rest(scope, state)}}`;
  };
}
