// Generators for fuzz tests. Nearly valid input reaches much deeper into a parser than random input.
import * as fc from "fast-check";
import { expect } from "vitest";
import { Refusal } from "../../src/common/errors.ts";

const EDGE_CASE_STRINGS = [
  "",
  " ",
  ".",
  "*",
  "-",
  "__proto__",
  "constructor",
  "toString",
  "length",
  "$key",
  "$parent",
  "\0",
  "\ud800",
  "İ",
  "<script>",
  "javascript:x",
];

function listNodes(value: unknown, path: string[] = []): { path: string[]; value: unknown }[] {
  const members = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [{ path, value }, ...members.flatMap(([key, member]) => listNodes(member, [...path, key]))];
}

function editAtPath(
  container: any,
  [key, ...remainingPath]: string[],
  edit: (key: string, value: unknown) => [string, unknown][],
) {
  const entries = Object.entries(container).flatMap(([name, value]) => {
    if (name !== key) return [[name, value]];
    return remainingPath.length > 0 ? [[name, editAtPath(value, remainingPath, edit)]] : edit(name, value);
  });
  return Array.isArray(container) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

/** Generates one of `samples` with up to three nodes deleted, renamed, wrapped, added or replaced. */
export function createMutationArbitrary(samples: object[]): fc.Arbitrary<any> {
  const sampleNodes = samples.flatMap((sample) => listNodes(sample));
  const newKey = fc.constantFrom(...EDGE_CASE_STRINGS, ...new Set(sampleNodes.flatMap(({ path }) => path)));
  const newValue = fc.oneof(
    fc.constantFrom(...sampleNodes.map(({ value }) => value)),
    fc.constantFrom(...EDGE_CASE_STRINGS, null, true, 0, -1, 0.5, 1e21, 1e308, [], {}, { toString: null }),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const mutation = fc.record({ nodeIndex: fc.nat(), editIndex: fc.nat(5), newKey, newValue });
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(mutation, { minLength: 1, maxLength: 3 }))
    .map(([sample, mutations]) =>
      mutations.reduce((mutant, { nodeIndex, editIndex, newKey, newValue }) => {
        const [, ...nodes] = listNodes(mutant);
        if (nodes.length === 0) return mutant;
        return editAtPath(mutant, nodes[nodeIndex % nodes.length].path, (key, value) => {
          const edits: [string, unknown][][] = [
            [],
            [[newKey, value]],
            [[key, [value]]],
            [
              [key, value],
              [newKey, newValue],
            ],
          ];
          return edits[editIndex] ?? [[key, newValue]];
        });
      }, sample),
    );
}

/** Generates a concatenation of up to `maxLength` tokens, most of them from `tokens`. */
export function createTokenArbitrary(tokens: string[], maxLength = 12) {
  const token = fc.oneof(
    { arbitrary: fc.constantFrom(...tokens), weight: 12 },
    fc.constantFrom(...EDGE_CASE_STRINGS),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  return fc.array(token, { maxLength, size: "max" }).map((parts) => parts.join(""));
}

/** A validation error is a correct response to invalid input. Rethrows any other `error`. */
export function ignoreValidationError(error: unknown): undefined {
  if (!(error instanceof Refusal || (error as Error).name === "ZodError")) throw error;
}

/**
 * Runs a property of code that may reject its input, and fails if it rejects nearly everything.
 * @param checkInput Makes the assertions, and returns whether the input was accepted.
 */
export async function assertAcceptedInputs<Input>(
  arbitrary: fc.Arbitrary<Input>,
  { minAcceptedRatio, ...parameters }: { minAcceptedRatio: number; numRuns?: number },
  checkInput: (input: Input) => boolean | Promise<boolean>,
) {
  const outcomes: boolean[] = [];
  await fc.assert(
    fc.property(arbitrary, async (input) => void outcomes.push(await checkInput(input))),
    parameters,
  );
  const acceptedRatio = outcomes.filter(Boolean).length / outcomes.length;
  expect(acceptedRatio, "the ratio of accepted inputs").toBeGreaterThanOrEqual(minAcceptedRatio);
}
