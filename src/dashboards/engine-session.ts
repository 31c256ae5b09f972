import { realpathSync } from "node:fs";
import type { Caller } from "../auth/permissions.ts";
import { getGrantedDirectories } from "../config/file-grants.ts";
import type { Engine, EngineSession } from "../data/engine/client.ts";

export interface EngineServices {
  engine: Engine;
  settings: { files: readonly string[] };
}

/** A directory that has been removed since the start stays as it was given. */
function resolveDirectory(directory: string): string {
  try {
    return realpathSync.native(directory);
  } catch {
    return directory;
  }
}

/** Creates the engine session of the caller's account, which can open the directories that the account may read. */
export function createEngineSession(
  { engine, settings }: EngineServices,
  { account }: Caller,
): EngineSession {
  const directories = getGrantedDirectories(settings.files, account?.name);
  return engine.createSession({ id: account?.id, directories: directories.map(resolveDirectory) });
}
