import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { renderEmptyState, renderTitles } from "../../../widgets/elements.ts";
import { describeRange, drawBody, drawHeaders, getTableName } from "../../../widgets/kinds/table/draw.ts";
import { selectTable, type TableQuery, type TableSlice } from "../../../widgets/kinds/table/select.ts";
import { getReadOnlyReason } from "../actions/availability.ts";
import { refreshView } from "../refresh.ts";
import { state as frameState } from "../state.ts";
import { toVNode } from "../vnode.tsx";
import { type LiveKind, type LiveProps, useSlice } from "./live-kind.ts";
import { Pager, SearchBox, SortHeader } from "./table-controls.tsx";
import { useCsvExport } from "./table-export.tsx";
import { useOverflowHint } from "./table-overflow.tsx";

const SEARCH_DEBOUNCE_MS = 150;
/** A search of at most this many local rows is not debounced. */
const MAX_INSTANT_SEARCH_ROWS = 20_000;

/** Cycles the sort order of `column`: ascending, descending, unsorted. */
function cycleSortOrder({ search, sort, descending }: TableQuery, column: string): TableQuery {
  if (sort !== column) return { search, sort: column };
  return descending ? { search } : { search, sort, descending: true };
}

/** Stores the table's query. A change of `filterKey` resets the page and keeps the sort and search. */
function useTableQuery(filterKey: string) {
  const [state, setState] = useState<{ query: TableQuery; filterKey: string }>({ query: {}, filterKey });
  const current =
    state.filterKey === filterKey ? state : { query: { ...state.query, page: undefined }, filterKey };
  if (current !== state) setState(current);
  const updateQuery = (update: (query: TableQuery) => TableQuery) =>
    setState((previous) => ({ ...previous, query: update(previous.query) }));
  return [current.query, updateQuery] as const;
}

function Table(props: LiveProps<TableSlice>) {
  const { mark, source, locale, filters = {} } = props;
  const [query, updateQuery] = useTableQuery(JSON.stringify(filters));
  const addLocale = (tableQuery: TableQuery) => (tableQuery.search ? { ...tableQuery, locale } : tableQuery);
  const { slice, sliceQuery, isPending, error, isOutdated, retry } = useSlice(source, addLocale(query));
  const searchInputRef = useRef<HTMLInputElement>(null);
  // Reads the input directly, because its latest text may still be debounced.
  const exporter = useCsvExport(props, () =>
    addLocale({ ...query, search: searchInputRef.current?.value.trim() || undefined }),
  );
  const scrollerRef = useRef<HTMLDivElement>(null);
  const overflowHint = useOverflowHint(scrollerRef);
  const { hints, meta } = mark;
  const body = useMemo(() => slice && toVNode(drawBody(slice, { hints, locale })), [slice, hints, locale]);

  // Scrolls to the top when `query` changes. A refresh keeps `query`, and so the scroll position.
  useLayoutEffect(() => {
    if (scrollerRef.current && Object.keys(query).length > 0) scrollerRef.current.scrollTop = 0;
  }, [query]);

  if (!slice) return <div class="wg-panel">{toVNode(renderEmptyState(error ?? "Loading…"))}</div>;
  const captionLines = renderTitles(meta, "table");
  const isInstantSearch = !source.initialSlice && slice.total <= MAX_INSTANT_SEARCH_ROWS;
  const handleSearch = (text: string) =>
    updateQuery((previous) => ({ ...previous, search: text || undefined, page: undefined }));
  /** After an error, `update` applies to the displayed slice's query, and may produce the failed query again. */
  function changeQuery(update: (query: TableQuery) => TableQuery): void {
    updateQuery((previous) =>
      update(error ? { ...sliceQuery, locale: undefined, search: previous.search } : previous),
    );
    if (error) retry();
  }

  return (
    <div class="wg-panel wg-table-panel" aria-busy={isPending}>
      <div class="wg-table-bar">
        {captionLines.length > 0 && (
          <div class="wg-table-caption">{captionLines.map((line) => toVNode(line))}</div>
        )}
        <div class="wg-table-tools">
          {(slice.total > 0 || query.search) && (
            <SearchBox
              inputRef={searchInputRef}
              debounceMs={isInstantSearch ? 0 : SEARCH_DEBOUNCE_MS}
              onSearch={handleSearch}
            />
          )}
          {slice.total > 0 && exporter.button}
        </div>
      </div>
      {exporter.notice}
      {/* biome-ignore lint/a11y/useSemanticElements: a scroll container is not a fieldset */}
      <div
        class="wg-table-scroll"
        ref={scrollerRef}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroll container must be focusable
        tabIndex={0}
        role="group"
        aria-label={getTableName(meta)}
      >
        <table class="wg-table" aria-label={getTableName(meta)}>
          <thead class="wg-table-head">
            <tr>
              {drawHeaders(slice, { hints, locale }).map((header, index) => {
                const name = slice.fields[index]?.name ?? "";
                const direction = sliceQuery.descending ? "descending" : "ascending";
                const sortDirection = sliceQuery.sort === name ? direction : undefined;
                const handleSort = () => changeQuery((previous) => cycleSortOrder(previous, name));
                return (
                  <SortHeader key={name} header={header} sortDirection={sortDirection} onSort={handleSort} />
                );
              })}
            </tr>
          </thead>
          {body}
        </table>
      </div>
      {overflowHint}
      {slice.matched === 0 &&
        toVNode(renderEmptyState(slice.total === 0 ? "No rows" : "No rows match your search"))}
      {error && (
        <div class="wg-table-notice">
          <span role="alert">These are not the rows that you asked for. {error}</span>
          {!(isOutdated && getReadOnlyReason(frameState)) && (
            <button type="button" class="wg-button" onClick={isOutdated ? () => refreshView() : retry}>
              {isOutdated ? "Refresh" : "Retry"}
            </button>
          )}
        </div>
      )}
      {slice.total > 0 && (
        <div class="wg-table-footer">
          <span role="status">{describeRange(slice, locale)}</span>
          <Pager
            page={slice.page}
            requestedPage={isPending ? (query.page ?? 0) : slice.page}
            pageCount={Math.ceil(slice.matched / slice.pageSize)}
            onPageChange={(page) => changeQuery((previous) => ({ ...previous, page: page || undefined }))}
          />
        </div>
      )}
    </div>
  );
}

export const liveTable: LiveKind<TableSlice> = { select: selectTable, Component: Table };
