// The widgets, actions and servers that a dashboard's parameters name. No step runs.
import { getAtPath, getOwn, isRecord, type JsonObject, unwrapJson } from "../common/json.ts";
import { mapJsonLeaves } from "../common/lossless-json.ts";
import { DEFAULT_PROJECT } from "../store/accounts.ts";
import type { ServerName } from "../store/servers.ts";
import { getCellFilters } from "./cells/filters.ts";
import { type Cell, getLayoutCells, parseLayout } from "./layout.ts";
import type { AnyWidget } from "./modules/define.ts";
import type { ViewParams } from "./params.ts";

export interface Dependency {
  type: "widget" | "action" | "server";
  /** For a server, the result of `formatServerName`. */
  name: string;
  /** Where the dashboard names it, such as `layout.rows.0.row.1` or `steps.2`. */
  path: string;
  /** A widget's data, unless a step produces it, or the args of the step that calls an action or a server. */
  input?: unknown;
  /** Set if the name comes from a module widget's props or source text, so that widget may not embed it. */
  isInferred?: true;
}

/** Maps the id of a module's widget to the kinds that it embeds. */
export type EmbeddedKinds = Record<string, string[]>;

/** The kinds that the source of `widget.render` names as a literal, as `<Widget kind="order-card" />` does. */
export function findEmbeddedKinds(widget: AnyWidget): string[] {
  const matches = String(widget.render).matchAll(/\bkind["']?\s*[:=]\s*["'`]([\w.-]+)["'`]/g);
  return [...new Set([...matches].map(([, kind = ""]) => kind))];
}

/** The name that `mcp:call` takes: the id, prefixed by the project unless that is the default one. */
export function formatServerName({ projectId, id }: ServerName): string {
  return projectId === DEFAULT_PROJECT ? id : `${projectId}/${id}`;
}

export function isKeyReference(value: unknown): value is { $key: string; path?: unknown } {
  return isRecord(value) && typeof value.$key === "string";
}

/** Whether `value` depends on a key, at any depth. */
export function containsKeyReference(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return isKeyReference(value) || Object.values(value).some(containsKeyReference);
}

/** Replaces `value` by the starting key that it refers to. A reference to any other key is returned unchanged. */
function resolveReference(value: unknown, keys: JsonObject): unknown {
  if (!isKeyReference(value)) return value;
  const path = String(value.path ?? "")
    .split(".")
    .filter(Boolean);
  return getAtPath(keys, [value.$key, ...path]) ?? value;
}

function findCellDependencies({ widget, props, path }: Cell, keys: JsonObject): Dependency[] {
  const resolve = (value: unknown) => resolveReference(value, keys);
  const createDependency = (name: string, path: string, data?: unknown): Dependency => ({
    type: "widget",
    name,
    path,
    input: containsKeyReference(data) ? undefined : data,
  });
  const data = resolve(typeof props.from === "string" ? { $key: props.from } : props.data);
  const dependencies = [createDependency(widget, path, data)];

  if (widget === "group") {
    const items = resolve(getAtPath(unwrapJson(data), ["items"]));
    for (const [index, item] of (Array.isArray(items) ? items.map(resolve) : []).entries()) {
      const [kind, itemData] = ["kind", "data"].map((field) => resolve(getAtPath(item, [field])));
      if (typeof kind !== "string") continue;
      dependencies.push(createDependency(kind, `${path}.props.data.items.${index}`, itemData));
    }
  }
  // A module's widget has an id with a colon. Its code may embed a kind that its props name.
  if (widget.includes(":")) {
    const resolvedProps = Object.fromEntries(
      Object.entries(props).map(([name, prop]) => [name, resolve(prop)]),
    );
    mapJsonLeaves(resolvedProps, (leaf, leafPath) => {
      if (
        typeof leaf === "string" &&
        /(kind|widget)s?$/i.test(leafPath.findLast((key) => !/^\d+$/.test(key)) ?? "")
      ) {
        dependencies.push({
          type: "widget",
          name: leaf,
          path: [path, "props", ...leafPath].join("."),
          isInferred: true,
        });
      }
      return leaf;
    });
  }
  return dependencies;
}

/** The values that `argument` can take: itself, or its key's starting value and the options of that key's filter. */
function listArgumentValues(argument: unknown, keys: JsonObject, cells: Cell[]): string[] {
  const filters = isKeyReference(argument)
    ? cells.flatMap(getCellFilters).filter(({ name }) => name === argument.$key)
    : [];
  const values = [
    resolveReference(argument, keys),
    ...filters.flatMap(({ value, options = [] }) => [value, ...options.map((option) => option.value)]),
  ];
  return [...new Set(values)].filter((value) => typeof value === "string");
}

const STEP_DEPENDENCY_TYPES = { "action:run": "action", "mcp:call": "server" } as const;

export function findDependencies({
  layout,
  keys = {},
  steps = [],
  embeddedKinds = {},
}: ViewParams & { embeddedKinds?: EmbeddedKinds }): Dependency[] {
  const cells = getLayoutCells(parseLayout(layout).pages);
  const stepIds = new Set(steps.map(({ id }) => id));
  // A step overwrites the starting key of its id.
  const fixedKeys = Object.fromEntries(Object.entries(keys).filter(([name]) => !stepIds.has(name)));
  const stepDependencies = steps.flatMap(({ step, args = {} }, index): Dependency[] => {
    const type = getOwn(STEP_DEPENDENCY_TYPES, step);
    if (!type) return [];
    return listArgumentValues(args[type], fixedKeys, cells).map((name) => ({
      type,
      name,
      path: `steps.${index}`,
      input: args,
    }));
  });
  const embeds = cells.flatMap(({ widget, path }) =>
    (getOwn(embeddedKinds, widget) ?? []).map(
      (name): Dependency => ({ type: "widget", name, path, isInferred: true }),
    ),
  );
  return [...cells.flatMap((cell) => findCellDependencies(cell, fixedKeys)), ...embeds, ...stepDependencies];
}
