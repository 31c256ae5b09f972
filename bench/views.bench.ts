// The concurrency of a dashboard's steps, through the MCP tool, against a server in a process of its own.
import { createTempDirectory, createToolRequest, runCli, startVitrine } from "./load.ts";
import { measureElapsedMs, measureInterleaved, reportMeasurement } from "./measure.ts";

const dataDir = createTempDirectory();
const key = runCli(dataDir, ["key", "create", "--scopes", "execute"]);
const server = await startVitrine(dataDir, ["--module", "bench/views-module.process.ts"]);

/** A failure is never counted as a fast response. */
async function runWaitingSteps(count: number): Promise<void> {
  const steps = Array.from({ length: count }, (_, index) => ({ id: `step${index}`, step: "bench:wait" }));
  const request = createToolRequest({ name: "render-view", args: { steps, layout: [] }, key });
  const { result } = await (await fetch(`${server.url}/mcp`, request)).json();
  if (result.isError || result.structuredContent.context.errors.length > 0)
    throw new Error(result.content[0].text);
}

const times = await measureInterleaved(
  {
    ours: () => measureElapsedMs(() => runWaitingSteps(6)),
    baseline: () => measureElapsedMs(() => runWaitingSteps(1)),
  },
  { rounds: 5, warmUp: 1 },
);
reportMeasurement({ name: "six 200 ms steps, against one", unit: "ms", ...times, atMost: 1.25 });
await server.stop();
