import { expect, test } from "vitest";
import { findElements, getTextContent } from "../../support/dashboards.ts";
import { callTool, parseResultJson } from "../../support/server.ts";
import { type Dashboard, parseRow, type Reader, runModel, startDashboard } from "./model.ts";

/** Makes the calls that the frame makes, through the official client. */
async function createReader({ client, viewId }: Dashboard): Promise<Reader> {
  async function readView(args: object) {
    let text = "";
    for (let part = 0, partCount = 1; part < partCount; part++) {
      const result = await callTool(client, "get_view", { ...args, part });
      if (result.isError) throw new Error(parseResultJson(result).message);
      text += result.structuredContent.text;
      partCount = result.structuredContent.parts;
    }
    return JSON.parse(text);
  }
  let scene = await readView({ viewId });
  let pageIndex = 0;
  const findMark = (kind: string) => findElements(scene.tree, ({ live }) => live?.kind === kind)[0].live;
  const readSlice = (kind: string, query: object) =>
    readView({ viewId: scene.viewId, revision: scene.revision, live: findMark(kind).id, query });

  async function deriveView(keys?: object) {
    const before = JSON.stringify(scene.refresh.keys);
    const result = await callTool(client, "refresh-view", { viewId: scene.viewId, keys });
    scene = await readView({ viewId: result.structuredContent.viewId });
    if (JSON.stringify(scene.refresh.keys) !== before) pageIndex = 0;
  }

  return {
    setFilter: deriveView,
    refresh: () => deriveView(),
    async turnPage() {
      pageIndex++;
    },
    async reload() {
      scene = await readView({ viewId: scene.viewId });
      pageIndex = 0;
    },
    async exportTable() {
      const { rows } = await readSlice("table", { all: true });
      return { rows, isStale: /Not refreshed/.test(findMark("table").notes) };
    },
    async readScreen() {
      const [{ fields }, slice] = await Promise.all([
        readSlice("form", {}),
        readSlice("table", { page: pageIndex }),
      ]);
      const [value] = findElements(scene.tree, ({ attrs }) =>
        attrs?.class?.split(" ").includes("wg-metric-value"),
      );
      return {
        filters: Object.fromEntries(fields.map(({ name, value }) => [name, value ?? null])),
        total: parseRow([getTextContent(value)])[0],
        pageIndex: slice.page,
        rows: slice.rows,
        isStale: getTextContent(scene.tree).includes("Not refreshed"),
      };
    },
  };
}

test("four readers each see the figures of their own controls while the file changes and fails", async () => {
  const dashboard = await startDashboard();
  const readers = await Promise.all([1, 2, 3, 4].map(() => createReader(dashboard)));
  const outcomes = await runModel(dashboard, readers, 150);
  for (const type of ["filter", "page", "export", "refresh", "reload"])
    expect([...outcomes]).toEqual(
      expect.arrayContaining([`${type} with the file`, `${type} without the file`]),
    );
});
