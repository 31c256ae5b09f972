// Keeps small outputs in the server, so that a repeated dashboard needs no round trip to the engine. An output is
// determined by its key: a plan node's id covers the versions of its files.
import { deserialize, serialize } from "node:v8";
import { LRUCache } from "lru-cache";
import { waitUnlessAborted } from "../../common/concurrency.ts";
import type { ReadInput, ReadOutput } from "./process/read-plan.ts";
import type { Tenant } from "./protocol.ts";

const MAX_TOTAL_BYTES = 32 * 2 ** 20;
const MAX_ENTRY_BYTES = 2 ** 20;
/** A larger output is not serialized just to find that it exceeds `MAX_ENTRY_BYTES`. */
const MAX_ENTRY_ROW_COUNT = 5000;
const TTL_MS = 15 * 60_000;

interface EngineRequest {
  tenant: Tenant;
  operation: string;
  input: unknown;
  signal?: AbortSignal;
}

function getCacheKey({ tenant, operation, input }: EngineRequest): string | undefined {
  if (operation === "checkSql") return JSON.stringify([tenant, input]);
  if (operation !== "readPlan") return undefined;
  const { plan, ...options } = input as ReadInput;
  return JSON.stringify([tenant, plan.at(-1)?.id, options]);
}

export function createResultCache() {
  // Outputs are kept serialized, so that no caller can change another's.
  const outputs = new LRUCache<string, Buffer>({
    maxSize: MAX_TOTAL_BYTES,
    maxEntrySize: MAX_ENTRY_BYTES,
    sizeCalculation: (bytes, key) => bytes.length + key.length,
    ttl: TTL_MS,
  });

  const runsByKey = new Map<string, Promise<unknown>>();

  async function runAndStore(key: string, run: () => Promise<unknown>): Promise<unknown> {
    const output = await run();
    const { rows = [], jsonText = "", sizeBytes = 0 } = output as Partial<ReadOutput>;
    if (rows.length <= MAX_ENTRY_ROW_COUNT && jsonText.length + sizeBytes <= MAX_ENTRY_BYTES)
      outputs.set(key, serialize(output));
    return output;
  }

  return async function getOrRun(request: EngineRequest, run: () => Promise<unknown>) {
    const key = getCacheKey(request);
    if (key === undefined) return run();
    // Steps that read the same rows ask for them at once. If the first request fails or is cancelled, each runs its own.
    const sharedRun = runsByKey.get(key);
    if (sharedRun) await waitUnlessAborted(sharedRun, request.signal);
    const bytes = outputs.get(key);
    if (bytes) return deserialize(bytes);
    const output = runAndStore(key, run);
    if (!sharedRun)
      runsByKey.set(
        key,
        Promise.allSettled([output]).then(() => runsByKey.delete(key)),
      );
    return output;
  };
}
