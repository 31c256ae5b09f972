const MAX_BATCH_SIZE = 64;

interface PendingCall<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Batches the calls of one event loop iteration into one `query`, since a commit or a round trip costs far more
 * than a row. A call never joins a running query, so it sees every earlier write.
 */
export function createBatcher<Item, Result>(
  query: (items: Item[]) => Promise<(item: Item) => Result>,
): (item: Item) => Promise<Result> {
  const queue: PendingCall<Item, Result>[] = [];
  let isDraining = false;

  async function drainQueue(): Promise<void> {
    while (queue.length > 0) {
      const batch = queue.splice(0, MAX_BATCH_SIZE);
      try {
        const getResult = await query(batch.map(({ item }) => item));
        for (const { item, resolve } of batch) resolve(getResult(item));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    isDraining = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject });
      if (!isDraining) setImmediate(drainQueue);
      isDraining = true;
    });
}
