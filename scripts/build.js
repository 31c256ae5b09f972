// Builds dist/: the Node entry points, the browser bundles and, with --types, the declarations.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { listFiles, projectRoot } from "./project.js";

process.chdir(projectRoot);
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/browser", { recursive: true });

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** @satisfies {import("esbuild").BuildOptions} */
const nodeOptions = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node26",
  external: Object.keys(dependencies),
  charset: "utf8",
  outdir: "dist",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
};

/** @satisfies {import("esbuild").BuildOptions} */
const browserOptions = {
  bundle: true,
  minify: true,
  target: ["es2022", "safari16"],
  legalComments: "none",
  charset: "utf8",
};

/** @param {string} role The middle extension of an entry point, as in `data.worker.ts`. */
function findEntryPoints(role) {
  const suffix = new RegExp(`\\.${role}\\.tsx?$`);
  return listFiles("src", suffix).map((file) => ({ in: file, out: basename(file).replace(suffix, "") }));
}

/**
 * Writes a module that imports the files that `stdio` loads at start-up, and returns its path. Injected into the
 * build, it puts them in one chunk instead of about 70, and `stdio` starts 12% sooner. Files that depend on the
 * MCP SDK or Commander are excluded, because every entry point loads this chunk.
 * @param {string[]} startupEntryPoints
 */
async function writeStartupModule(startupEntryPoints) {
  const { metafile } = await build({
    ...nodeOptions,
    entryPoints: startupEntryPoints,
    metafile: true,
    write: false,
  });
  /** @param {string[]} files */
  function listStaticDependencies(files) {
    const paths = new Set(files);
    for (const file of paths)
      for (const { path, kind } of metafile.inputs[file]?.imports ?? [])
        if (kind === "import-statement") paths.add(path);
    return [...paths];
  }
  const imports = listStaticDependencies(startupEntryPoints)
    .filter((file) => file.startsWith("src/"))
    .filter(
      (file) =>
        !listStaticDependencies([file]).some((path) => /^(@modelcontextprotocol|commander)/.test(path)),
    )
    .map((file) => `import "../${file}";\n`);
  mkdirSync(".cache", { recursive: true });
  writeFileSync(".cache/startup.js", imports.join(""));
  return ".cache/startup.js";
}

async function buildServer() {
  const cli = "src/interfaces/cli/main.ts";
  await build({
    ...nodeOptions,
    entryPoints: { cli, index: "src/index.ts", check: "src/check/index.ts" },
    inject: [await writeStartupModule([cli, "src/interfaces/cli/stdio-server.ts"])],
  });
}

/** Inlines the frame's script and stylesheet in its HTML, because a host loads it as a single resource. */
async function buildFrame() {
  const { outputFiles } = await build({
    ...browserOptions,
    entryPoints: ["src/browser/frame/main.tsx", "src/browser/frame/frame.css"],
    outdir: "dist",
    write: false,
  });
  /** @param {string} extension */
  const getOutput = (extension) => outputFiles.find(({ path }) => path.endsWith(extension))?.text.trim();
  const html = readFileSync("src/browser/frame/index.html", "utf8")
    .replace("<style></style>", () => `<style>${getOutput(".css")}</style>`)
    .replace("<script></script>", () => `<script>${getOutput(".js")}</script>`);
  writeFileSync("dist/browser/frame.html", html);
}

await Promise.all([
  buildServer(),
  // These share no state with the server, and must not load its start-up chunk.
  build({ ...nodeOptions, entryPoints: ["src/jsx-runtime.ts"] }),
  build({ ...nodeOptions, entryPoints: findEntryPoints("worker"), outdir: "dist/workers" }),
  build({
    ...browserOptions,
    entryPoints: [{ in: "src/widgets/widgets.css", out: "widgets" }, ...findEntryPoints("browser")],
    outdir: "dist/browser",
  }),
  build({
    ...browserOptions,
    entryPoints: ["src/browser/designer/main.tsx"],
    outdir: "dist/browser/designer",
    splitting: true,
    format: "esm",
  }),
  buildFrame(),
]);

if (process.argv.includes("--types")) {
  const tsc = join("node_modules", "typescript", "bin", "tsc");
  execFileSync(process.execPath, [tsc, "-p", "tsconfig.types.json"], { stdio: "inherit" });
}
