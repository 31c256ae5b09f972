// Starts the PostgreSQL cluster that the integration tests share. Each test creates a database of its own in it.
import type { TestProject } from "vitest/node";
import { ensurePostgres } from "../../../scripts/system-packages.js";
import { startPostgres } from "../postgres.ts";

declare module "vitest" {
  interface ProvidedContext {
    postgresUrl?: string;
  }
}

export async function setup(project: TestProject) {
  if (!ensurePostgres()) {
    if (process.env.CI) throw new Error("PostgreSQL is not installed, and CI may not skip its tests.");
    console.error(
      "PostgreSQL is not installed, so the store is tested on SQLite only, and replicas not at all.",
    );
    return undefined;
  }
  const cluster = await startPostgres(["fsync=off", "max_connections=500"]);
  project.provide("postgresUrl", cluster.url);
  return cluster.remove;
}
