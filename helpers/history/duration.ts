import type { Span } from './record.js';

export function seconds(count: number): number {
  return count * 1000;
}

export function formatSeconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

/** How much of the time between `from` and `to` these spans cover. */
export function overlapMs(spans: Span[], from: number, to: number): number {
  return spans.reduce((total, span) => total + Math.max(0, Math.min(span.to, to) - Math.max(span.from, from)), 0);
}
