// The interface between the frame and a live kind, such as the table or the chart.
import type { ComponentType } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { getErrorMessage, hasErrorCode } from "../../../common/errors.ts";
import type { JsonObject } from "../../../common/json.ts";
import type { Payload } from "../../../widgets/kind.ts";
import type { LiveMark } from "../../../widgets/tree.ts";

/** Provides slices. Its identity changes whenever the data may have changed. */
export interface SliceSource<Slice> {
  /** Runs the kind's `select`: synchronously if the data is in the frame, otherwise on the server. */
  select(query: JsonObject): Slice | Promise<Slice>;
  /** The slice for the empty query. Set only if the data is on the server. */
  initialSlice?: Slice;
  /** Identifies the data on the server, if it is there. */
  location?: { viewId?: string; revision?: number; live: number };
}

/** The component stays mounted when the view is patched, so its state persists across refreshes and actions. */
export interface LiveProps<Slice> {
  mark: LiveMark;
  source: SliceSource<Slice>;
  locale: string;
  /** The dashboard's applied filter values. */
  filters?: JsonObject;
}

export interface LiveKind<Slice> {
  /** Omitted if the kind's selection runs only on the server, which then always sends a slice. */
  select?(payload: Payload, query: JsonObject): Slice;
  Component: ComponentType<LiveProps<Slice>>;
}

interface SliceState<Slice> {
  /**
   * The latest slice of the current source. While `isPending`, or after an `error`, it belongs to an earlier
   * query.
   */
  slice: Slice | undefined;
  /** The query that produced `slice`. */
  sliceQuery: JsonObject;
  isPending: boolean;
  error?: string;
  /** Whether `error` says that the source has changed, so that only a refresh helps. */
  isOutdated?: boolean;
  /** Sends the query again. */
  retry(): void;
}

/** Returns the slice of `source` for `query`. Omit default values from `query`: an empty query needs no request. */
export function useSlice<Slice>(source: SliceSource<Slice>, query: JsonObject): SliceState<Slice> {
  const queryJson = JSON.stringify(query);
  const [attempt, setAttempt] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new `attempt` repeats the request
  const request = useMemo(
    () => (queryJson === "{}" && source.initialSlice) || source.select(JSON.parse(queryJson)),
    [source, queryJson, attempt],
  );
  // One per source, so that the slice of an earlier source is never returned.
  const latestResult = useMemo(() => ({ slice: source.initialSlice, sliceQuery: {} }), [source]);
  const [settled, setSettled] = useState<{ request: unknown; error?: string; isOutdated?: boolean }>();

  useLayoutEffect(() => {
    if (!(request instanceof Promise)) return;
    let isCurrent = true;
    request.then(
      (slice) => {
        if (!isCurrent) return;
        Object.assign(latestResult, { slice, sliceQuery: JSON.parse(queryJson) });
        setSettled({ request });
      },
      (error) => {
        if (isCurrent)
          setSettled({
            request,
            error: getErrorMessage(error),
            isOutdated: hasErrorCode(error, "SOURCE_CHANGED"),
          });
      },
    );
    return () => {
      isCurrent = false;
    };
  }, [request, latestResult, queryJson]);

  const retry = () => setAttempt((count) => count + 1);
  if (!(request instanceof Promise)) {
    Object.assign(latestResult, { slice: request, sliceQuery: query });
    return { ...latestResult, isPending: false, retry };
  }
  const isSettled = settled?.request === request;
  const { error, isOutdated } = isSettled ? settled : {};
  return { ...latestResult, isPending: !isSettled, error, isOutdated, retry };
}
