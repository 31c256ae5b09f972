import { parse } from "node:path";
import { build } from "esbuild";

/** Compiles a program whose start-up is timed, so that type stripping is not measured. Returns the output path. */
export async function compileProgram(entryPoint: string): Promise<string> {
  const outfile = `.cache/bench/${parse(entryPoint).name}.js`;
  await build({
    entryPoints: [entryPoint],
    outfile,
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
  });
  return outfile;
}
