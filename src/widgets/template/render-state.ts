// Loops multiply a small template by large data, so every render operation consumes a budget.

import type { Note } from "../../common/notes.ts";
import { toText } from "../../common/text.ts";
import type { RenderContext, RenderReport } from "../kind.ts";
import { markFormatted } from "../localize.ts";
import type { TextPart, TreeElement } from "../tree.ts";

export const MAX_RENDER_NODES = 50_000;
const MAX_RENDER_CHARACTERS = 8_000_000;

export interface RenderState {
  context: RenderContext;
  /** The remaining budgets. A negative one is exhausted. */
  remainingNodes: number;
  remainingCharacters: number;
  remainingEmbedSize: number;
  /** The input and output of embedded widgets, measured only if another embed follows. */
  unmeasuredEmbeds: unknown[];
  output: TemplateOutput;
}

/** What the template being rendered has drawn so far. */
export interface TemplateOutput {
  /** The elements that hold formatted text. */
  markedElements: TreeElement[];
  /** The items drawn by the outermost `each` nodes. */
  itemCount: number;
  loopDepth: number;
  /** The `each` that the budget interrupted. */
  truncation?: { shownCount: number; totalCount: number };
  embeddedKinds: Set<string>;
  /** By `modelText`, since a loop repeats them. */
  notes: Map<string, Note>;
}

const MAX_NOTES = 20;

export function addNote({ output }: RenderState, note: Note): void {
  if (output.notes.size < MAX_NOTES) output.notes.set(note.modelText, note);
}

const renderStates = new WeakMap<RenderReport, RenderState>();

/** The templates of one group or dashboard share a budget. */
export function startTemplateRender(context: RenderContext): RenderState {
  const output: TemplateOutput = {
    markedElements: [],
    itemCount: 0,
    loopDepth: 0,
    embeddedKinds: new Set(),
    notes: new Map(),
  };
  const state = renderStates.get(context.report) ?? {
    context,
    remainingNodes: MAX_RENDER_NODES,
    remainingCharacters: MAX_RENDER_CHARACTERS,
    remainingEmbedSize: 2_000_000,
    unmeasuredEmbeds: [],
    output,
  };
  renderStates.set(context.report, state);
  state.context = context;
  state.output = output;
  return state;
}

export function isBudgetExhausted(state: RenderState): boolean {
  return state.remainingNodes < 0 || state.remainingCharacters < 0;
}

/** Consumes one node of the budget, and returns whether the node may be rendered. */
export function tryConsumeNode(state: RenderState): boolean {
  return --state.remainingNodes >= 0 && state.remainingCharacters >= 0;
}

/**
 * Converts `value` to a string and subtracts its length from `remainingCharacters`. `null` and `undefined` give `""`.
 */
export function consumeText(value: unknown, state: RenderState): string {
  if (value === undefined || value === null || state.remainingCharacters < 0) return "";
  const text = toText(value);
  state.remainingCharacters -= text.length;
  return text;
}

// A formatted bind yields plain text in HTML. Its value reaches the frame as a mark on the parent element.

const PLACEHOLDER_TAG = "#text";
/** A form submits the text of these elements, so it must not depend on the reader's locale. */
const SUBMITTED_TAGS = new Set(["option", "textarea"]);

/** Returns a node that stands for `text` until `inlinePlaceholders` runs on its parent. */
export function createPlaceholder(text: string, parts: TextPart[]): TreeElement {
  return { tag: PLACEHOLDER_TAG, children: [text], formatted: { 0: parts } };
}

export function isPlaceholder({ tag }: TreeElement): boolean {
  return tag === PLACEHOLDER_TAG;
}

/** Replaces the placeholders among the children of `element` with their text, and returns `element`. */
export function inlinePlaceholders(element: TreeElement, state: RenderState): TreeElement {
  const { children, tag } = element;
  for (let index = 0; children && index < children.length; index++) {
    const child = children[index];
    if (typeof child !== "object" || !isPlaceholder(child)) continue;
    children[index] = child.children?.[0] ?? "";
    if (!SUBMITTED_TAGS.has(tag)) markFormatted(element, index, child.formatted?.[0] ?? []);
  }
  if (element.formatted) state.output.markedElements.push(element);
  return element;
}
