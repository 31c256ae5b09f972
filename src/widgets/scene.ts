// The protocol between the server and the frame.
import type { JsonObject } from "../common/json.ts";
import type { TreeNode } from "./tree.ts";

/**
 * All that the frame needs to show a view. A render's `structuredContent` is a scene with more fields, a
 * lean result carries one in `_meta[SCENE_META_KEY]`, and the view tool returns one.
 */
export interface Scene {
  /** Absent when the view could not be stored, and in a preview. */
  viewId?: string;
  /** Set when `viewId` is a derived view: the view that it can be derived from again. */
  baseViewId?: string;
  /** Changes when an action overwrites the view. A request for a slice names it, and is refused if it is stale. */
  revision?: number;
  tree: TreeNode;
  /** The styles of the theme and of stored kinds. The frame holds the base stylesheet itself. */
  css: string;
  /** Data that live marks point to and that no other field holds. */
  sources?: unknown[];
  load?: ActionDescriptor;
  loads?: ActionDescriptor[];
  /** Origins whose images show without asking. */
  imageOrigins?: string[];
  /** How a dashboard runs again: call `tool` with `{viewId, keys?}`, which yields a derived view. */
  refresh?: {
    tool: string;
    everySeconds?: number;
    renderedAt: number;
    /** The applied value of each filter. */
    keys?: JsonObject;
    /** In a derived view, the values that the filters have in the base view. */
    baseKeys?: JsonObject;
  };
  /** Present when the result was cut for size. The view tool has the whole scene. */
  truncated?: Truncation[];
}

export interface Truncation {
  path: string;
  unit: "items" | "keys" | "characters" | "nodes";
  kept: number;
  total: number;
}

/** The JSON in an element's `data-wg-action`. */
export interface ActionDescriptor {
  id: string;
  kind?: "http" | "prompt";
  args?: JsonObject;
  text?: string;
  disabled?: "scope" | "unresolved";
  /** The kind that declares the binding. */
  widget?: string;
  at?: string;
  cell?: string;
}

export const SCENE_META_KEY = "vitrine/scene";

/**
 * The read-only app tool that serves stored views. `{viewId}` asks for the scene, and `{viewId, revision, live, query}`
 * for a slice of the live source with that id. The answer is JSON text in parts, so none outgrows a host's cap.
 */
export const VIEW_TOOL = "get_view";

export interface ViewPart {
  text: string;
  parts: number;
  /** Changes when the view is overwritten. Parts of different revisions do not belong together. */
  revision: number;
}

/** Names the view in a result's text, for hosts that strip everything else. */
export function formatViewLine(viewId: string, link?: string): string {
  return link ? `View ${viewId}: ${link}` : `View ${viewId}.`;
}

/** The last mention counts, because a title from the user's data may come before ours. */
export function findViewId(text: string): string | undefined {
  return [...text.matchAll(/(?:^|\s)View (vw_[0-9a-f]{32})[:.]/g)].at(-1)?.[1];
}
