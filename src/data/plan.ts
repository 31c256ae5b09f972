// A plan says how rows are computed. It is plain JSON, so a view can store it and any engine process can run it.
import { hash } from "node:crypto";
import type { ReadOptions } from "./files/options.ts";

/** A hidden column that orders the rows as their source does. */
export const ROW_INDEX_COLUMN = "vitrine:row";
const WRITTEN_PREFIX = "vitrine:written:";

/**
 * Returns the name of the hidden JSON column that holds the values of column `name` as they were written, such as
 * `"5 €"` for the decimal 5. Rows are read with those values. SQL `NULL` in it means that the record lacked the field.
 */
export const getWrittenColumnName = (name: string) => WRITTEN_PREFIX + name;

export const isHiddenColumn = (name: string) => name === ROW_INDEX_COLUMN || name.startsWith(WRITTEN_PREFIX);

export interface FileVersion {
  /** A real path that the caller may read. */
  path: string;
  /** Changes whenever the file's content does. */
  version: string;
  size: number;
}

/** One file, or the files of a glob, united by column name. */
export interface FileSource {
  type: "file";
  files: FileVersion[];
  options: ReadOptions;
}

/** Rows that cannot be fetched again, such as inline data or a tool's answer. */
export interface TextSource {
  type: "text";
  /** `json` is a list of records or `{columns, rows}`. */
  format: "json" | "csv";
  text: string;
  options: ReadOptions;
}

export interface QueryInput {
  nodeId: string;
  /** Exposes the input's written columns, and `ROW_INDEX_COLUMN`. */
  withHiddenColumns?: boolean;
}

/** A value that is bound to a parameter. Lists are bound item by item. */
export type ParameterValue = string | number | boolean | null;

export interface Query {
  type: "query";
  /** One SELECT. A caller's text must have passed `checkSql`. */
  sql: string;
  /** The tables of `sql`, by name. */
  inputs: Record<string, QueryInput>;
  /** By the names that `createParameters` gave. */
  parameters: Record<string, ParameterValue>;
  /** Whether `sql` selects `ROW_INDEX_COLUMN`. */
  hasRowIndex?: boolean;
  /** The IANA zone in which instants are bucketed and printed. The default is UTC. */
  timeZone?: string;
  /** Differs for each run of a query whose result is not determined by its inputs, so that it is never cached. */
  nonce?: string;
}

export type PlanNode = (FileSource | TextSource | Query) & {
  /** A hash of the node, and so of all that it reads. */
  id: string;
};

/** Each node follows its inputs. The last one is the result. */
export type Plan = readonly PlanNode[];

const hashJson = (value: unknown) => hash("sha256", JSON.stringify(value)).slice(0, 24);

export function getRootNode(plan: Plan): PlanNode {
  const root = plan.at(-1);
  if (!root) throw new Error("The plan has no node.");
  return root;
}

/** Returns the plan of `node`, which reads the results of `inputPlans`. */
export function createPlan(node: FileSource | TextSource | Query, inputPlans: readonly Plan[] = []): Plan {
  const inputNodes = new Map(inputPlans.flat().map((input) => [input.id, input]));
  return [...inputNodes.values(), { ...node, id: hashJson(node) }];
}

/** Collects a query's parameters. A name is a hash of its value, so the nodes of a plan never disagree on one. */
export function createParameters() {
  const values: Record<string, ParameterValue> = {};
  return {
    values,
    /** Returns the placeholder that stands for `value`. */
    bind(value: ParameterValue): string {
      const name = `p${hashJson(value)}`;
      values[name] = value;
      return `$${name}`;
    },
  };
}

export const quoteIdentifier = (name: string) => `"${name.replaceAll('"', '""')}"`;

/** For the arguments of table functions and DDL, which take no parameters. */
export const quoteLiteral = (text: string) => `'${text.replaceAll("'", "''")}'`;
