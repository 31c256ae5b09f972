import { useState } from "preact/hooks";
import { getErrorMessage, hasErrorCode } from "../../../common/errors.ts";
import { toCsv, toCsvFileName } from "../../../widgets/kinds/table/csv.ts";
import { getTableName } from "../../../widgets/kinds/table/draw.ts";
import type { TableQuery, TableSlice } from "../../../widgets/kinds/table/select.ts";
import { isRepeatedClick } from "../actions/form-controls.ts";
import { downloadFile, openLink } from "../host-requests.ts";
import { Icon } from "../icon.tsx";
import { state } from "../state.ts";
import type { LiveProps, SliceSource } from "./live-kind.ts";

/** Returns the URL that streams an export which `error` refused as too large, if the view has a link. */
function getStreamUrl(
  error: unknown,
  { location }: SliceSource<TableSlice>,
  query: TableQuery,
  fileName: string,
): string | undefined {
  if (!location || !hasErrorCode(error, "TOO_LARGE") || error.path !== "query.all") return undefined;
  const viewUrl = state.context["vitrine/viewUrl"] ?? error.details.viewUrl;
  if (typeof viewUrl !== "string") return undefined;
  const { viewId, live, revision = "" } = location;
  const parameters = new URLSearchParams({
    live: `${live}`,
    revision: `${revision}`,
    query: JSON.stringify(query),
    name: fileName,
  });
  return new URL(`${viewId}/export.csv?${parameters}`, viewUrl).href;
}

/**
 * Exports all rows that match `getQuery()`, in its sort order. If the download fails, shows the CSV text for
 * copying. The source, notes and file name are captured at the click, even if the view changes before the
 * rows arrive.
 */
export function useCsvExport(
  { mark, source, filters, locale }: LiveProps<TableSlice>,
  getQuery: () => TableQuery,
) {
  const [isBusy, setIsBusy] = useState(false);
  const [failure, setFailure] = useState<{ message: string; fileName: string; csv?: string }>();

  async function exportCsv(event: MouseEvent): Promise<void> {
    if (isBusy || isRepeatedClick(event)) return;
    setIsBusy(true);
    setFailure(undefined);
    const query = getQuery();
    const fileName = toCsvFileName(getTableName(mark.meta), filters, query.search);
    let csv: string | undefined;
    try {
      csv = toCsv(await source.select({ ...query, all: true }), mark.hints, mark.notes, locale);
      await downloadFile(fileName, "text/csv", csv);
    } catch (error) {
      const streamUrl = getStreamUrl(error, source, { ...query, locale }, fileName);
      if (streamUrl) await openLink(streamUrl);
      // The text for copying omits the byte order mark.
      else setFailure({ message: getErrorMessage(error), fileName, csv: csv?.slice(1) });
    }
    setIsBusy(false);
  }

  const button = (
    <button
      type="button"
      class="wg-button"
      aria-label="Export CSV"
      aria-disabled={isBusy}
      onClick={exportCsv}
    >
      <Icon path="M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10" />
      Export
    </button>
  );
  const notice = failure && (
    <div class="wg-table-notice">
      <span role="alert">
        {failure.message} {failure.csv && `You can copy ${failure.fileName} from here instead.`}
      </span>
      <button type="button" class="wg-button" onClick={() => setFailure(undefined)}>
        Close
      </button>
      {failure.csv && (
        <textarea
          class="wg-input"
          aria-label="The table as CSV"
          readOnly
          rows={5}
          value={failure.csv}
          onFocus={(event) => event.currentTarget.select()}
        />
      )}
    </div>
  );
  return { button, notice };
}
