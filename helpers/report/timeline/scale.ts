/** Places along a timeline are percentages of its plot, so that all of it fits any screen and its text keeps its size. */
import type { Span } from '../../support/duration.js';

/** In pixels, the narrowest plot that each set of words is laid out for. The style shows one set. */
export const plotWidths = { narrow: 290, wide: 760 };

export interface Scale {
  /** The time at which the axis begins. */
  zero: number;
  /** Times far past the axis land just outside the plot, so that what reaches them looks open-ended. */
  x(at: number): number;
  /** Never too narrow to see. */
  across(span: Span): { x: number; width: number };
  ticks: { x: number; label: string }[];
}

const mostTicks = 12;
const [farRight, leastWidth] = [102, 0.3];

export function scaleFor({ from, to }: Span): Scale {
  const round = (percent: number): number => Math.round(percent * 100) / 100;
  const x = (at: number): number => round(Math.min(Math.max(((at - from) / (to - from)) * 100, 0), farRight));
  const rough = (to - from) / mostTicks;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  return {
    zero: from,
    x,
    across: (span) => ({ x: x(span.from), width: Math.max(round(x(span.to) - x(span.from)), leastWidth) }),
    ticks: Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, index) => ({
      x: x(from + index * step),
      label: `${(index * step) / 1000} s`,
    })),
  };
}

/** An estimate in pixels, since no browser is at hand to measure it. */
export function textWidth(text: string): number {
  return Math.round(text.length * (text === text.toUpperCase() ? 8 : 6.4));
}
