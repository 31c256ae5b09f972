import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createDistinctFormatter, type Format } from "../../src/values/format.ts";

function formatAll(format: Format, values: unknown[], locale?: string): string[] {
  return values.map(createDistinctFormatter(format, values, locale));
}

test.each<[Format, unknown[], string[]]>([
  [{ type: "number", compact: true }, [1.0842, 1.0838, 1.0811], ["1.0842", "1.0838", "1.0811"]],
  [{ type: "number", compact: true }, [1_201_000, 1_204_000], ["1.201M", "1.204M"]],
  [{ type: "number" }, [0.1 + 0.2, 0.3, 1 / 3], ["0.3", "0.3", "0.333"]],
  [{ type: "number" }, [0.00004, 0, 3e-12], ["0.00004", "0", "3E-12"]],
  [{ type: "number", decimals: 1 }, [1.01, 1.02], ["1.0", "1.0"]],
  [{ type: "currency" }, [1.081, 1.084, 2], ["$1.081", "$1.084", "$2.000"]],
  [{ type: "currency" }, [0.0042, 5, 0.1 + 0.2 - 0.3], ["$0.0042", "$5.00", "$0.00"]],
  [{ type: "percent" }, [0.99996, 1, 1.00001, 0.00001], ["99.996%", "100%", "100.001%", "0.001%"]],
  [{ type: "percent", of: 100, compact: true }, [99.996, "n/a"], ["99.996%", "n/a"]],
])("formats %j of %j", (format, values, expected) => {
  expect(formatAll(format, values)).toEqual(expected);
});

test("adds seconds to times within one minute", () => {
  const times = ["2024-03-01T10:00:05Z", "2024-03-01T10:00:40Z"];
  expect(formatAll({ type: "date", time: true }, times, "de-DE")).toEqual([
    "1. März 2024, 10:00:05 UTC",
    "1. März 2024, 10:00:40 UTC",
  ]);
});

test("different values print differently", async () => {
  const formats = fc.constantFrom<Format>(
    { type: "number" },
    { type: "number", compact: true },
    { type: "currency" },
    { type: "currency", currency: "JPY" },
    { type: "percent" },
    { type: "percent", of: 100 },
  );
  const offsets = fc.uniqueArray(fc.integer({ min: -300, max: 300 }), { maxLength: 6 });
  await fc.assert(
    fc.property(formats, fc.constantFrom(0, 1e5, 1e7), offsets, (format, base, steps) => {
      const values = steps.map((step) => (base + step) / 1e5);
      expect(new Set(formatAll(format, values)).size).toBe(values.length);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
