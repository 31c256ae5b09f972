// A warm check through REST, against launching a browser for each render.
import { setTimeout as sleep } from "node:timers/promises";
import { renderByLaunching } from "./check/baseline.ts";
import { assertRendered, type Example, examples } from "./check/examples.ts";
import { computeGeometricMean, prepareBaseline } from "./check/prepare-baseline.ts";
import { renderExamples, startRestServer } from "./check/rest.ts";
import { measureElapsedMs, measureInterleaved, reportMeasurement } from "./measure.ts";

const chromium = await prepareBaseline();
const rest = await startRestServer();

async function renderBaseline(example: Example): Promise<void> {
  assertRendered(example, await renderByLaunching(rest.getExampleUrl(example), example.toolName, chromium));
}

const measureRenderRate = async (count: number, render: typeof renderBaseline) =>
  (count * 1000) / (await measureElapsedMs(() => renderExamples(count, render)));

await renderExamples(examples.length * 5, rest.render);
await renderBaseline(examples[0]);

const medians = [];
for (const example of examples) {
  const { ours, baseline } = await measureInterleaved(
    {
      // Vitrine prepares its next context after it responds, which must not slow the baseline.
      ours: () => measureElapsedMs(() => rest.render(example)).finally(() => sleep(500)),
      baseline: () => measureElapsedMs(() => renderBaseline(example)),
    },
    { rounds: 3, warmUp: 0 },
  );
  reportMeasurement({ name: `warm latency, ${example.name}`, unit: "ms", ours, baseline });
  medians.push({ ours, baseline });
}
reportMeasurement({
  name: "warm latency, geometric mean",
  unit: "ms",
  ours: computeGeometricMean(medians.map(({ ours }) => ours)),
  baseline: computeGeometricMean(medians.map(({ baseline }) => baseline)),
  atMost: 1 / 5,
});

// With no pause, preparing the next context competes with the render.
const consecutiveMs: number[] = [];
for (const example of [...examples, ...examples])
  consecutiveMs.push(await measureElapsedMs(() => rest.render(example)));
reportMeasurement({
  name: "latency back to back, geometric mean",
  unit: "ms",
  ours: computeGeometricMean(consecutiveMs),
  baseline: computeGeometricMean(medians.map(({ baseline }) => baseline)),
});

const rates = await measureInterleaved(
  {
    ours: () => measureRenderRate(examples.length * 5, rest.render).finally(() => sleep(500)),
    baseline: () => measureRenderRate(examples.length * 2, renderBaseline),
  },
  { rounds: 3, warmUp: 0 },
);
reportMeasurement({ name: "full load, four at a time", unit: "renders/s", ...rates, atLeast: 2.5 });
await rest.stop();
