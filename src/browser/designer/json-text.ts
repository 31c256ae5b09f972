// Formats, parses and edits JSON text for the editors.
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { getErrorMessage } from "../../common/errors.ts";
import { getAtPath, isRecord } from "../../common/json.ts";
import { isRawNumber, parseLosslessJson } from "../../common/lossless-json.ts";

export type JsonPath = (string | number)[];

/** A problem's message and its character range in the text. */
export interface Diagnostic {
  from: number;
  to: number;
  message: string;
}

const MAX_LINE_LENGTH = 62;

/** Formats `value` as indented JSON. Objects and arrays that fit in `MAX_LINE_LENGTH` stay on one line. */
export function formatJson(value: unknown, indent = "", keyPrefix = ""): string {
  if (typeof value !== "object" || value === null || isRawNumber(value))
    return JSON.stringify(value) ?? "null";
  const isArray = Array.isArray(value);
  const innerIndent = `${indent}  `;
  const items = Object.entries(value)
    .filter(([, item]) => isArray || item !== undefined)
    .map(([key, item]) => {
      const name = isArray ? "" : `${JSON.stringify(key)}: `;
      return name + formatJson(item, innerIndent, name);
    });
  if (items.length === 0) return isArray ? "[]" : "{}";
  const line = isArray ? `[${items.join(", ")}]` : `{ ${items.join(", ")} }`;
  if ((indent + keyPrefix + line).length <= MAX_LINE_LENGTH && !line.includes("\n")) return line;
  const lines = `\n${innerIndent}${items.join(`,\n${innerIndent}`)}\n${indent}`;
  return isArray ? `[${lines}]` : `{${lines}}`;
}

function describeSyntaxError(text: string, cause: unknown): Diagnostic {
  const errors: ParseError[] = [];
  try {
    parseTree(text, errors, { disallowComments: true });
  } catch {
    // Stack overflow on deeply nested input. The message of `cause` is used instead.
  }
  const [firstError] = errors;
  if (!firstError) return { from: 0, to: 0, message: getErrorMessage(cause) };
  const description = printParseErrorCode(firstError.error).replace(
    /\B[A-Z]/g,
    (letter) => ` ${letter.toLowerCase()}`,
  );
  const line = text.slice(0, firstError.offset).split("\n").length;
  return {
    from: firstError.offset,
    to: firstError.offset + firstError.length,
    message: `${description} on line ${line}.`,
  };
}

/** For blank `text`, both `value` and `syntaxError` are undefined. */
export function parseJsonText(text: string): { value?: unknown; syntaxError?: Diagnostic } {
  if (text.trim() === "") return {};
  try {
    return { value: parseLosslessJson(text) };
  } catch (error) {
    return { syntaxError: describeSyntaxError(text, error) };
  }
}

/** Extracts the JSON from the Markdown code fences in `pastedText`. Multiple blocks are merged into one array. */
export function stripCodeFences(pastedText: string): string {
  const text = pastedText.replace(/\r\n?/g, "\n").trim();
  const blocks = text
    .split(/^[ \t]*(?:```|~~~).*$/m)
    .filter((_, index) => index % 2 === 1)
    .map((block) => block.trim())
    .filter((block) => /^[[{]/.test(block));
  if (blocks.length <= 1) return blocks[0] ?? text;
  const items = blocks.map((block) => block.replace(/^\[(.*)\]$/s, "$1").trim()).filter(Boolean);
  return `[\n${items.join(",\n")}\n]`;
}

/**
 * Returns the deepest descendant of `node` on `path`. Segments are separated by dots, which a key may also
 * contain.
 */
function findDeepestNode(node: Node, path: string): Node {
  const segments = (node.children ?? []).map((child, index) =>
    node.type === "array"
      ? { key: String(index), child }
      : { key: String(child.children?.[0]?.value), child: child.children?.[1] },
  );
  const [segment] = segments
    .filter(({ key }) => path === key || path.startsWith(`${key}.`))
    .sort((a, b) => b.key.length - a.key.length);
  return segment?.child ? findDeepestNode(segment.child, path.slice(segment.key.length + 1)) : node;
}

export function locateProblems(text: string, problems: { path: string; message: string }[]): Diagnostic[] {
  const root = problems.length > 0 && parseTree(text);
  if (!root) return [];
  return problems.map(({ path, message }) => {
    const node = findDeepestNode(root, path);
    if (!node.children) return { from: node.offset, to: node.offset + node.length, message };
    // For an object or array, only its key and opening bracket are underlined, to keep the text readable.
    const from = node.parent?.type === "property" ? node.parent.offset : node.offset;
    return { from, to: node.offset + 1, message };
  });
}

/** Returns a copy of `container` with `value` at the path. An undefined `value` removes the property or item. */
export function setValueAtPath(container: unknown, [segment, ...rest]: JsonPath, value: unknown): unknown {
  if (segment === undefined) return value;
  const child = setValueAtPath(getAtPath(container, [segment]), rest, value);
  if (Array.isArray(container))
    return container.toSpliced(Number(segment), 1, ...(child === undefined ? [] : [child]));
  const fields = Object.entries({ ...(isRecord(container) && container), [segment]: child });
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}
