import type { Settings } from "../../config/settings.ts";
import type { EngineOptions } from "./client.ts";

/** A caller without a key gets the lower of these and the settings. */
const ANONYMOUS_CAPS = { queryTimeoutMs: 5000, queryMemoryBytes: 2 ** 28, resultBytes: 2 ** 23 };

export function getEngineOptions(settings: Settings): EngineOptions {
  const limits = {
    queryTimeoutMs: settings.queryTimeoutMs,
    queryMemoryBytes: settings.queryMemoryBytes,
    querySpillBytes: settings.querySpillBytes,
    resultBytes: settings.maxResultBytes,
    fileBytes: settings.maxFileBytes,
    workbookBytes: settings.maxWorkbookBytes,
  };
  const capLimit = (name: keyof typeof ANONYMOUS_CAPS) => Math.min(limits[name], ANONYMOUS_CAPS[name]);
  return {
    limits,
    anonymousLimits: {
      ...limits,
      queryTimeoutMs: capLimit("queryTimeoutMs"),
      queryMemoryBytes: capLimit("queryMemoryBytes"),
      querySpillBytes: 0,
      resultBytes: capLimit("resultBytes"),
    },
  };
}
