// A column with any zoned value holds instants. Its values without a zone are stored as UTC, and keep their written text.
import type { Column } from "./relation.ts";

/** Matches the end of a written time that has a zone. */
const ZONE_PATTERN = "(?i):\\d\\d([.,]\\d+)? ?([ap]\\.?m\\.?)? ?(Z|UTC|GMT|(UTC|GMT)?[-+]\\d\\d(:?\\d\\d)?)$";

export const createHasZoneSql = (textSql: string) => `regexp_matches(${textSql}, '${ZONE_PATTERN}')`;

export const isInstant = ({ sqlType }: Pick<Column, "sqlType">) => sqlType === "TIMESTAMP WITH TIME ZONE";

/** ICU's conversion is several times slower than arithmetic, so UTC does without it. */
export const toUtcSql = (instantSql: string) => `make_timestamp(epoch_us(${instantSql}))`;

/** Returns the ISO 8601 text of `dateSql`, which has the type of `column`. An instant is printed in UTC. */
export function toIsoTextSql(dateSql: string, column: Pick<Column, "sqlType">): string {
  return isInstant(column)
    ? `(replace(${toUtcSql(dateSql)}::VARCHAR, ' ', 'T') || 'Z')`
    : `replace(${dateSql}::VARCHAR, ' ', 'T')`;
}
