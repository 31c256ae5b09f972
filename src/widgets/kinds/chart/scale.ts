/** Maps a domain value to the range 0 to 100. */
export type Scale = (value: number) => number;

export interface TickedScale {
  scale: Scale;
  ticks: number[];
}

export function createLinearScale(min: number, max: number): Scale {
  return (value) => (max > min ? ((value - min) / (max - min)) * 100 : 50);
}

/** The round step, 1, 2 or 5 times a power of ten, that cuts a span into about `count` parts. */
function getTickStep(span: number, count: number): number {
  const power = 10 ** Math.floor(Math.log10(span / count));
  const stepRatio = span / count / power;
  return power * (stepRatio > 7.07 ? 10 : stepRatio > 3.16 ? 5 : stepRatio > 1.41 ? 2 : 1);
}

/** Removes floating-point error, as in 0.30000000000000004, which a label would show. */
function roundTickValue(value: number): number {
  return +value.toPrecision(14) + 0;
}

function listMultiples(step: number, first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => roundTickValue((first + index) * step));
}

export function getExtent(values: number[]): [number, number] {
  return values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
}

/** Returns about `count` round ticks from `min` to `max`. With `isIntegral`, all are integers. */
export function createLinearTicks(min: number, max: number, count: number, isIntegral: boolean): number[] {
  const step = Math.max(isIntegral ? 1 : 1e-100, getTickStep(max - min, count), Math.abs(max) * 1e-12);
  return listMultiples(step, Math.ceil(roundTickValue(min / step)), Math.floor(roundTickValue(max / step)));
}

/** A scale that starts and ends on a round tick. */
export function createNiceScale(min: number, max: number, isIntegral: boolean, count = 5): TickedScale {
  const size = Math.max(Math.abs(min), Math.abs(max));
  if (size < 1e-100) return createNiceScale(0, 1, isIntegral, count);
  // A constant series has an empty domain, so it is extended to zero.
  if (max - min < size * 1e-10) return createNiceScale(Math.min(0, min), Math.max(0, max), isIntegral, count);
  const step = Math.max(isIntegral ? 1 : 0, getTickStep(max - min, count));
  const ticks = listMultiples(
    step,
    Math.floor(roundTickValue(min / step)),
    Math.ceil(roundTickValue(max / step)),
  );
  return { scale: createLinearScale(...getExtent(ticks)), ticks };
}

/** For positive values only. It ticks at powers of ten, and at 2 and 5 times them over a short range. */
export function createLogScale(min: number, max: number): TickedScale {
  const [first, last] = [Math.floor(Math.log10(min)), Math.floor(Math.log10(max)) + 1];
  const stride = Math.ceil((last - first) / 7);
  const steps: number[] = [];
  for (let power = first; power < last + stride; power += stride) {
    for (const factor of stride > 1 ? [1] : [1, 2, 5]) steps.push(Number(`${factor}e${power}`));
  }
  const start = steps.findLast((step) => step <= min) ?? min;
  const end = steps.find((step) => step >= max) ?? max;
  const scale = createLinearScale(Math.log(start), Math.log(end));
  const visibleTicks = steps.filter((step) => step >= start && step <= end);
  const isPower = (step: number) => step.toExponential().startsWith("1");
  return {
    scale: (value) => scale(Math.log(value)),
    ticks: visibleTicks.length > 8 ? visibleTicks.filter(isPower) : visibleTicks,
  };
}
