import { build } from "esbuild";
import { findChromium } from "../../src/check/browser/find.ts";
import { HOST_SCRIPT } from "./baseline.ts";

/** Bundles the baseline's host page, and returns the path of the Chromium that both sides use. */
export async function prepareBaseline(): Promise<string> {
  const chromium = findChromium();
  if (!chromium) throw new Error("This benchmark needs Chromium.");
  await build({
    entryPoints: ["bench/check/baseline-host.ts"],
    outfile: HOST_SCRIPT,
    bundle: true,
    minify: true,
  });
  return chromium;
}

export function computeGeometricMean(values: number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}
