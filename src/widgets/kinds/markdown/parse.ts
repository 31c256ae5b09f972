import type { MarkdownIt, Token } from "markdown-it";
import { MAX_DEPTH } from "../../../common/json.ts";
import type { Note } from "../../../common/notes.ts";
import { pluralizeCount, toText } from "../../../common/text.ts";
import { renderImage, renderLink } from "../../elements.ts";
import { el, type TreeElement, type TreeNode } from "../../tree.ts";
import { isSafeImage, isSafeLink } from "../../url.ts";

/** `basic` has only paragraphs, emphasis, code spans, links and lists. Other syntax stays as it was typed. */
type Dialect = "full" | "basic";

const BASIC_RULES = ["emphasis", "backticks", "link", "list", "newline", "escape", "entity"];
const parsers: Partial<Record<Dialect, MarkdownIt>> = {};

/** Rendering is synchronous, so this is `require` rather than `import()`. It keeps the parser out of start-up, and only a server calls it. */
function loadParser(dialect: Dialect): MarkdownIt {
  const { createRequire } = process.getBuiltinModule("node:module");
  const Parser: typeof import("markdown-it").default = createRequire(import.meta.url)("markdown-it");
  const loaded = dialect === "basic" ? new Parser("zero").enable(BASIC_RULES) : new Parser({ html: false });
  // URLs are validated below, with the rules that all widgets share.
  loaded.validateLink = () => true;
  return loaded;
}

/** Returns a token's URL, or `""` once the document's URL length budget is exhausted. */
type ReadUrl = (token: Token, attribute: string) => string;

function toPlainText(tokens: Token[]): string {
  return tokens.map((token) => (token.children ? toPlainText(token.children) : token.content)).join("");
}

function renderLeafToken(token: Token, readUrl: ReadUrl): TreeNode {
  switch (token.type) {
    case "softbreak":
      return "\n";
    case "hardbreak":
    case "hr":
      return el(token.tag);
    case "code_inline":
      return el("code", { class: "wg-code" }, [token.content]);
    case "code_block":
    case "fence":
      return el("pre", undefined, [el("code", undefined, [token.content])]);
    case "image": {
      const [source, alt] = [readUrl(token, "src"), toPlainText(token.children ?? [])];
      return isSafeImage(source) ? renderImage(source, alt) : alt;
    }
    default:
      return token.content;
  }
}

/** The element that an opening token adds around `children`, or nothing if they belong to its parent. */
function renderContainerToken(token: Token, children: TreeNode[], readUrl: ReadUrl): TreeElement | undefined {
  if (token.hidden) return undefined;
  if (token.tag === "a") {
    const href = readUrl(token, "href");
    return isSafeLink(href) ? renderLink(href, children) : undefined;
  }
  if (token.tag === "table") {
    return el("div", { class: "wg-markdown-scroll", tabindex: "0" }, [el("table", undefined, children)]);
  }
  const start = token.attrGet("start");
  if (start !== null) return el(token.tag, { start: String(start) }, children);
  const align = /center|right/.exec(toText(token.attrGet("style")))?.[0];
  return el(token.tag, align ? { "data-align": align } : undefined, children);
}

/** A run of this length without a digit is no figure, so it may break at any character. */
const LONG_WORD = /[^\s\d]{20}/;

function hasLongWord(node: TreeNode): boolean {
  return typeof node === "string" ? LONG_WORD.test(node) : (node.children ?? []).some(hasLongWord);
}

function markLongWords(cell: TreeNode | undefined): void {
  if (typeof cell === "object" && hasLongWord(cell)) cell.attrs = { ...cell.attrs, "data-layout": "prose" };
}

/** Counts the table rows that have text past the header's last column, which the parser drops. */
function countOverlongRows(source: string, tokens: Token[]): number {
  let lines: string[] | undefined;
  let columnCount = 0;
  let rowCount = 0;
  for (const { type, map } of tokens) {
    if (type === "table_open") columnCount = 0;
    if (type === "th_open") columnCount++;
    if (type !== "tr_open" || !map || columnCount === 0) continue;
    lines ??= source.split(/\r\n?|\n/);
    const cells = (lines[map[0]] ?? "").replace(/^[\s>]*\|?/, "").split(/(?<!\\)\|/);
    if (cells.slice(columnCount).some((cell) => cell.trim() !== "")) rowCount++;
  }
  return rowCount;
}

function describeOmissions(
  source: string,
  tokens: Token[],
  maxNesting: number,
  isUrlBudgetExhausted: boolean,
): Note[] {
  const notes: Note[] = [];
  const addNote = (code: string, readerText: string, advice: string) =>
    notes.push({ code, severity: "warning", readerText, modelText: `${readerText} ${advice}` });
  const rowCount = countOverlongRows(source, tokens);
  if (rowCount > 0) {
    const readerText = `Cells past the last column are not shown in ${pluralizeCount(rowCount, "table row")}.`;
    addNote(
      "CELLS_OMITTED",
      readerText,
      "Give each row as many cells as the header, and write | in a cell as \\|.",
    );
  }
  if (tokens.some(({ level, nesting, block }) => block && nesting > 0 && level >= maxNesting - 1)) {
    addNote("NESTING_TOO_DEEP", "Deeply nested text is not shown.", "Nest fewer lists and quotes.");
  }
  if (isUrlBudgetExhausted) {
    addNote(
      "LINKS_OMITTED",
      "Some links and images are shown as text.",
      "Their addresses are too long in total.",
    );
  }
  return notes;
}

/** CommonMark with tables and strikethrough, as a tree, with notes on what it omits. HTML in the source stays text. */
export function parseMarkdown(
  source: string,
  dialect: Dialect = "full",
): { nodes: TreeNode[]; notes: Note[] } {
  const parser = parsers[dialect] ?? loadParser(dialect);
  parsers[dialect] = parser;
  // One long reference, used many times, would otherwise grow the result with the square of the source.
  let remainingUrlLength = 100_000 + 4 * source.length;
  const readUrl: ReadUrl = (token, attribute) => {
    const url = toText(token.attrGet(attribute));
    remainingUrlLength -= url.length;
    return remainingUrlLength < 0 ? "" : url;
  };

  const root: TreeNode[] = [];
  const open = [root];
  const tokens = parser
    .parse(source, {})
    .flatMap((token) => (token.type === "inline" && token.children) || token);
  for (const token of tokens) {
    const siblings = open.at(-1) ?? root;
    if (token.type === "th_close" || token.type === "td_close") markLongWords(open.at(-2)?.at(-1));
    if (token.nesting < 0) open.pop();
    else if (token.nesting === 0) siblings.push(renderLeafToken(token, readUrl));
    else {
      const children: TreeNode[] = [];
      const element = open.length < MAX_DEPTH ? renderContainerToken(token, children, readUrl) : undefined;
      if (element) siblings.push(element);
      open.push(element ? children : siblings);
    }
  }
  return {
    nodes: root,
    notes: describeOmissions(source, tokens, parser.options.maxNesting, remainingUrlLength < 0),
  };
}
