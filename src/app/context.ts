import { ANONYMOUS_CALLER, type Caller, createFullScopeCaller } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import type { Account } from "../store/accounts.ts";
import type { Services } from "./services.ts";

/** Restricts a call to one view and the views derived from it. */
export interface ViewLink {
  viewId: string;
  /** Whether the call may only read those views. */
  isReadOnly: boolean;
}

/** The first parameter of every use case. `RequiredServices` narrows `services` to those that the use case needs. */
export interface AppContext<RequiredServices = Services> {
  services: RequiredServices;
  caller: Caller;
  /** Aborts when the caller cancels or disconnects. */
  signal: AbortSignal;
  /** Does nothing unless the caller requested progress notifications. */
  progress(completedCount: number, totalCount: number, message: string): void;
  /** Whether the caller has a shell on this machine. Only the operator registers a command or a private address. */
  isOperator?: boolean;
  /** Set if the call is authorized by a view's id alone. */
  link?: ViewLink;
  /** Correlates the log entries of one HTTP request. */
  requestId?: string;
  /** Set if the store was unavailable, so that the key could not be read and `caller` is anonymous. */
  storeFault?: Refusal;
}

/** The context of a use case that needs only the store, so that a command can call it without the other services. */
export type StoreContext = AppContext<Pick<Services, "store">>;

/** Creates a context. By default it is never aborted and reports no progress. */
export function createAppContext<RequiredServices>(
  services: RequiredServices,
  caller: Caller,
  {
    signal = new AbortController().signal,
    progress = () => {},
    ...options
  }: Partial<Omit<AppContext, "services" | "caller">> = {},
): AppContext<RequiredServices> {
  return { services, caller, signal, progress, ...options };
}

/** Creates the context of a command that the operator runs on the whole store, in no account. */
export function createStoreContext(store: Services["store"]): StoreContext {
  return createAppContext({ store }, ANONYMOUS_CALLER, { isOperator: true });
}

/** Creates the context of a command that the operator runs in `account`. */
export function createOperatorContext<RequiredServices>(
  services: RequiredServices,
  account: Account,
): AppContext<RequiredServices> {
  return createAppContext(services, createFullScopeCaller(account), { isOperator: true });
}

/** Returns `error` if it is a `Refusal`. Any other error is logged, and replaced by an `INTERNAL_ERROR`. */
export function toRefusal(
  error: unknown,
  { services, requestId }: Pick<AppContext, "services" | "requestId">,
): Refusal {
  if (error instanceof Refusal) return error;
  services.log.error({ requestId, err: error }, "a tool failed");
  const message =
    "Vitrine failed on this call. The fault is not in the input; the server's log has the cause.";
  return new Refusal("INTERNAL_ERROR", { message, cause: error });
}
