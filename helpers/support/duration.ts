export interface Span {
  from: number;
  to: number;
}

/** Something happened no later than `at`, and no sooner than `earliest`. */
export interface Time {
  earliest: number;
  at: number;
}

export function seconds(count: number): number {
  return count * 1000;
}

export function formatSeconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

/** How much of the time between `from` and `to` these spans cover. */
export function overlapMs(spans: Span[], from: number, to: number): number {
  return joinSpans(spans).reduce(
    (total, span) => total + Math.max(0, Math.min(span.to, to) - Math.max(span.from, from)),
    0,
  );
}

export function touching<S extends Span>(spans: S[], from: number, to: number): S[] {
  return spans.filter((span) => span.to > from && span.from < to);
}

/** In order, with those that overlap or meet made one. */
export function joinSpans(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.from - b.from)) extendSpans(joined, span);
  return joined;
}

/** Adds a span to a list that is in order. It joins the last if it begins within `gapMs` of that one's end. */
export function extendSpans(spans: Span[], { from, to }: Span, gapMs = 0): void {
  const last = spans.at(-1);
  if (last && from <= last.to + gapMs) last.to = Math.max(last.to, to);
  else spans.push({ from, to });
}

/** The first of those times that are known. */
export function soonest(...times: (number | undefined)[]): number | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? Math.min(...known) : undefined;
}
