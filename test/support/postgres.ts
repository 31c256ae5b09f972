// A real PostgreSQL cluster on loopback, in a temporary directory.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { findPostgres } from "../../scripts/system-packages.js";

export async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** PostgreSQL refuses to run as root. */
function getUnprivilegedUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const readId = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: readId("-u"), gid: readId("-g") };
}

function grantDirectory(directory: string) {
  const { uid, gid } = getUnprivilegedUser();
  if (uid && gid) chownSync(directory, uid, gid);
}

async function runQuery(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

/** Creates an empty database in the cluster at `clusterUrl`, and returns its URL. */
export async function createDatabase(clusterUrl: string, tablespaceDirectory?: string) {
  const name = `store_${randomUUID().replaceAll("-", "")}`;
  if (tablespaceDirectory) {
    grantDirectory(tablespaceDirectory);
    await runQuery(clusterUrl, `create tablespace ${name} location ${pg.escapeLiteral(tablespaceDirectory)}`);
  }
  await runQuery(clusterUrl, `create database ${name} ${tablespaceDirectory ? `tablespace ${name}` : ""}`);
  return new URL(name, clusterUrl).href;
}

export async function startPostgres(settings: string[] = []) {
  const binDirectory = findPostgres();
  if (!binDirectory) throw new Error("PostgreSQL is not installed.");
  const directory = mkdtempSync(join(tmpdir(), "vitrine-pg-"));
  grantDirectory(directory);
  const spawnOptions = { ...getUnprivilegedUser(), cwd: directory };
  const initdbArgs = [
    "-D",
    directory,
    "-U",
    "vitrine",
    "-A",
    "trust",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
  ];
  execFileSync(join(binDirectory, "initdb"), initdbArgs, { ...spawnOptions, stdio: "pipe" });
  const port = await findFreePort();
  const url = `postgres://vitrine@127.0.0.1:${port}/postgres`;
  const allSettings = [`port=${port}`, "listen_addresses=127.0.0.1", "unix_socket_directories=", ...settings];
  const serverPath = join(binDirectory, "postgres");
  const serverArgs = ["-D", directory, ...allSettings.flatMap((setting) => ["-c", setting])];
  let child: ChildProcess | undefined;

  async function start() {
    child = spawn(serverPath, serverArgs, { ...spawnOptions, stdio: "ignore" });
    while (!(await runQuery(url, "select 1").catch(() => undefined))) {
      if (child.exitCode !== null) throw new Error(`PostgreSQL exited with code ${child.exitCode}.`);
      await sleep(50);
    }
  }

  /** Drops every connection. SIGQUIT simulates a crash: nothing is flushed, and the next start must recover. */
  async function stop(signal: "SIGINT" | "SIGQUIT" = "SIGINT") {
    if (child?.exitCode === null && child.kill(signal)) await once(child, "exit");
  }

  await start();
  return {
    url,
    start,
    stop,
    async remove() {
      await stop("SIGQUIT");
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
