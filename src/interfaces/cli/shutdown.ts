import { getErrorMessage } from "../../common/errors.ts";

/** Runs `stop` once, at the first signal or call, and then exits. A second signal exits immediately. */
export function stopOnSignals(stop: () => Promise<void>): () => void {
  let isStopping = false;
  function beginShutdown(): void {
    if (isStopping) return;
    isStopping = true;
    stop().then(
      // A user's module may hold a timer or a socket that would keep the process alive.
      () => process.exit(0),
      (error) => {
        console.error(`vitrine: ${getErrorMessage(error)}`);
        process.exit(1);
      },
    );
  }
  let firstSignalAt: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      firstSignalAt ??= Date.now();
      // npm forwards the SIGINT that the terminal also sends, so signals within 500 ms count as one.
      if (Date.now() - firstSignalAt > 500) process.exit(1);
      beginShutdown();
    });
  }
  return beginShutdown;
}
