import { formatSeconds } from '../support/duration.js';
import type { Feed } from './feed.js';

const tickMs = 250;
/** Shorter delays are within the tolerance for clocks. */
const noticedMs = 1000;
/** For what was held up to be read, and for watches that ended meanwhile to be made again. */
const mostCatchUpMs = 2000;

/**
 * Records when podlife itself did not run: it was suspended or starved, or its machine slept. Gives a function that
 * looks at once, for a caller that may run before the timer does.
 */
export function observeSelf(feed: Feed, signal: AbortSignal): () => void {
  let last = Date.now();
  const tick = (): void => {
    const [from, now] = [last, Date.now()];
    const gapMs = Math.abs(now - from);
    last = now;
    if (gapMs <= tickMs + noticedMs) return;
    const why = now > from ? `podlife did not run for ${formatSeconds(gapMs)}.` : "podlife's clock was set back.";
    const to = Math.round(Math.max(from, now) + Math.min(mostCatchUpMs, gapMs / 2));
    feed.tell({ source: 'podlife', why, from: Math.min(from, now), to });
  };
  const timer = setInterval(tick, tickMs).unref();
  signal.addEventListener('abort', () => clearInterval(timer));
  return tick;
}
