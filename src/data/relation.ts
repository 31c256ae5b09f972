import type { JsonObject } from "../common/json.ts";
import type { Grid } from "../widgets/rows.ts";
import type { Plan } from "./plan.ts";

export type ValueType = "number" | "date" | "boolean" | "text" | "mixed";

export interface Column {
  name: string;
  /** DuckDB's name of the type, such as `DECIMAL(18,2)`. Mixed and nested values are `JSON`. */
  sqlType: string;
  /** A `date` may also be `VARCHAR`, as the period `2026-03` is. */
  type: ValueType;
  /** Whether it has a written column. */
  hasWrittenValues?: boolean;
  /** It holds means, extremes, ratios or the like, whose sum means nothing. */
  isNonAdditive?: boolean;
}

export interface RelationHead {
  columns: readonly Column[];
  rowCount: number;
  /** The first rows, or all of them. `undefined` is a field that the record lacked. */
  rows: readonly unknown[][];
}

/** The value of a key that holds rows: a plan for the engine, and its first rows. It never changes. */
export class Relation implements RelationHead {
  readonly plan: Plan;
  readonly columns: readonly Column[];
  readonly rowCount: number;
  readonly rows: readonly unknown[][];
  #grid: Grid | undefined;
  readonly #recordsByCount = new Map<number, JsonObject[]>();

  constructor(plan: Plan, { columns, rowCount, rows }: RelationHead) {
    this.plan = plan;
    this.columns = columns;
    this.rowCount = rowCount;
    this.rows = rows;
  }

  /** Whether `rows` holds every row. Otherwise the rest is read with a query. */
  get isComplete(): boolean {
    return this.rows.length === this.rowCount;
  }

  #assertLoaded(rowCount: number): void {
    if (rowCount > this.rows.length)
      throw new Error(`${rowCount} rows were requested of a relation that has loaded ${this.rows.length}.`);
  }

  /** Returns the first `limit` rows as records. The same array is returned each time, and must not be changed. */
  toRecords(limit = this.rowCount): JsonObject[] {
    const count = Math.min(limit, this.rowCount);
    this.#assertLoaded(count);
    const toRecord = (row: unknown[]) =>
      Object.fromEntries(
        this.columns.map(({ name }, index) => [name, row[index]]).filter(([, value]) => value !== undefined),
      );
    return this.#recordsByCount.getOrInsertComputed(count, () => this.rows.slice(0, count).map(toRecord));
  }

  /** Unlike records, a grid keeps a column called 2024 at its index, and the columns of an empty result. */
  toGrid(): Grid {
    this.#assertLoaded(this.rowCount);
    // JSON has no `undefined`, and a table shows a missing cell as it shows empty text.
    const toCells = (row: unknown[]) => row.map((value) => (value === undefined ? "" : value));
    this.#grid ??= { columns: this.columns.map(({ name }) => name), rows: this.rows.map(toCells) };
    return this.#grid;
  }
}
