export function computeMedian(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export async function measureElapsedMs(run: () => unknown): Promise<number> {
  const start = performance.now();
  await run();
  return performance.now() - start;
}

/** Samples `candidates` in alternation, so that drift in machine speed affects them equally. Returns medians. */
export async function measureInterleaved<Name extends string>(
  candidates: Record<Name, () => number | Promise<number>>,
  { rounds = 15, warmUp = 3 } = {},
): Promise<Record<Name, number>> {
  const names = Object.keys(candidates) as Name[];
  const samples = names.map((): number[] => []);
  for (let round = -warmUp; round < rounds; round++) {
    for (const [index, name] of names.entries()) {
      const sample = await candidates[name]();
      if (round >= 0) samples[index]?.push(sample);
    }
  }
  const medians = names.map((name, index) => [name, computeMedian(samples[index] ?? [])]);
  return Object.fromEntries(medians);
}

interface Measurement {
  name: string;
  unit: string;
  ours: number;
  baseline?: number;
  /** Bounds on `ours / baseline`, or on `ours` where there is no baseline. */
  atLeast?: number;
  atMost?: number;
}

const numberFormat = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

export function reportMeasurement({ name, unit, ours, baseline, atLeast, atMost }: Measurement): void {
  const value = ours / (baseline ?? 1);
  const parts = [`${numberFormat.format(ours)} ${unit}`];
  if (baseline !== undefined)
    parts.push(`baseline ${numberFormat.format(baseline)}`, `ratio ${numberFormat.format(value)}`);
  if (atLeast !== undefined) parts.push(`target ≥ ${atLeast}: ${value >= atLeast ? "met" : "MISSED"}`);
  if (atMost !== undefined)
    parts.push(`target ≤ ${numberFormat.format(atMost)}: ${value <= atMost ? "met" : "MISSED"}`);
  console.log(`  ${name}: ${parts.join(", ")}`);
}
