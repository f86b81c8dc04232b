/** An operation as shell commands, for a kind cluster. */
import { join, quote } from 'shlex';
import type { History } from '../../history/history.js';
import type { OnObject, Performed } from '../../history/operations.js';
import type { Container, KubeObject } from '../../kube/objects.js';
import type { ShellSteps } from '../../model/operations/declaration.js';
import { declarationOf } from '../../model/operations/index.js';
import { hideValuesAndCommands } from '../../support/hide-values.js';
import { ownNamespace, placeholders, plainContainer, plainNames, plainObject } from './plain-objects.js';

/** By operation, the object that it made or the patch that it sent. */
export type Bodies = Map<number, object>;

export function shellOf(
  history: History,
  operation: Performed,
  bodies: Bodies,
  isWanted: (name: string) => boolean,
): ShellSteps {
  const body = bodies.get(operation.id);
  const plain = (text: string): string => plainNames(history, text);
  const byHand = (text: string): ShellSteps => [`# By hand: ${plain(text).replace(/\s+/g, ' ')}`];
  const namespaceOf = ({ namespace }: OnObject): string => plain(namespace ?? ownNamespace);
  const uidOf = (pod: string): string =>
    `$(kubectl get pods -A --field-selector ${quote(`metadata.name=${plain(pod)}`)} -o 'jsonpath={.items[0].metadata.uid}')`;

  return declarationOf(operation).shell(operation, {
    history,
    plain,
    byHand,
    namespaceOf,
    isWanted,
    onNode: (...words) => join(['on_node', ...words.map(plain)]),
    kubectl(object, verb, ...rest) {
      const scope = namespaceOf(object) === ownNamespace ? [] : ['--namespace', namespaceOf(object)];
      const words = ['k', ...scope, ...verb, object.kind.toLowerCase(), plain(object.name), ...rest];
      return join(words).replace(placeholders.node, '"$NODE"');
    },
    withObject(command) {
      if (!body)
        return byHand(
          `${operation.op} ${'name' in operation ? operation.name : 'a manifest'}, whose text was not kept.`,
        );
      const csiVolumes = history
        .operations('create')
        .flatMap(({ id, name }) =>
          (bodies.get(id) as { spec?: { csi?: object } } | undefined)?.spec?.csi ? name : [],
        );
      const text = plainObject(history, body as KubeObject, csiVolumes);
      return text === undefined ? [] : [`fill_in <<'EOF' | ${command}\n${text}EOF`];
    },
    patch: () => ({
      type: Array.isArray(body) ? 'json' : 'merge',
      text: plain(JSON.stringify(body ?? {}, hideValuesAndCommands)),
    }),
    container: () => plainContainer(history, body as Container, 'name' in operation ? operation.name : ''),
    sandboxOf: (pod) =>
      `"$(on_node ctr -n k8s.io containers ls -q "labels.\\"io.cri-containerd.kind\\"==sandbox,labels.\\"io.kubernetes.pod.uid\\"==${uidOf(pod)}" | tail -n 1)"`,
  });
}
