/** Records what kubelets say that they do to pods. A message can quote a secret, so only its kind is kept. */
import type { Append, KubeletEvent } from '../history/entries.js';
import type { Kinds } from '../kube/objects.js';
import type { WatchHandlers } from '../kube/watch.js';

const kept = ['Killing', 'Pulling', 'Pulled', 'SandboxChanged'];
/** Other warnings about a whole pod are its eviction or its rejection, whose reasons are too many to list. */
const routineWarning = /^(Failed|DNS|Network|MissingClusterDNS|NodeNotReady|ExceededGracePeriod|Resize|Invalid|Volume)/;

export function eventHandlers(append: Append, isFollowed: (uid: string) => boolean): WatchHandlers<Kinds['Event']> {
  return {
    onlyNews: true,
    changed: ({ involvedObject: { uid = '', fieldPath = '' }, reason = '', type, message = '' }) => {
      if (!isFollowed(uid)) return;
      const container = /\{(.+)\}/.exec(fieldPath)?.[1];
      const hasPullFailed = reason === 'Failed' && message.startsWith('Failed to pull');
      const isAboutPod = type === 'Warning' && container === undefined && !routineWarning.test(reason);
      if (!kept.includes(reason) && !hasPullFailed && !isAboutPod) return;
      const why = reason === 'Killing' ? whyKilling(message) : undefined;
      append({ type: 'event', at: Date.now(), uid, reason, container, why });
    },
    deleted: () => undefined,
  };
}

function whyKilling(message: string): KubeletEvent['why'] {
  if (message.startsWith('Stopping container')) return 'pod stops';
  return message.includes('definition changed') ? 'definition changed' : 'own reason';
}
