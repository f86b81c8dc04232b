import type { Span } from '../../history/record.js';

/** In the drawing's own units. Lane names take the room left of the plot. */
export const frame = { width: 1100, left: 210, right: 1076 };

export interface Scale {
  /** Times far past the axis land just outside the drawing, so that what reaches them looks open-ended. */
  x(at: number): number;
  /** Never too narrow to see. */
  across(span: Span): { x: number; width: number };
  ticks: { x: number; label: string }[];
}

const mostTicks = 12;

export function scaleFor({ from, to }: Span): Scale {
  const x = (at: number): number => {
    const exact = frame.left + ((at - from) / (to - from)) * (frame.right - frame.left);
    return Math.round(Math.min(Math.max(exact, frame.left), frame.width + 2) * 10) / 10;
  };
  const rough = (to - from) / mostTicks;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  return {
    x,
    across: (span) => ({ x: x(span.from), width: Math.max(x(span.to) - x(span.from), 2) }),
    ticks: Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, index) => ({
      x: x(from + index * step),
      label: `${(index * step) / 1000} s`,
    })),
  };
}

/** An estimate, since no browser is at hand to measure it. */
export function textWidth(text: string): number {
  return text.length * 6.4;
}
