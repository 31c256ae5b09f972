import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import which from "which";

const SHELLS = ["chromium-headless-shell", "chrome-headless-shell", "headless_shell"];
const BROWSERS = [
  "chromium",
  "chromium-browser",
  "google-chrome-stable",
  "google-chrome",
  "chrome",
  "microsoft-edge-stable",
  "microsoft-edge",
  "msedge",
];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge", "Google Chrome for Testing"];
const WINDOWS_PROGRAMS = [
  ["Google", "Chrome", "Application", "chrome.exe"],
  ["Chromium", "Application", "chrome.exe"],
  ["Microsoft", "Edge", "Application", "msedge.exe"],
];

type Env = Record<string, string | undefined>;

const getMacExecutablePath = (directory: string, name: string) =>
  join(directory, `${name}.app`, "Contents", "MacOS", name);

function listInstallPaths(env: Env, platform: string): string[] {
  if (platform === "darwin") {
    const directories = ["/Applications", join(env.HOME ?? homedir(), "Applications")];
    return directories.flatMap((directory) => MAC_APPS.map((name) => getMacExecutablePath(directory, name)));
  }
  if (platform === "win32") {
    const roots = [env.PROGRAMFILES, env["PROGRAMFILES(X86)"], env.LOCALAPPDATA];
    return WINDOWS_PROGRAMS.flatMap((segments) =>
      roots.flatMap((root) => (root ? [join(root, ...segments)] : [])),
    );
  }
  return ["/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/snap/bin/chromium"];
}

function getPlaywrightCacheDirectory(env: Env, platform: string): string {
  const home = env.HOME ?? homedir();
  if (env.PLAYWRIGHT_BROWSERS_PATH) return env.PLAYWRIGHT_BROWSERS_PATH;
  if (platform === "darwin") return join(home, "Library", "Caches", "ms-playwright");
  if (platform === "win32") return join(env.LOCALAPPDATA ?? join(home, "AppData", "Local"), "ms-playwright");
  return join(env.XDG_CACHE_HOME ?? join(home, ".cache"), "ms-playwright");
}

function listSubdirectories(directory: string, prefix: string): string[] {
  if (!existsSync(directory)) return [];
  return readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && entry.name.startsWith(prefix))
    .map((entry) => join(directory, entry.name))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
}

/** Lists candidate executables in Playwright's downloads of `product`, newest version first. */
function listPlaywrightExecutables(cacheDirectory: string, product: string, names: string[]): string[] {
  return listSubdirectories(cacheDirectory, `${product}-`)
    .flatMap((version) => listSubdirectories(version, "chrome-"))
    .flatMap((directory) => [
      ...names.flatMap((name) => [join(directory, name), join(directory, `${name}.exe`)]),
      ...MAC_APPS.map((name) => getMacExecutablePath(directory, name)),
    ]);
}

/**
 * Finds a Chromium, Chrome or Edge executable. If `VITRINE_CHROMIUM` is set, only that path or command is
 * considered. Otherwise a headless shell is preferred, since it starts several times faster.
 *
 * @param env - The environment variables to read. Default `process.env`.
 * @param platform - The operating system whose install locations are searched. Default `process.platform`.
 * @returns The executable's path, or `undefined` if none is installed.
 * @example
 * test.skipIf(!findChromium())("the widget renders", async () => {
 *   expect((await checkApp(server, { toolName: "forecast" })).ok).toBe(true);
 * });
 */
export function findChromium(
  env: Env = process.env,
  platform: string = process.platform,
): string | undefined {
  const findOnPath = (name: string) =>
    (env.PATH && which.sync(name, { nothrow: true, path: env.PATH })) || [];
  const configuredPath = env.VITRINE_CHROMIUM;
  if (configuredPath) return [configuredPath].flatMap(findOnPath)[0] ?? [configuredPath].find(existsSync);
  const cacheDirectory = getPlaywrightCacheDirectory(env, platform);
  const candidateSources = [
    () => SHELLS.flatMap(findOnPath),
    () => listPlaywrightExecutables(cacheDirectory, "chromium_headless_shell", SHELLS),
    () => BROWSERS.flatMap(findOnPath),
    () => listInstallPaths(env, platform),
    () => listPlaywrightExecutables(cacheDirectory, "chromium", ["chrome"]),
  ];
  for (const listCandidates of candidateSources) {
    const executablePath = listCandidates().find(existsSync);
    if (executablePath) return executablePath;
  }
  return undefined;
}
