import { History } from '../../../helpers/history/history.js';
import { Feed } from '../../../helpers/observers/feed.js';

export const [namespace, prefix] = ['podlife-abcde', 'podlife-abcde-1-'];

/** A feed, and the history of an attempt that hears it. */
export function listening(feed = new Feed(namespace), own = prefix) {
  const history = new History({ formatVersion: 2, prefix: own, at: 0 }, [], () => Date.now());
  feed.subscribe(own, { append: (entry) => history.add(entry), object: () => undefined });
  return { feed, history };
}

/** Calls a synchronous function at a made-up time. */
export function atTime(time, action) {
  const { now } = Date;
  Date.now = () => time;
  try {
    return action();
  } finally {
    Date.now = now;
  }
}
