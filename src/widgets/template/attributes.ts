import { isRecord } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { truncateText } from "../../common/text.ts";
import { validateCssValue, validateInlineStyle } from "../theme/styles.ts";
import { isSafeImage, isSafeLink, isSafeUrl } from "../url.ts";
import {
  BOOLEAN_ATTRIBUTES,
  getAllowedAttributes,
  INPUT_TYPES,
  RESERVED_NAMES,
  resolveAllowedAttribute,
} from "./allowlist.ts";
import { compileBoundString } from "./bind.ts";
import { type CompileContext, reportProblem, type TextEvaluator } from "./compile-context.ts";
import { joinPath, type Scope } from "./path.ts";
import type { RenderState } from "./render-state.ts";

/** The fixed cost of evaluating an attribute, in characters of the render budget. */
const ATTRIBUTE_COST = 16;
const FALSY_TEXTS = new Set(["", "false", "0", "[]"]);

/** Returns an error message if `value` is not allowed. */
type AttributeValidator = (value: string) => string | undefined;

function getAttributeValidator(tag: string, name: string): AttributeValidator | undefined {
  switch (name) {
    case "href":
      return (url) => (isSafeUrl(url) ? undefined : "A link is relative, or http, https, mailto or tel.");
    case "src":
      return (url) =>
        isSafeImage(url) ? undefined : "An image is an http(s) URL or a base64 data:image/ URI.";
    case "style":
      return validateInlineStyle;
    case "fill":
    case "stroke":
      return (color) => validateCssValue(color) && `"${name}" ${validateCssValue(color)}.`;
    case "id":
    case "name":
      return (text) => (RESERVED_NAMES.test(text) ? `Browsers reserve the name "${text}".` : undefined);
    case "type":
      if (tag !== "input") return undefined;
      return (type) =>
        INPUT_TYPES.includes(type) ? undefined : `An input's type is ${INPUT_TYPES.join(", ")}.`;
    default:
      return undefined;
  }
}

function getAttributeAdvice(tag: string, attributeName: string): string {
  if (/^on/i.test(attributeName)) return ' Give the element an "action".';
  if (tag === "textarea" && attributeName === "value") return ' Put its text in "children".';
  return formatSuggestion(attributeName === "className" ? "class" : attributeName, getAllowedAttributes(tag));
}

export interface CompiledAttributes {
  /** All attributes in source order. A bound one has an empty placeholder value. */
  fixed: Record<string, string>;
  /** `undefined` leaves the attribute out. */
  bound: {
    name: string;
    evaluate(scope: Scope, state: RenderState): string | undefined;
    /** Whether the template itself lists every value that it can take. */
    isMapped?: boolean;
  }[];
  /** The characters that each element consumes, in addition to its bound values. */
  cost: number;
}

function withValidation(
  name: string,
  text: TextEvaluator,
  validate?: AttributeValidator,
): CompiledAttributes["bound"][number]["evaluate"] {
  if (BOOLEAN_ATTRIBUTES.has(name))
    return (scope, state) => (FALSY_TEXTS.has(text(scope, state)) ? undefined : "");
  if (!validate) return text;
  return (scope, state) => {
    const value = text(scope, state);
    return validate(value) ? undefined : value;
  };
}

export function compileAttributes(
  tag: string,
  source: unknown,
  path: string,
  compileContext: CompileContext,
): CompiledAttributes {
  const attributes: CompiledAttributes = { fixed: {}, bound: [], cost: 0 };
  if (source !== undefined && !isRecord(source))
    reportProblem(compileContext, path, "Expected an object of name → value.");

  for (const [input, value] of Object.entries(isRecord(source) ? source : {})) {
    const childPath = joinPath(path, input);
    const name = resolveAllowedAttribute(tag, input);
    if (!name) {
      const advice = getAttributeAdvice(tag, input);
      reportProblem(
        compileContext,
        childPath,
        `<${tag}> cannot have "${truncateText(input, 60)}".${advice}`,
        "FORBIDDEN_ATTRIBUTE",
      );
      continue;
    }
    const validate = getAttributeValidator(tag, name);
    const isUrl = name === "href" || name === "src";
    if (isRecord(value) && Object.hasOwn(value, "bind")) {
      const text = compileBoundString(value, childPath, compileContext, isUrl);
      // If the prefix has a safe scheme, the value cannot change it.
      const isSafe = name === "href" && typeof value.prefix === "string" && isSafeLink(value.prefix);
      attributes.fixed[name] = "";
      attributes.bound.push({
        name,
        evaluate: isSafe ? text : withValidation(name, text, validate),
        isMapped: isRecord(value.map),
      });
    } else if (typeof value === "boolean" && BOOLEAN_ATTRIBUTES.has(name)) {
      if (value) attributes.fixed[name] = "";
    } else if (typeof value !== "object") {
      const problem = validate?.(String(value));
      if (!problem) attributes.fixed[name] = String(value);
      else if (isUrl) compileContext.notes.push(`${childPath} is left out. ${problem}`);
      else reportProblem(compileContext, childPath, problem, "FORBIDDEN_ATTRIBUTE");
    } else {
      reportProblem(
        compileContext,
        childPath,
        'An attribute\'s value is a string, a number, a boolean or {"bind": path}.',
      );
    }
    attributes.cost += ATTRIBUTE_COST + name.length + (attributes.fixed[name]?.length ?? 0);
  }
  if (Object.hasOwn(attributes.fixed, "target")) {
    attributes.fixed.rel = "noopener noreferrer";
    attributes.bound = attributes.bound.filter(({ name }) => name !== "rel");
  }
  return attributes;
}

/** Rows with equal attributes share one object, which `toHtml` serializes once. For mapped values that saves 10%. */
export function createAttributeEvaluator({
  fixed,
  bound,
}: Pick<CompiledAttributes, "fixed" | "bound">): (
  scope: Scope,
  state: RenderState,
) => Record<string, string> | undefined {
  function withValue(attrs: Record<string, string>, name: string, value: string | undefined) {
    if (value === undefined) delete attrs[name];
    else attrs[name] = value;
    return attrs;
  }
  const [first] = bound;
  if (!first) {
    const shared = Object.keys(fixed).length > 0 ? fixed : undefined;
    return () => shared;
  }
  if (bound.length === 1 && first.isMapped) {
    const byValue = new Map<string | undefined, Record<string, string>>();
    return (scope, state) => {
      const value = first.evaluate(scope, state);
      if (!byValue.has(value)) byValue.set(value, withValue({ ...fixed }, first.name, value));
      return byValue.get(value);
    };
  }
  return (scope, state) => {
    const attrs = { ...fixed };
    for (const { name, evaluate } of bound) withValue(attrs, name, evaluate(scope, state));
    return attrs;
  };
}
