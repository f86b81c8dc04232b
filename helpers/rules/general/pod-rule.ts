/** Makes a general rule of one that judges a pod at a time. */
import type { History } from '../../history/history.js';
import type { ContainerSummary } from '../../history/states.js';
import type { Life } from '../../model/life.js';
import { PodHistory } from '../../model/pod.js';
import { type Ruling, notExercised } from '../ruling.js';
import { type GeneralRule, type Judged, overall } from './overall.js';

/** A life, with its container's spec and place in the order of starting. */
export type Run = Life & Pick<ContainerSummary, 'role'> & { spec: ContainerSummary; place: number };

export function runsOf(pod: PodHistory): Run[] {
  const { containers } = pod.spec;
  return pod.heard.flatMap((life) => {
    const spec = pod.containerOf(life);
    return spec ? { ...life, spec, role: spec.role, place: containers.indexOf(spec) } : [];
  });
}

/** `judge` gives no ruling where the rule does not apply. It is not given a pod of which something may be missing. */
export function ofEachPod(breach: string, judge: (pod: PodHistory, runs: Run[]) => Ruling[]): GeneralRule {
  const judgeAll = (history: History): Judged[] =>
    PodHistory.withStatic(history)
      .filter(({ hasSpec }) => hasSpec)
      .flatMap((pod) => {
        const doubt = doubtAbout(pod);
        const rulings = doubt === undefined ? judge(pod, runsOf(pod)) : [notExercised(doubt)];
        return rulings.map((ruling) => ({ ...ruling, history, pod: pod.name }));
      });
  return (histories) =>
    overall(histories.flatMap(judgeAll), {
      broken: breach,
      held: (count) => `It held ${count} times.`,
      none: 'No pod put it to the test.',
    });
}

function doubtAbout(pod: PodHistory): string | undefined {
  const { history, lane, unheard } = pod;
  if (unheard !== undefined) return `Not all that ${lane} reported was heard. ${unheard}`;
  if (pod.addedContainers.length > 0) return `Admission added a container to ${lane}, and that has no witness.`;
  if (pod.seen.some(({ afterGap }) => afterGap)) return `The watch of pods lost events about ${lane}.`;
  const unsure = history.operations().find(({ outcome, answeredAt }) => outcome === 'unknown' && answeredAt);
  return unsure && `A ${unsure.op} may or may not have taken effect.`;
}
