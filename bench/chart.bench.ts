// How long a chart takes from rows to HTML, against parsing the same rows from JSON.
import { toHtml } from "../src/widgets/html.ts";
import { builtInKinds as kinds } from "../src/widgets/kinds/index.ts";
import { createRenderContext, renderKind } from "../src/widgets/render.ts";
import { measureElapsedMs, measureInterleaved, reportMeasurement } from "./measure.ts";

for (const count of [100_000, 1_000_000]) {
  const data = Array.from({ length: count }, (_, minute) => ({
    time: new Date(Date.UTC(2024, 0, 1, 0, minute)).toISOString(),
    load: Math.round(5000 + 4000 * Math.sin(minute / 900) + ((minute * 7919) % 1000)) / 100,
  }));
  const json = JSON.stringify(data);
  const { ours, baseline } = await measureInterleaved(
    {
      ours: () =>
        measureElapsedMs(() => toHtml(renderKind({ kind: "chart", data }, createRenderContext({ kinds })))),
      baseline: () => measureElapsedMs(() => JSON.parse(json)),
    },
    { rounds: 3, warmUp: 1 },
  );
  reportMeasurement({
    name: `a line of ${count.toLocaleString("en-US")} times, against JSON.parse`,
    unit: "ms",
    ours,
    baseline,
  });
}
