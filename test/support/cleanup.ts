// Resources that live until the current test file ends.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

let cleanups = new AsyncDisposableStack();

/** Runs `cleanup` when the test file ends, in reverse order of registration. */
export function registerCleanup(cleanup: () => unknown) {
  cleanups.defer(async () => void (await cleanup()));
}

export async function runCleanups() {
  const pendingCleanups = cleanups;
  cleanups = new AsyncDisposableStack();
  await pendingCleanups.disposeAsync();
}

/** Returns a getter that calls `create` at its first use in each test file, and `dispose` when that file ends. */
export function createFileFixture<Value>(create: () => Value, dispose: (value: Awaited<Value>) => unknown) {
  const valueByFile = new WeakMap<AsyncDisposableStack, Value>();
  return () =>
    valueByFile.getOrInsertComputed(cleanups, () => {
      const value = create();
      registerCleanup(async () => dispose(await value));
      return value;
    });
}

export function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "vitrine-test-"));
  registerCleanup(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
