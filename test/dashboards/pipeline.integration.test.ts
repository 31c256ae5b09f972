import { beforeAll, describe, expect, test, vi } from "vitest";
import {
  callRenderView,
  createRowLayout,
  getCellElements,
  getTextContent,
  LAB_MODULE,
} from "../support/dashboards.ts";
import { parseResultJson, startServer, type TestServer } from "../support/server.ts";

let server: TestServer;
let key: string;
let client: any;

beforeAll(async () => {
  server = await startServer(["--module", LAB_MODULE]);
  key = await server.createKey();
  client = await server.client({ key });
});

const createLabStep = (id: string, name: string, args?: unknown) => ({ id, step: `lab:${name}`, args });

async function getRunContext(steps: unknown[], keys = {}) {
  return (await callRenderView(client, { keys, steps, layout: [] })).structuredContent.context;
}

const getObservedState = async () =>
  (await getRunContext([createLabStep("seen", "seen")])).stepData.seen.data;

describe("steps", () => {
  test("without dependencies run concurrently", async () => {
    const ids = [..."abcdef"];
    expect((await getRunContext(ids.map((id) => createLabStep(id, "meet", { of: 6 })))).stepIds).toEqual(ids);
  });

  test("merge in list order, and a repeated id keeps its index", async () => {
    const { keys, stepIds, stepData } = await getRunContext([
      createLabStep("first", "echo", { value: 1, wait: 60 }),
      createLabStep("double", "double"),
      createLabStep("first", "echo", { value: 5 }),
    ]);
    expect(keys).toEqual({ "lab:value": 5, "lab:double": 2 });
    expect([stepIds, stepData.first.data]).toEqual([["first", "double"], 5]);
  });

  test("read keys through their args, so that one step can run twice", async () => {
    const { stepData, errors } = await getRunContext(
      [
        createLabStep("left", "echo", { value: { $key: "left" } }),
        createLabStep("right", "echo", { value: [{ $key: "right", path: "towns.1" }] }),
        createLabStep("sum", "echo", { value: { $key: "lab:value", path: "total" } }),
      ],
      { left: "Oslo", right: { towns: ["Bergen", "Tromsø"] } },
    );
    expect([stepData.left.data, stepData.right.data]).toEqual(["Oslo", ["Tromsø"]]);
    expect(errors).toEqual([{ stepId: "sum", reason: expect.stringContaining('nothing at "total"') }]);
  });

  test("with wrong args are refused before any step runs", async () => {
    const steps = [
      createLabStep("never", "hang"),
      createLabStep("a", "echo", { wait: "long" }),
      { id: "b", step: "data:query", args: {} },
    ];
    const { content } = await callRenderView(client, { steps, layout: [] });
    expect(content[0].text).toMatch(
      /"a" has wrong args: args\.wait must be number.*"b" has wrong args: "args\.from" is required/,
    );
  });

  test("give JSON, whatever their code returns", async () => {
    const { keys, stepData, errors } = await getRunContext([
      createLabStep("odd", "odd"),
      createLabStep("loop", "loop"),
    ]);
    expect(stepData.odd.data).toEqual({
      at: "1970-01-01T00:00:00.000Z",
      big: "1180591620717411303424",
      small: 7,
      nan: null,
      unit: "kelvin",
    });
    expect(keys).toEqual({ kept: null });
    expect(errors).toEqual([{ stepId: "loop", reason: expect.stringContaining("refers to itself") }]);
  });

  test("time out although they ignore their signal, and the others continue", async () => {
    const before = await getObservedState();
    const { stepIds, errors } = await getRunContext([
      createLabStep("slow", "slow"),
      createLabStep("fine", "echo", { value: 1 }),
    ]);
    expect([stepIds, errors]).toEqual([["fine"], [{ stepId: "slow", reason: "Timed out after 0.05 s." }]]);
    expect((await getObservedState()).aborted).toBe(before.aborted + 1);
  });

  test.each(["2025", "2026"] as const)(
    "of a %s client stop when it cancels, and report progress",
    async (era) => {
      const before = await getObservedState();
      const cancel = new AbortController();
      const onprogress = vi.fn();
      const steps = [createLabStep("quick", "echo", { value: 1 }), createLabStep("endless", "hang")];
      const pending = (await server.client({ key, era })).callTool(
        { name: "render-view", arguments: { steps, layout: [] } },
        { signal: cancel.signal, onprogress },
      );
      await expect
        .poll(() => onprogress.mock.lastCall, { timeout: 20_000 })
        .toMatchObject([{ progress: 1, total: 2, message: "Step quick is done" }]);
      cancel.abort();
      await expect(pending).rejects.toThrow();
      await expect
        .poll(async () => (await getObservedState()).aborted, { timeout: 20_000 })
        .toBe(before.aborted + 1);
    },
  );
});

describe("a failure", () => {
  test("fails only the cells that need it, and they name its first cause", async () => {
    const result = await callRenderView(client, {
      steps: [createLabStep("kiln", "fail"), createLabStep("double", "double")],
      layout: createRowLayout(
        { widget: "card", props: { from: "lab:double" } },
        { widget: "lab:crash" },
        { widget: "markdown", props: { data: "Still here" } },
      ),
    });
    expect(getCellElements(result).map(getTextContent)).toEqual([
      "This could not be shown. The kiln is cold.",
      expect.stringContaining("The glaze cracked."),
      "Still here",
    ]);
    expect(result.content[0].text).toContain(
      "lab:crash at layout.0.row.1 could not be shown: The glaze cracked.",
    );
  });

  test("of a query that reuses its source's name does not leave the unfiltered rows", async () => {
    const steps = [{ id: "rows", step: "data:query", args: { from: "rows", where: { twon: "Oslo" } } }];
    expect((await getRunContext(steps, { rows: [{ town: "Bergen" }] })).keys).toEqual({});
  });
});

describe("limits", () => {
  const createRowsStep = (as: string, count: number) => createLabStep(as, "many", { as, count });

  test("50 steps", async () => {
    const steps = Array.from({ length: 51 }, (_, index) =>
      createLabStep(`s${index}`, "echo", { value: index }),
    );
    expect((await getRunContext(steps.slice(1))).stepIds).toHaveLength(50);
    expect(parseResultJson(await callRenderView(client, { steps, layout: [] }))).toMatchObject({
      code: "LIMIT_EXCEEDED",
      path: "steps",
    });
  });

  test("a large key may be read, but not repeatedly", async () => {
    const keys = { text: "x".repeat(600_000) };
    const readInput = (times: number) =>
      callRenderView(client, {
        keys,
        layout: [],
        steps: [createLabStep("a", "echo", { value: Array(times).fill({ $key: "text" }) })],
      });
    expect((await readInput(2)).isError).toBeFalsy();
    expect((await readInput(5000)).content[0].text).toContain("too large to be read so many times");
  });

  test("1,000,000 rows a key", async () => {
    const { stepIds, errors } = await getRunContext([
      createRowsStep("full", 1_000_000),
      createRowsStep("over", 1_000_001),
    ]);
    expect([stepIds, errors[0].reason]).toEqual([
      ["full"],
      expect.stringContaining("at most 1,000,000 rows"),
    ]);
  });

  test("2,000,000 rows a call, without waiting for the other steps", async () => {
    const steps = [
      createLabStep("endless", "hang"),
      createRowsStep("a", 1_000_000),
      createRowsStep("b", 1_000_000),
      createRowsStep("c", 1),
    ];
    expect(parseResultJson(await callRenderView(client, { steps, layout: [] })).message).toContain(
      "2,000,000 rows in all",
    );
  });
});
