import { getPeriodLabels } from "../../../values/format-date.ts";
import { getPeriodStart, TIME_UNITS, type TimeUnit, toPeriodIndex } from "../../../values/periods.ts";
import type { Tick } from "./labels.ts";
import type { Scale } from "./scale.ts";

/** Creates a tick for each of `times`. The enclosing period is labeled only where it changes. */
export function createTimeTicks(times: number[], unit: TimeUnit, scale: Scale, locale: string): Tick[] {
  let period: string | undefined;
  return times.map((time) => {
    const [label, secondaryLabel] = getPeriodLabels(time, unit, locale);
    const tick = {
      position: scale(time),
      label,
      secondaryLabel: secondaryLabel === period ? undefined : secondaryLabel,
    };
    period = secondaryLabel;
    return tick;
  });
}

const TICK_INTERVALS: [TimeUnit, number[]][] = [
  ["second", [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200]],
  ["day", [1, 2, 4, 7, 14]],
  ["week", [1, 2, 4, 8]],
  ["month", [1, 2, 3, 6]],
  ["quarter", [1, 2]],
  ["year", [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]],
];

/** Yields candidate tick sets on round dates, from dense to sparse, none finer than `unit`. */
export function* generateTimeTicks(
  [low, high]: [number, number],
  unit: TimeUnit,
  maxTickCount: number,
  scale: Scale,
  locale: string,
): Generator<Tick[]> {
  const [start, end] = [getPeriodStart(low, unit), getPeriodStart(high, unit)];
  for (const [tickUnit, steps] of TICK_INTERVALS.slice(TIME_UNITS.indexOf(unit))) {
    if ((tickUnit === "week" || tickUnit === "quarter") && tickUnit !== unit) continue;
    // Years are round by their number, and every seventh day is a Monday.
    const origin = tickUnit === "year" ? -1970 : tickUnit === "day" ? -3 : 0;
    const [first, last] = [toPeriodIndex(start, tickUnit), toPeriodIndex(end, tickUnit)];
    for (const step of steps.filter((each) => (last - first) / each <= maxTickCount)) {
      const times: number[] = [];
      for (
        let periodIndex = Math.ceil((first - origin) / step) * step + origin;
        periodIndex <= last;
        periodIndex += step
      ) {
        if (getPeriodStart(periodIndex, tickUnit) >= start) times.push(getPeriodStart(periodIndex, tickUnit));
      }
      if (times.length > 1)
        yield createTimeTicks(times, tickUnit, (time) => scale(toPeriodIndex(time, unit)), locale);
    }
  }
}
