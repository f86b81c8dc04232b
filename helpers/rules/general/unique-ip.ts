import type { Life } from '../../model/life.js';
import type { PodHistory } from '../../model/pod.js';
import { type Judged, generalRule, doubtsFromTornLogs } from '../general-rule.js';
import { brokenAt, held } from '../ruling.js';
import { docs } from '../sources.js';

export default generalRule({
  name: 'unique-ip',
  huntName: 'unique-address',
  guarantee: 'No two running pods off the host network have the same address.',
  source: docs('concepts/services-networking/#the-kubernetes-network-model'),
  consequence: "One pod's traffic goes to another.",
  needs: ['witness'],
  isAlwaysExercised: true,
  heading: 'Live pods shared an address',
  judge: (models) => [...judgeAll(models.flatMap(({ pods }) => pods)), ...models.flatMap(doubtsFromTornLogs)],
});

function judgeAll(pods: PodHistory[]): Judged[] {
  const lives = pods
    .flatMap((pod) => pod.heard.map((life) => ({ pod, life })))
    .filter(({ life }) => life.address)
    .sort((a, b) => a.life.start - b.life.start);
  if (new Set(lives.map(({ life }) => life.uid ?? life.pod)).size < 2) return [];
  const holders = new Map<string | undefined, Life>();
  return lives.map(({ pod, life }) => {
    const { address, lane, start } = life;
    const holder = holders.get(address);
    if (!holder || life.lastSeen > holder.lastSeen) holders.set(address, life);
    const isShared = holder && (holder.pod !== life.pod || holder.uid !== life.uid) && start < holder.lastSeen;
    const ruling = isShared
      ? brokenAt({ lane, from: start }, `${holder.pod} and ${life.pod} both had ${address ?? ''}`)
      : held();
    return { ...ruling, history: pod.history, pod, life };
  });
}
