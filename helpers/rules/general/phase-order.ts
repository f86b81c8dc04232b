import type { PodHistory } from '../../model/pod.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { brokenAt, held } from '../ruling.js';
import { podLifecycle } from '../sources.js';

export default generalRule({
  name: 'phase-order',
  guarantee: 'No pod leaves a terminal phase.',
  source: podLifecycle('pod-phase'),
  consequence: 'Controllers have already replaced a pod that then comes back.',
  needs: ['statuses'],
  isAlwaysExercised: true,
  heading: 'Pods left a terminal phase',
  judge: eachPod(staysEnded, { wasSeen: true }),
});

function staysEnded({ ended, seen, lane }: PodHistory): PodRuling[] {
  if (!ended) return [];
  const from = ended.state.phase;
  const after = seen.slice(seen.indexOf(ended)).find(({ state }) => state.phase !== from);
  if (!after) return [held()];
  const { phase: to, reason } = after.state;
  const message = `${lane} went from ${from} to ${to}${reason ? ` (${reason})` : ''}`;
  return [
    inWay([from, 'to', to, ...(reason ? ['as', reason] : [])].join('-'), brokenAt({ lane, from: after.at }, message)),
  ];
}
