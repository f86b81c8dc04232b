/** Turns a true history into what the observers would have recorded with a blind spot. Times are milliseconds. */
import { blind } from '../../support/history.js';

const endOf = (entries) => entries.find(({ type }) => type === 'end').at;

/** A spot that outlasts the attempt is never closed, and what it held up is never recorded. */
function behind(source, entries, hidden, { from, to }, catchUp = 0) {
  const end = endOf(entries);
  const spot = blind(source, from / 1000, to > end ? undefined : (to + catchUp) / 1000);
  return [spot, ...hidden.filter(({ at = 0 }) => at <= end)];
}

function heldUp(entries, { from, to }, late) {
  return entries.flatMap((entry) => {
    if (!(entry.at > from && entry.at < to)) return entry;
    if (entry.type === 'snapshot') return [];
    return late.includes(entry.type) ? { ...entry, at: to } : entry;
  });
}

export const hidings = {
  'podlife is suspended'(entries, window) {
    const [from, to] = [window.from, Math.min(window.to, endOf(entries))];
    // A node counts as up when podlife reaches it.
    const hidden = heldUp(entries, { from, to }, ['object', 'event', 'workload', 'answered', 'probe']).map((entry) =>
      entry.answer?.upAt ? { ...entry, answer: { ...entry.answer, upAt: entry.at } } : entry,
    );
    return behind('podlife', entries, hidden, { from, to }, Math.min(2000, (to - from) / 2));
  },

  'the API is paused': (entries, window) =>
    behind('api', entries, heldUp(entries, window, ['object', 'event', 'workload', 'answered']), window, 2000),

  'the watch loses events'(entries, { from, to }) {
    const lost = entries.filter(({ type, at }) => ['object', 'workload'].includes(type) && at > from && at < to);
    const last = new Map(lost.map((entry) => [`${entry.kind} ${entry.name}`, { ...entry, at: to, afterGap: true }]));
    return behind('watch', entries, [...last.values(), ...entries.filter((each) => !lost.includes(each))], {
      from,
      to,
    });
  },

  'the witness log is torn'(entries, { from, to }) {
    const hidden = entries.flatMap((entry) => {
      if (entry.type !== 'alive')
        return ['report', 'cni', 'csi'].includes(entry.type) && entry.at > from && entry.at < to ? [] : entry;
      const parts = [
        { ...entry, to: Math.min(entry.to, from) },
        { ...entry, from: Math.max(entry.from, to) },
      ];
      return parts.filter((part) => part.from <= part.to);
    });
    return behind('witness', entries, hidden, { from, to });
  },
};
