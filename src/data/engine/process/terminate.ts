import type { EngineMessage, StopReason } from "../protocol.ts";

/** `process.exit` would wait for the threads that run queries. */
export const killProcess = () => process.kill(process.pid, "SIGKILL");

/** Tells the server why this process ends, and ends it. The server removes its temporary directory. */
export function stopEngine(reason: StopReason): void {
  process.send?.({ type: "stopping", reason } satisfies EngineMessage, killProcess);
}
