import type { ComponentChildren } from "preact";
import { toSentenceCase } from "./page.tsx";

interface TableProps<Row> {
  rows: Row[];
  getRowKey(row: Row): string;
  /** Maps each column heading to its cell renderer. */
  columns: Record<string, (row: Row) => ComponentChildren>;
  renderActions?(row: Row): ComponentChildren;
  emptyState: ComponentChildren;
}

export function Table<Row>({ rows, getRowKey, columns, renderActions, emptyState }: TableProps<Row>) {
  if (rows.length === 0) return <>{emptyState}</>;
  return (
    <table>
      <thead>
        <tr>
          {Object.keys(columns).map((heading) => (
            <th key={heading}>{toSentenceCase(heading)}</th>
          ))}
          {renderActions && <td />}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={getRowKey(row)}>
            {Object.entries(columns).map(([heading, renderCell]) => (
              <td key={heading} data-heading={toSentenceCase(heading)}>
                {renderCell(row)}
              </td>
            ))}
            {renderActions && (
              <td>
                <div class="row tools">{renderActions(row)}</div>
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

const relativeTimeFormat = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const TIME_UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function RelativeTime({ time }: { time: number | string }) {
  const date = new Date(time);
  const ageMs = Date.now() - date.getTime();
  const [unit, unitMs = 1] = TIME_UNITS.find(([, unitMs]) => ageMs >= unitMs) ?? [];
  return (
    <time class="muted" dateTime={date.toISOString()} title={date.toLocaleString()}>
      {unit ? relativeTimeFormat.format(-Math.floor(ageMs / unitMs), unit) : "just now"}
    </time>
  );
}
