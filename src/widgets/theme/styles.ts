import type { Problem } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import type { Styles } from "../kind.ts";

const PROPERTY = /^-?[a-zA-Z][a-zA-Z-]*$/;
const BANNED = /[;{}<>@\\]|\/\*|\*\/|(?:url|expression|image-set|image|src)\s*\(/i;
const QUOTED = /"[^"\n\r\f]*"|'[^'\n\r\f]*'/g;
const CLOSERS: Record<string, string> = { "(": ")", "[": "]" };

/** The text outside all quotes and brackets, or `undefined` when one is left open. */
function getTopLevelText(text: string): string | undefined {
  const expectedClosers: string[] = [];
  let outside = "";
  for (const character of text.replace(QUOTED, " ")) {
    const closer = CLOSERS[character];
    if (closer) expectedClosers.push(closer);
    else if (`"')]`.includes(character)) {
      if (expectedClosers.pop() !== character) return undefined;
      if (expectedClosers.length === 0) outside += "()";
    } else if (expectedClosers.length === 0) outside += character;
  }
  return expectedClosers.length === 0 ? outside : undefined;
}

/** Returns the predicate of an error message if `value` could escape its declaration or cause a request. */
export function validateCssValue(value: unknown): string | undefined {
  if (typeof value !== "string") return 'must be a CSS string, such as "6px"';
  const banned = BANNED.exec(value)?.[0];
  if (banned) return `must not contain "${banned}"`;
  return getTopLevelText(value) === undefined ? "has an unclosed bracket or quote" : undefined;
}

/** Returns an error message if the declaration is not allowed. */
function validateDeclaration(property: string, value: unknown): string | undefined {
  if (!PROPERTY.test(property)) return `"${property}" is not a CSS property name.`;
  const problem = validateCssValue(value);
  return problem && `The value of "${property}" ${problem}.`;
}

/** Returns an error message if the `style` attribute is not allowed. */
export function validateInlineStyle(style: string): string | undefined {
  for (const declaration of style.split(";")) {
    if (declaration.trim() === "") continue;
    const colon = declaration.indexOf(":");
    if (colon < 0) return `"${declaration.trim()}" is not of the form "property: value".`;
    const problem = validateDeclaration(declaration.slice(0, colon).trim(), declaration.slice(colon + 1));
    if (problem) return problem;
  }
  return undefined;
}

function validateSelector(selector: string): string | undefined {
  const problem = validateCssValue(selector);
  if (problem) return `A selector ${problem}.`;
  const parts = getTopLevelText(selector)?.split(",") ?? [];
  if (parts.some((part) => /^\s*[+~]/.test(part))) return "A selector must not start with a combinator.";
  if (parts.every((part) => part.includes(".wg-"))) return undefined;
  return 'Each part of a selector must name a ".wg-" class, outside any brackets.';
}

/** Everything that is wrong with a styles object. Paths start at `path`. */
export function checkStyles(styles: unknown, path = "styles"): Problem[] {
  const problem = (problemPath: string, message?: string): Problem[] =>
    message ? [{ code: "INVALID_SHAPE", path: problemPath, message }] : [];
  if (!isRecord(styles)) return problem(path, "Styles must be an object of selector → property → value.");
  return Object.entries(styles).flatMap(([selector, rule]) => {
    const problemPath = `${path}.${selector}`;
    if (!isRecord(rule)) return problem(problemPath, "A rule must be an object of property → value.");
    const inRule = Object.entries(rule).flatMap(([property, value]) =>
      problem(`${problemPath}.${property}`, validateDeclaration(property, value)),
    );
    return [...problem(problemPath, validateSelector(selector)), ...inRule];
  });
}

/** Browsers ignore a camel-case name such as `borderRadius`. */
function toKebabCase(property: string): string {
  return /[a-z][A-Z]/.test(property) ? property.replace(/(?<!-)[A-Z]/g, "-$&").toLowerCase() : property;
}

/** Prints styles as CSS. What `checkStyles` would refuse is left out, wherever the styles came from. */
export function serializeStyles(styles: Styles): string {
  const rules = Object.entries(styles).flatMap(([selector, rule]) => {
    if (validateSelector(selector)) return [];
    const safe = Object.entries(rule).filter(([property, value]) => !validateDeclaration(property, value));
    const declarations = safe.map(([property, value]) => `${toKebabCase(property)}: ${value};`);
    return safe.length > 0 ? [`${selector} { ${declarations.join(" ")} }`] : [];
  });
  return rules.join("\n");
}
