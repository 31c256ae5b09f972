import * as fc from "fast-check";
import { expect, test } from "vitest";
import { planSteps } from "../../src/dashboards/pipeline/plan.ts";
import { runPlan } from "../../src/dashboards/pipeline/run.ts";
import { startEngine } from "../data/engine-support.ts";

const someKeys = fc.subarray(["a", "b", "c", "d"]);
const pipeline = fc.array(
  fc.record({
    id: fc.constantFrom("p", "q", "r", "s", "t", "u"),
    requires: someKeys,
    wants: someKeys,
    produces: someKeys,
    undeclared: someKeys,
    fails: fc.boolean(),
    optional: fc.boolean(),
  }),
  { maxLength: 8 },
);

/** Runs steps that write what `write` makes of all that they can see, each ending when `pause` lets it. */
const { engine } = startEngine();

async function runSteps(
  specs: any[],
  pause: () => Promise<unknown>,
  write: (context: any, spec: any) => unknown,
) {
  const steps = specs.map((spec, index) => ({
    id: `lab:${index}`,
    dataType: "lab:any",
    requires: spec.requires,
    optionalKeys: spec.wants.map((key) => ({ key })),
    produces: spec.produces,
    async execute(context: any) {
      await pause();
      if (spec.fails) throw new Error(`${index} failed`);
      const value = `${index}(${write(context, spec)})`;
      return {
        data: value,
        keys: Object.fromEntries([...spec.produces, ...spec.undeclared].map((key) => [key, value])),
      };
    },
  }));
  const registry: any = {
    builtInSteps: new Map(),
    steps: new Map(steps.map((step) => [step.id, { step, module: { name: "lab" } }])),
  };
  const start = new Map([["a", "start"]]);
  const refs = specs.map(({ id, optional }, index) => ({ id, optional, step: `lab:${index}` }));
  const { tasks } = await planSteps(refs, start, registry);
  const options = {
    account: undefined,
    engine,
    timeZone: "UTC",
    signal: new AbortController().signal,
    progress() {},
  };
  const { keys, outputs, errors } = await runPlan(tasks, start, options);
  return { keys: [...keys], data: [...outputs].map(([id, { data }]) => [id, data]), errors };
}

test("the order in which steps end changes nothing, even for steps that read and write what they did not declare", async () => {
  const getAllVisibleValues = ({ keys, steps, errors }: any) => [
    Object.entries(keys),
    Object.keys(steps),
    errors.length,
  ];
  await fc.assert(
    fc.property(pipeline, fc.scheduler(), async (specs, scheduler) => {
      const shuffled = await scheduler.waitFor(
        runSteps(specs, () => scheduler.schedule(Promise.resolve()), getAllVisibleValues),
      );
      expect(shuffled).toEqual(await runSteps(specs, async () => {}, getAllVisibleValues));
    }),
    { numRuns: 200 },
  );
});

test("steps that declare what they use get what they would get one at a time", async () => {
  const getDeclaredValues = ({ keys }: any, { requires, wants }: any) =>
    [...requires, ...wants].map((key) => keys[key]);
  await fc.assert(
    fc.property(pipeline, fc.scheduler(), async (given, scheduler) => {
      const specs = given.map((spec) => ({ ...spec, undeclared: [] }));
      const keys: Record<string, string> = { a: "start" };
      for (const [index, spec] of specs.entries()) {
        if (spec.fails || spec.requires.some((key) => !(key in keys))) continue;
        const value = `${index}(${getDeclaredValues({ keys }, spec)})`;
        for (const key of spec.produces) keys[key] = value;
      }
      const result = await scheduler.waitFor(
        runSteps(specs, () => scheduler.schedule(Promise.resolve()), getDeclaredValues),
      );
      expect(result.keys).toEqual(Object.entries(keys));
    }),
    { numRuns: 200 },
  );
});
