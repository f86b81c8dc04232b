/** What general rules read: the pods of one attempt, whoever made them. */
import type { History } from '../history/history.js';
import { identitiesOf } from './identity.js';
import { livesOf } from './lives.js';
import { PodHistory } from './pod.js';

export interface Model {
  history: History;
  /** Those of the API by UID, and then each version of each static pod, and any that the API never showed. */
  pods: PodHistory[];
  /** Only those of the API. */
  apiPods: PodHistory[];
}

export function modelOf(history: History): Model {
  return history.derived('model', () => {
    const names = new Set(history.seen('Pod').map(({ name }) => name));
    const apiPods = [...names].flatMap((name) =>
      identitiesOf(history, name).map(({ uid }) => new PodHistory(history, name, { uid })),
    );
    const written = history.operations('write-manifest').filter(({ outcome }) => outcome === 'done');
    // Only its witness may have told of a pod.
    const others = [...written, ...livesOf(history).filter(({ uid }) => uid === undefined)];
    const distinct = new Map(
      others.map(({ pod, version }) => [`${pod} ${version ?? ''}`, new PodHistory(history, pod, { version })]),
    );
    return { history, apiPods, pods: [...apiPods, ...distinct.values()] };
  });
}
