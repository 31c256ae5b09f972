// render_widget over HTTP, with a key and with the view stored, against an empty tool on the official SDK.
// If BASELINE_CLI is the path of another build's cli.js, it runs against that build instead.
import { execFileSync } from "node:child_process";
import { createTempDirectory, runCli, runLoadTest, startProgram, startVitrine } from "./load.ts";
import { measureInterleaved, reportMeasurement } from "./measure.ts";

const card = {
  widget: "card",
  data: {
    title: "Order 1042",
    subtitle: "Shipped",
    fields: { carrier: "DHL", items: 3, total: 129.5, eta: "2027-01-08" },
  },
};

const dataDir = createTempDirectory();
const key = runCli(dataDir, ["key", "create"]);
const ours = await startVitrine(dataDir);

async function compareWithBuild(cliPath: string): Promise<void> {
  const env = { VITRINE_DATA: createTempDirectory() };
  const options = { encoding: "utf8", env: { ...process.env, ...env }, stdio: "pipe" } as const;
  const baselineKey = execFileSync(process.execPath, [cliPath, "key", "create"], options).trim();
  const baseline = await startProgram([cliPath, "serve", "--port", "0"], env);
  async function measureRate(url: string, key: string): Promise<number> {
    const call = { name: "render_widget", args: card, key };
    return (await runLoadTest(url, call, { seconds: 1, expected: '"viewId"' })).perSecond;
  }
  const rates = await measureInterleaved(
    { ours: () => measureRate(ours.url, key), baseline: () => measureRate(baseline.url, baselineKey) },
    { rounds: 11, warmUp: 5 },
  );
  reportMeasurement({
    name: "a card over HTTP, 2025 era, against another build",
    unit: "requests/s",
    ...rates,
    atLeast: 0.9,
  });
  await baseline.stop();
}

async function compareWithSdk(): Promise<void> {
  const echo = await startProgram(["bench/echo-http.process.ts", "echo"]);
  const nothing = await startProgram(["bench/echo-http.process.ts", "nothing"]);

  for (const era of [2025, 2026] as const) {
    const render = { name: "render_widget", args: card, key, era };
    const rates = await measureInterleaved(
      {
        ours: async () => (await runLoadTest(ours.url, render, { expected: '"viewId"' })).perSecond,
        echo: async () => (await runLoadTest(echo.url, { name: "echo", args: { text: "" }, era })).perSecond,
        nothing: async () => (await runLoadTest(nothing.url, { name: "nothing", args: {}, era })).perSecond,
      },
      { rounds: era === 2025 ? 9 : 3, warmUp: era === 2025 ? 2 : 1 },
    );
    const measurement = { unit: "requests/s", ours: rates.ours };
    const name = `a card over HTTP, ${era} era, against`;
    reportMeasurement({
      name: `${name} an echo tool`,
      ...measurement,
      baseline: rates.echo,
      atLeast: era === 2025 ? 2 : undefined,
    });
    reportMeasurement({ name: `${name} a tool with no input`, ...measurement, baseline: rates.nothing });
  }

  await Promise.all([echo.stop(), nothing.stop()]);
}

const baselineCliPath = process.env.BASELINE_CLI;
await (baselineCliPath ? compareWithBuild(baselineCliPath) : compareWithSdk());
await ours.stop();
