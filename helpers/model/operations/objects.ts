/** Operations on API objects and on static pods' manifests. */
import { quote } from 'shlex';
import type { History } from '../../history/history.js';
import type { OperationKind, Performed } from '../../history/operations.js';
import { type Declarations, harmless, note } from './declaration.js';

export const onObjects = {
  create: {
    ...harmless,
    words: ({ kind }) => (kind === 'Pod' ? [{ kind: 'create' }] : []),
    shell: ({ kind }, shell) => shell.withObject(`kubectl create -f -${kind === 'Namespace' ? ' && sleep 1' : ''}`),
  },
  delete: {
    ...harmless,
    words({ name, graceSeconds }, history) {
      if (history.seen('Pod', name)[0]?.state.mirror)
        return note('mirror pod deleted', { lane: `node/${history.begin.node ?? ''}` });
      return [
        { kind: 'delete', detail: graceSeconds === undefined ? undefined : `with a grace period of ${graceSeconds} s` },
      ];
    },
    shell(operation, shell) {
      const { graceSeconds } = operation;
      const period = graceSeconds === undefined ? [] : [`--grace-period=${graceSeconds}`];
      return [
        shell.kubectl(operation, ['delete'], '--wait=false', ...period, ...(graceSeconds === 0 ? ['--force'] : [])),
      ];
    },
  },
  evict: {
    ...harmless,
    words: () => [{ kind: 'delete', detail: 'evicted' }],
    shell(operation, shell) {
      const name = shell.plain(operation.name);
      const body = JSON.stringify({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } });
      const path = `/api/v1/namespaces/${shell.namespaceOf(operation)}/pods/${name}/eviction`;
      return [`echo ${quote(body)} | kubectl create --raw ${quote(path)} -f -`];
    },
  },
  patch: {
    ...harmless,
    words: ({ change }) => note(change),
    shell: (operation, shell) => [
      shell.kubectl(operation, ['patch'], '--type', shell.patch().type, '--patch', shell.patch().text),
    ],
  },
  'roll-out': {
    ...harmless,
    words: () => note('rolling update'),
    shell: (operation, shell) => [shell.kubectl(operation, ['rollout', 'restart'])],
  },
  'break-template': {
    ...harmless,
    words: () => note('update to a missing image'),
    shell: (operation, shell) => [shell.kubectl(operation, ['patch'], '--type', 'json', '--patch', shell.patch().text)],
  },
  'roll-back': {
    ...harmless,
    words: () => note('rolled back'),
    shell: (operation, shell) => [shell.kubectl(operation, ['rollout', 'undo'])],
  },
  resize: {
    ...harmless,
    words: ({ limitMb }) => note(`resized to ${limitMb}Mi`),
    shell: (operation, shell) => [
      shell.kubectl(operation, ['patch'], '--subresource', 'resize', '--patch', shell.patch().text),
    ],
  },
  'set-image': {
    ...harmless,
    words: ({ container }) => note(`new image for ${container}`),
    shell(operation, shell) {
      const { container } = operation;
      const imageId = shell.kubectl(operation, ['get'], '-o', 'jsonpath={.status.containerStatuses[0].imageID}');
      return [`${shell.kubectl(operation, ['set', 'image'])} ${quote(container)}="$(${imageId})"`];
    },
  },
  'add-ephemeral': {
    ...harmless,
    words: () => note('ephemeral container added'),
    shell(operation, shell) {
      const patch = shell.kubectl(
        operation,
        ['patch'],
        '--subresource',
        'ephemeralcontainers',
        '--patch-file',
        '/dev/stdin',
      );
      return [`fill_in <<'EOF' | ${patch}\n{"spec": {"ephemeralContainers": [${shell.container()}]}}\nEOF`];
    },
  },
  'write-manifest': {
    needs: 'files',
    outage: 'none',
    words: (operation, history) => [
      { lane: laneOfVersion(operation, history), kind: 'create', detail: 'manifest written' },
    ],
    shell: ({ path }, shell) =>
      shell.withObject(shell.onNode('sh', '-c', 'cat >"${0%/*}/.new" && mv "${0%/*}/.new" "$0"', path)),
  },
  'remove-manifest': {
    needs: 'files',
    outage: 'none',
    words: (operation, history) => [
      { lane: laneOfVersion(operation, history), kind: 'delete', detail: 'manifest removed' },
    ],
    shell: ({ path }, shell) => [shell.onNode('rm', path)],
  },
  'edit-api-server': {
    needs: 'control-plane',
    outage: 'none',
    words: () => note("kube-apiserver's manifest changed"),
    shell: (_, shell) => shell.byHand("change the manifest of the control plane's kube-apiserver."),
  },
} satisfies Partial<Declarations<OperationKind>>;

function laneOfVersion(
  { pod, node, version }: Performed<'write-manifest' | 'remove-manifest'>,
  history: History,
): string {
  return `${history.short(pod, node)} (${version})`;
}
