// What the clauses of one query share while they are compiled: its tables, parameters and statistics.
import type { Note } from "../../common/notes.ts";
import { createQueryPlan, type EngineCall, openRelation } from "../open-relation.ts";
import { createParameters, type Plan } from "../plan.ts";
import type { Relation } from "../relation.ts";
import type { StepCall } from "../step.ts";

export type QueryCall = EngineCall & Pick<StepCall, "timeZone" | "note">;

/** A value that a note needs. It is read while the query runs. */
export interface Statistic<Value = never> {
  /** A SELECT of one value. */
  sql: string;
  createNotes(value: Value): Note[];
}

export function createQueryContext(call: QueryCall) {
  const parameters = createParameters();
  const relationsByAlias = new Map<string, Relation>();
  const rowsBySql = new Map<string, Promise<readonly unknown[][]>>();

  /** The plan has only the tables and parameters that `sql` names, so that other filters reuse its cached result. */
  function createPlan(sql: string, hasRowIndex = false): Plan {
    const names = new Set(sql.match(/\w+/g));
    const inputs = [...relationsByAlias]
      .filter(([alias]) => names.has(alias))
      .map(([alias, { plan }]) => [alias, { plan, withHiddenColumns: true }]);
    const values = Object.fromEntries(Object.entries(parameters.values).filter(([name]) => names.has(name)));
    return createQueryPlan(
      { sql, parameters: values, hasRowIndex, timeZone: call.timeZone },
      Object.fromEntries(inputs),
    );
  }

  function readRows(sql: string, maxRowCount = 1): Promise<readonly unknown[][]> {
    return rowsBySql.getOrInsertComputed(sql, async () => {
      const { relation } = await openRelation(call, createPlan(`${sql} LIMIT ${maxRowCount}`), maxRowCount);
      return relation.rows;
    });
  }

  return {
    call,
    bind: parameters.bind,
    /** Returns a placeholder with a type, which DuckDB cannot infer in every position. */
    bindText: (text: string) => `${parameters.bind(text)}::VARCHAR`,
    createPlan,
    readRows,

    /** Returns the alias under which SQL reads `relation`. */
    addTable(relation: Relation): string {
      const alias = `input${relationsByAlias.size}`;
      relationsByAlias.set(alias, relation);
      return alias;
    },

    /** Small inputs take one request for all statistics. Large ones take one each, so that each is cached on its own. */
    async readStatistics(statistics: readonly Statistic[]): Promise<Note[]> {
      if (statistics.length === 0) return [];
      const isSmall = relationsByAlias.values().every(({ isComplete }) => isComplete);
      const batches = isSmall ? [statistics] : statistics.map((statistic) => [statistic]);
      const notes = batches.map(async (batch) => {
        const [values = []] = await readRows(
          `SELECT ${batch.map(({ sql }, index) => `(${sql}) AS s${index}`)}`,
        );
        return batch.flatMap(({ createNotes }, index) => createNotes(values[index] as never));
      });
      return (await Promise.all(notes)).flat();
    },
  };
}

export type QueryContext = ReturnType<typeof createQueryContext>;
