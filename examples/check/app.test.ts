import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { checkApp, openApp, type ServerTarget } from "vitrine-mcp/check";

const server: ServerTarget = {
  transport: "stdio",
  command: process.execPath,
  args: [fileURLToPath(new URL("server.js", import.meta.url))],
};

test("the stock app works in dark and narrow hosts", async () => {
  const result = await checkApp(server, { toolName: "show-stock", profiles: ["dark", "narrow"] });

  expect(result.findings).toEqual([]);
  expect(result.snapshot?.tree).toContain("12 crates in stock");
}, 60_000);

test("reordering adds to the stock", async () => {
  const widget = await openApp(server, { toolName: "show-stock" });
  onTestFinished(() => widget.close());

  await widget.step({ kind: "type", target: { role: { role: "spinbutton", name: "Crates" } }, text: "8" });
  const click = await widget.step({ kind: "click", target: { role: { role: "button", name: "Reorder" } } });

  expect(click.widgetToolCalls).toMatchObject([{ name: "reorder", args: { count: 8 } }]);
  expect((await widget.snapshot()).tree).toContain("20 crates in stock");
}, 60_000);
