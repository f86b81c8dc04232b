// kubectl commands that change something, each with what it asks of the API.
import type { KubeObject } from '../kube/objects.js';
import type { Step } from './explanation.js';
import { kubectlTarget } from './wording.js';

type Command = Pick<Step, 'kubectl' | 'change'>;

export function deleting(object: KubeObject): Command {
  return { kubectl: ['delete', ...kubectlTarget(object)], change: { operation: 'DELETE', object } };
}

export function patching(object: KubeObject, patch: object): Command {
  const type = Array.isArray(patch) ? 'json' : 'merge';
  return {
    kubectl: ['patch', ...kubectlTarget(object), '--type', type, '-p', JSON.stringify(patch)],
    change: { operation: 'UPDATE', object },
  };
}
