// Semantic validation of actions and bindings, beyond their schemas.
import type { ErrorCode } from "../common/error-codes.ts";
import type { Problem } from "../common/errors.ts";
import { isRecord, type JsonObject } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { type ActionDefinition, type HttpDefinition, isConstant } from "../widgets/template/action-schema.ts";
import type { Binding } from "../widgets/template/compile-context.ts";
import { joinPath } from "../widgets/template/path.ts";
import { LOAD_BINDING_ID } from "../widgets/template/template.ts";
import { findUrlError, getUrlParameters } from "./action-url.ts";
import type { Inspection } from "./entry.ts";
import { compileSchema } from "./json-schema.ts";

const code: ErrorCode = "INVALID_ACTION";

export function getDeclaredArguments({ input }: HttpDefinition): Record<string, unknown> {
  return isRecord(input?.properties) ? input.properties : {};
}

export function inspectDefinition(definition: ActionDefinition, path: string, inspection: Inspection): void {
  if (definition.kind !== "http") return;
  const urlPath = joinPath(path, "url");
  const urlError = findUrlError(definition.url);
  if (urlError) inspection.problems.push({ code, path: urlPath, message: urlError });
  for (const name of urlError ? [] : getUrlParameters(definition.url)) {
    if (Object.hasOwn(getDeclaredArguments(definition), name)) continue;
    inspection.problems.push({
      code,
      path: urlPath,
      message: `{${name}} must be a property of the input schema.`,
    });
  }
  for (const field of ["input", "output"] as const) {
    const schema = definition[field];
    if (schema) inspection.schemas.push({ schema, path: joinPath(path, field), code });
  }
  for (const section of ["headers", "query"] as const) {
    for (const [name, value] of Object.entries(definition[section] ?? {})) {
      if (typeof value === "string") continue;
      inspection.references.push({ type: "secret", name: value.secret, path: joinPath(path, section, name) });
    }
  }
}

/** Returns the incompatibilities between a binding and its action. */
function findMismatches({ path, source, definition }: Binding): Problem[] {
  if (!definition) return [];
  if (path === LOAD_BINDING_ID && (definition.kind !== "http" || definition.method !== "GET")) {
    return [{ code, path, message: "A load runs automatically, so its action must be an http GET." }];
  }
  if (definition.kind === "prompt") {
    const message = 'A prompt takes no "input" or "output". It reads the data with binds in its text.';
    return source.input || source.output ? [{ code, path, message }] : [];
  }
  const declared = getDeclaredArguments(definition);
  return Object.keys(source.input ?? {})
    .filter((name) => !Object.hasOwn(declared, name))
    .map((name) => ({
      code,
      path: joinPath(path, "input", name),
      message: `"${name}" must be among the "properties" of the action's "input" schema.${formatSuggestion(name, Object.keys(declared))}`,
    }));
}

export function inspectBinding(binding: Binding, inspection: Inspection): void {
  const { ref, definition } = binding.source;
  if (definition) {
    inspectDefinition(definition, joinPath(binding.path, "definition"), inspection);
    inspection.problems.push(...findMismatches(binding));
  }
  if (ref !== undefined)
    inspection.references.push({ type: "action", name: ref, path: joinPath(binding.path, "ref") });
}

/** Returns the errors that would reject a call with the arguments `names`, of which `constants` have known values. */
export function findArgumentErrors(
  definition: HttpDefinition,
  names: string[],
  constants: JsonObject,
): string[] {
  const required = [definition.input?.required ?? [], getUrlParameters(definition.url)].flat().map(String);
  const errors = [...new Set(required)]
    .filter((name) => !names.includes(name))
    .map((name) => `It needs "${name}", which neither its "input" nor a form control gives.`);
  const urlQuery = new URLSearchParams(/\?.*/.exec(definition.url)?.[0]);
  for (const name of names.filter(
    (argumentName) => Object.hasOwn(definition.query ?? {}, argumentName) || urlQuery.has(argumentName),
  )) {
    errors.push(`It passes "${name}", which the action's query fixes.`);
  }
  if (Object.keys(constants).length === 0) return errors;
  // The other arguments are unknown here, so only the constraints on single properties apply.
  const { properties, $schema, $defs, definitions } = definition.input ?? {};
  const validationError = compileSchema({ properties, $schema, $defs, definitions }, { checksFormats: true })(
    constants,
    "args",
  );
  return validationError ? [...errors, validationError.message] : errors;
}

/** Returns the errors that would fail every call through `binding`. */
export function findBindingErrors(binding: Binding): Problem[] {
  const { path, source, definition, controls = [] } = binding;
  if (definition?.kind !== "http") return findMismatches(binding);
  const inputs = Object.entries(source.input ?? {});
  const sentControls = [...controls].filter((name) => Object.hasOwn(getDeclaredArguments(definition), name));
  const constants = Object.fromEntries(
    inputs.flatMap(([name, inputSource]) => (isConstant(inputSource) ? [[name, inputSource.const]] : [])),
  );
  const messages = findArgumentErrors(
    definition,
    [...inputs.map(([name]) => name), ...sentControls],
    constants,
  );
  const { mode = "merge", map } = source.output ?? {};
  if (mode === "merge" && !map && definition.output?.type === "array") {
    messages.push('A list cannot be merged: give its "output" the mode "patch" or "replace".');
  }
  return [...findMismatches(binding), ...messages.map((message) => ({ code, path, message }))];
}

/** The form controls whose value no http action of their form sends. */
export function findUnsentControls(bindings: Binding[]): Problem[] {
  const calls = bindings.flatMap(({ definition, ...binding }) =>
    definition?.kind === "http" ? [{ ...binding, definition }] : [],
  );
  return [...new Set(calls.map(({ controls }) => controls))].flatMap((form) => {
    const senders = calls.filter(({ controls }) => controls === form);
    const sent = new Set(senders.flatMap(({ definition }) => Object.keys(getDeclaredArguments(definition))));
    return [...(form ?? [])]
      .filter((name) => !sent.has(name))
      .map((name) => ({
        code: "CONTROL_NOT_SENT",
        path: senders[0]?.path ?? "",
        message: `It does not send the control "${name}", which its input schema lacks.`,
      }));
  });
}
