import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import { callOperation, type OperationInput, type OperationName, type OperationResult } from "./api.ts";

function toRefusal(error: unknown): Refusal {
  return error instanceof Refusal
    ? error
    : new Refusal("FAILED", { message: getErrorMessage(error), cause: error });
}

/** Returns a ref to the latest `value`, for callbacks that outlive the render that created them. */
export function useLatest<Value>(value: Value): { readonly current: Value } {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

/** Returns `value`, or while it is undefined, its last defined value. */
export function useLastDefined<Value>(value: Value | undefined): Value | undefined {
  const lastDefined = useRef(value);
  lastDefined.current = value ?? lastDefined.current;
  return lastDefined.current;
}

export interface QueryState<Data> {
  /** The last successful result. It is retained while the next request is pending, and if that request fails. */
  data?: Data;
  error?: Refusal;
  /** Whether `data` or `error` belongs to the current input. */
  isCurrent: boolean;
  reload(): Promise<void>;
}

/**
 * Calls operation `name` whenever `input` changes, unless it is undefined. Requests are serialized and each
 * uses the latest `input`, so responses cannot arrive out of order and `debounceMs` is optional.
 */
export function useQuery<Name extends OperationName>(
  name: Name,
  input: OperationInput<Name> | undefined,
  debounceMs = 0,
): QueryState<OperationResult<Name>> {
  const [state, setState] = useState<{ data?: OperationResult<Name>; error?: Refusal; key?: string }>({});
  const key = JSON.stringify(input);
  const latest = useLatest({ input, key });
  const queue = useRef({ tail: Promise.resolve(), hasQueuedRequest: false }).current;

  async function fetchLatest(): Promise<void> {
    queue.hasQueuedRequest = false;
    const { input, key } = latest.current;
    if (input === undefined) return;
    await callOperation(name, input).then(
      (data) => setState({ data, key }),
      (error) => setState(({ data }) => ({ data, error: toRefusal(error), key })),
    );
  }

  function reload(): Promise<void> {
    if (!queue.hasQueuedRequest) queue.tail = queue.tail.then(fetchLatest);
    queue.hasQueuedRequest = true;
    return queue.tail;
  }

  // `useEffect` would delay the request until after the next paint.
  // biome-ignore lint/correctness/useExhaustiveDependencies: `key` is the serialized `input`.
  useLayoutEffect(() => {
    if (debounceMs === 0) {
      reload();
      return;
    }
    const timer = setTimeout(reload, debounceMs);
    return () => clearTimeout(timer);
  }, [key]);

  return { data: state.data, error: state.error, isCurrent: state.key === key, reload };
}

/** Tracks the state of a user-triggered async `task`. Calls to `run` are ignored while it is running. */
export function useTask<Args extends unknown[], Result>(task: (...args: Args) => Promise<Result>) {
  const [state, setState] = useState<{ isBusy?: boolean; result?: Result; error?: Refusal }>({});
  const isRunning = useRef(false);

  async function run(...args: Args): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    const outcome = await task(...args).then(
      (result) => ({ result }),
      (error) => ({ error: toRefusal(error) }),
    );
    isRunning.current = false;
    setState(outcome);
  }

  return { ...state, run, reset: () => setState({}) };
}

export function useWindowEvent<Type extends string>(
  type: Type,
  listener: (event: Type extends keyof WindowEventMap ? WindowEventMap[Type] : Event) => void,
): void {
  const latest = useLatest(listener as EventListener);
  useLayoutEffect(() => {
    const handleEvent = (event: Event) => latest.current(event);
    addEventListener(type, handleEvent);
    return () => removeEventListener(type, handleEvent);
  }, [type, latest]);
}

export function useSaveShortcut(onSave: () => void): void {
  useWindowEvent("keydown", (event) => {
    if (event.key !== "s" || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    onSave();
  });
}

const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");

export function useColorScheme(): "light" | "dark" {
  const [isDark, setIsDark] = useState(darkSchemeQuery.matches);
  useEffect(() => {
    const updateScheme = () => setIsDark(darkSchemeQuery.matches);
    darkSchemeQuery.addEventListener("change", updateScheme);
    return () => darkSchemeQuery.removeEventListener("change", updateScheme);
  }, []);
  return isDark ? "dark" : "light";
}
