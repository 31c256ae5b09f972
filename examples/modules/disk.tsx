/** @jsxImportSource vitrine-mcp */
import { statfs } from "node:fs/promises";
import { defineModule, defineStep, defineWidget, Widget } from "vitrine-mcp";

interface Usage {
  volume: string;
  usedGb: number;
  freeGb: number;
}

const volumes = { work: process.cwd() };

const measure = defineStep<unknown, { "disk:usage": Usage[] }>({
  id: "disk:measure",
  description: "Measures the space on this machine's volumes.",
  dataType: "disk:usage",
  requires: [],
  produces: ["disk:usage"],
  async execute() {
    const usage: Usage[] = [];
    for (const [volume, path] of Object.entries(volumes)) {
      const { bsize, blocks, bavail } = await statfs(path);
      usage.push({ volume, usedGb: ((blocks - bavail) * bsize) / 1e9, freeGb: (bavail * bsize) / 1e9 });
    }
    return { keys: { "disk:usage": usage } };
  },
});

const space = defineWidget<{ "disk:usage": Usage[] }, { warnBelowGb?: number }>({
  id: "disk:space",
  description: "Used and free space, with a warning when a volume is nearly full.",
  requires: ["disk:usage"],
  size: "half",
  propsSchema: {
    type: "object",
    properties: { warnBelowGb: { type: "number" } },
    additionalProperties: false,
  },
  render({ keys, widgetProps: { warnBelowGb = 10 } }) {
    const usage = keys["disk:usage"];
    const low = usage.filter(({ freeGb }) => freeGb < warnBelowGb);
    return (
      <section style={{ display: "grid", gap: "8px", justifyItems: "stretch" }}>
        {low.map(({ volume }) => (
          <span key={volume} class="wg-status wg-status-warning">
            {volume} is nearly full
          </span>
        ))}
        <Widget kind="table" data={usage} meta={{ title: "Disk space" }} />
      </section>
    );
  },
});

export default defineModule({ name: "disk", steps: [measure], widgets: [space] });
