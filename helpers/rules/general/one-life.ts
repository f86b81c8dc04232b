import { greatest } from 'd3-array';
import type { Model } from '../../model/model.js';
import type { PodHistory } from '../../model/pod.js';
import { type Judged, generalRule, inWay, doubtsFromTornLogs } from '../general-rule.js';
import { startedAfter } from '../life.js';
import { kubernetes } from '../sources.js';

export default generalRule({
  name: 'one-life',
  guarantee: 'No container runs twice at once.',
  basis: 'I',
  source: kubernetes(104743),
  consequence: 'Two processes hold one name, and share its ports and its volumes.',
  needs: ['lives'],
  isAlwaysExercised: true,
  heading: 'Containers had two lives at once',
  judge: (models) =>
    models.flatMap((model) => [...model.pods.flatMap((pod) => judgePod(model, pod)), ...doubtsFromTornLogs(model)]),
});

/** The versions of a static pod are one pod. */
function judgePod({ history, pods }: Model, pod: PodHistory): Judged[] {
  const versions = pod.version === undefined ? [pod] : pods.filter(({ name }) => name === pod.name);
  const all = versions.flatMap(({ knownLives }) => knownLives).sort((a, b) => a.start - b.start);
  return pod.knownLives.flatMap((next) => {
    const earlier = all.filter(({ container, start }) => container === next.container && start < next.start);
    const longest = greatest(earlier, ({ lastSeen }) => lastSeen);
    // A life that was not seen to end had fallen silent, or it would overlap.
    if (!longest || (longest.death === undefined && next.start >= longest.lastSeen)) return [];
    const ruling = startedAfter({ ...next, start: next.start + next.precisionMs }, longest);
    return { ...inWay(next.version === longest.version ? 'one-pod' : 'two-versions', ruling, next), history, pod };
  });
}
