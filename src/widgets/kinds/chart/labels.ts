// Lays out the labels of the horizontal axis from estimated text widths.

export interface Tick {
  /** The position in percent of the range. */
  position: number;
  label: string;
  /** A second line, such as the year under a month. */
  secondaryLabel?: string;
}

/** The plot widths that static output is laid out for. chart.css shows the widest that fits. */
export const STATIC_WIDTHS = [150, 240, 400, 760];

const LABEL_GAP = 10;
/** The maximum overflow of a label at either end of the plot. chart.css reserves this margin. */
const MAX_OVERFLOW_PX = 10;

/** Returns an upper estimate of the width of `text` in a 12 px sans-serif font. */
export function estimateTextWidth(text: string): number {
  let width = 0;
  for (const character of text) {
    if (character >= "\u2e80" || "mwMW%@…".includes(character)) width += 12;
    else if (" .,:'ijlI".includes(character)) width += 4;
    else width += character === character.toLowerCase() ? 7.2 : 8.6;
  }
  return width;
}

export function estimateMaxWidth(texts: string[]): number {
  return texts.reduce((maxWidth, text) => Math.max(maxWidth, estimateTextWidth(text)), 0);
}

export function toCssPercent(value: number): string {
  return `${+value.toFixed(2)}%`;
}

interface PositionedTick extends Tick {
  /** The pixels by which it moves inwards, so that it is not cut off at an end. */
  shift: number;
}

function layoutTicks(ticks: Tick[], plotWidth: number): PositionedTick[] | undefined {
  const positionedTicks: PositionedTick[] = [];
  let previousRight = -Infinity;
  for (const tick of ticks) {
    const width = Math.min(plotWidth, estimateMaxWidth([tick.label, tick.secondaryLabel ?? ""]));
    const centeredLeft = (tick.position / 100) * plotWidth - width / 2;
    const left = Math.max(-MAX_OVERFLOW_PX, Math.min(centeredLeft, plotWidth + MAX_OVERFLOW_PX - width));
    if (left < previousRight + LABEL_GAP) return undefined;
    previousRight = left + width;
    positionedTicks.push({ ...tick, shift: Math.round(left - centeredLeft) });
  }
  return positionedTicks;
}

/** Returns the first of `candidates` whose labels do not overlap. */
export function fitTicks(candidates: Iterable<Tick[]>, plotWidth: number): PositionedTick[] {
  let sparsest: Tick[] = [];
  for (const ticks of candidates) {
    if (ticks.length === 0) continue;
    const positionedTicks = layoutTicks(ticks, plotWidth);
    if (positionedTicks) return positionedTicks;
    sparsest = ticks;
  }
  return layoutTicks(sparsest.slice(0, 1), plotWidth) ?? [];
}

/** All of the items, then every second one, every third and so on, always with the one at `anchor`. */
export function* generateStrides<Item>(items: Item[], anchor = 0): Generator<Item[]> {
  for (let step = 1; step <= items.length; step = Math.max(step + 1, Math.floor(step * 1.2))) {
    yield items.filter((_, index) => (index - anchor) % step === 0);
  }
}

/** Whether every name fits a slot on two lines at most, breaking only between words. */
export function canFitLabels(names: string[], bandWidth: number): boolean {
  const maxWidth = bandWidth - 6;
  return names.every((name) => {
    const words = name.split(" ");
    return words.some(
      (_, breakIndex) =>
        estimateMaxWidth([words.slice(0, breakIndex).join(" "), words.slice(breakIndex).join(" ")]) <=
        maxWidth,
    );
  });
}
