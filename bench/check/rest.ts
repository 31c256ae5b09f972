import { createTempDirectory, runCli, startProgram, startVitrine } from "../load.ts";
import { assertRendered, type Example, examples } from "./examples.ts";

/** Starts the example servers, and a Vitrine that has them registered and rate limits that are never reached. */
export async function startRestServer() {
  const servers = await startProgram(["bench/check/examples.process.ts"]);
  const dataDir = createTempDirectory();
  const getExampleUrl = ({ name }: Example) => `${servers.url}/${name}`;
  for (const example of examples)
    runCli(dataDir, ["server", "add", example.name, "--url", getExampleUrl(example)]);
  const key = runCli(dataDir, ["key", "create", "--scopes", "check"]);
  const limits = {
    VITRINE_CHECKS_PER_MINUTE: "100000",
    VITRINE_CHECK_BURST: "1000",
    VITRINE_LOG_LEVEL: "warn",
  };
  const vitrine = await startVitrine(dataDir, [], limits);

  async function render(example: Example): Promise<void> {
    const response = await fetch(`${vitrine.url}/projects/default/servers/${example.name}/widgets/render`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify({ toolName: example.toolName }),
    });
    const body = await response.text();
    assertRendered(example, JSON.parse(body).ok === true ? body : `not ok: ${body.slice(0, 100)}`);
  }

  return {
    getExampleUrl,
    render,
    pid: vitrine.child.pid ?? 0,
    stop: () => Promise.all([vitrine.stop(), servers.stop()]),
  };
}

/** Renders the examples round-robin, four at a time, which saturates the default pool. */
export async function renderExamples(
  count: number,
  render: (example: Example) => Promise<unknown>,
): Promise<void> {
  const queue = Array.from({ length: count }, (_, index) => examples[index % examples.length]);
  async function runWorker(): Promise<void> {
    for (let example = queue.shift(); example; example = queue.shift()) await render(example);
  }
  await Promise.all([runWorker(), runWorker(), runWorker(), runWorker()]);
}
