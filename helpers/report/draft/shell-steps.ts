/** An operation as the shell commands that do the same on kind. */
import { join, quote } from 'shlex';
import type { History } from '../../history/history.js';
import type { Performed } from '../../history/operations.js';
import type { KubeObject } from '../../kube/objects.js';
import { hideValuesAndCommands } from '../../support/hide-values.js';
import { ownNamespace, placeholders, plainNames, plainObject } from './plain-objects.js';

/** By operation, the object that it made or the patch that it sent. */
export type Bodies = Map<number, object>;

/** What does it, and what undoes it. What no stock command can do is said in a comment. */
export function shellOf(
  history: History,
  operation: Performed,
  bodies: Bodies,
  isWanted: (name: string) => boolean,
): [string?, string?] {
  const plain = (text: string): string => plainNames(history, text);
  const byHand = (text: string): [string] => [`# By hand: ${plain(text).replace(/\s+/g, ' ')}`];
  const onNode = (...words: string[]): string => join(['on_node', ...words.map(plain)]);
  const yaml = (): string | undefined => {
    const csiVolumes = history
      .operations('create')
      .flatMap(({ id, name }) => ((bodies.get(id) as { spec?: { csi?: object } } | undefined)?.spec?.csi ? name : []));
    const made = bodies.get(operation.id) as KubeObject | undefined;
    return made && plainObject(history, made, csiVolumes);
  };
  const piped = (command: string): [string?] => {
    const text = yaml();
    return text === undefined ? [] : [`fill_in <<'EOF' | ${command}\n${text}EOF`];
  };
  const kubectl = (verb: string[], ...rest: string[]): string => {
    const { kind = '', name = '', namespace } = 'kind' in operation ? operation : {};
    const scope = namespace === undefined || plain(namespace) === ownNamespace ? [] : ['--namespace', plain(namespace)];
    return join(['k', ...scope, ...verb, kind.toLowerCase(), plain(name), ...rest]).replace(
      placeholders.node,
      '"$NODE"',
    );
  };
  const uid = (pod: string): string =>
    `$(kubectl get pods -A --field-selector ${quote(`metadata.name=${plain(pod)}`)} -o 'jsonpath={.items[0].metadata.uid}')`;
  const sandbox = (pod: string): string =>
    `"$(on_node ctr -n k8s.io containers ls -q "labels.\\"io.cri-containerd.kind\\"==sandbox,labels.\\"io.kubernetes.pod.uid\\"==${uid(pod)}" | tail -n 1)"`;

  switch (operation.op) {
    case 'create':
      return piped(operation.kind === 'Namespace' ? 'kubectl create -f - && sleep 1' : 'kubectl create -f -');
    case 'delete': {
      const { graceSeconds } = operation;
      const period =
        graceSeconds === undefined
          ? []
          : [`--grace-period=${graceSeconds}`, ...(graceSeconds === 0 ? ['--force'] : [])];
      return [kubectl(['delete'], '--wait=false', ...period)];
    }
    case 'evict': {
      const [name, namespace] = [plain(operation.name), plain(operation.namespace ?? ownNamespace)];
      const body = JSON.stringify({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } });
      return [
        `echo ${quote(body)} | kubectl create --raw ${quote(`/api/v1/namespaces/${namespace}/pods/${name}/eviction`)} -f -`,
      ];
    }
    case 'patch': {
      const body = bodies.get(operation.id);
      return [
        kubectl(
          ['patch'],
          '--type',
          Array.isArray(body) ? 'json' : 'merge',
          '--patch',
          plain(JSON.stringify(body ?? {}, hideValuesAndCommands)),
        ),
      ];
    }
    case 'roll-out':
      return [kubectl(['rollout', 'restart'])];
    case 'write-manifest':
      return piped(onNode('sh', '-c', 'cat >"${0%/*}/.new" && mv "${0%/*}/.new" "$0"', operation.path));
    case 'remove-manifest':
      return [onNode('rm', operation.path)];
    case 'restart': {
      const [unit, stopped] = [operation.daemon === 'kubelet' ? 'kubelet' : 'containerd', operation.answer?.stopped];
      if (!stopped) return [onNode('systemctl', 'restart', unit)];
      return [
        `${onNode('systemctl', 'stop', unit)}\n(sleep ${Math.ceil((stopped.to - stopped.from) / 1000)}; ${onNode('systemctl', 'start', unit)}) &`,
      ];
    }
    case 'pause-kubelet':
      return [onNode('pkill', '-STOP', '-x', 'kubelet'), onNode('pkill', '-CONT', '-x', 'kubelet')];
    case 'reboot':
      return [
        operation.how === 'abrupt'
          ? 'docker kill "$NODE" && docker wait "$NODE"; docker start "$NODE"'
          : 'docker restart "$NODE"',
      ];
    case 'block-api': {
      const rule = (flag: string): string =>
        onNode(
          'iptables',
          flag,
          'OUTPUT',
          '-p',
          'tcp',
          '--dport',
          '6443',
          '-j',
          'REJECT',
          '--reject-with',
          'tcp-reset',
        );
      return [rule('-I'), rule('-D')];
    }
    case 'stop-sandbox':
      return [`on_node crictl stopp ${sandbox(operation.pod)}`];
    case 'kill-sandbox':
      return [
        `on_node sh -c 'kill -9 $(grep -lsF "\${0:?}" /proc/[0-9]*/cgroup | cut -d/ -f3 | grep -vx 1)' ${sandbox(operation.pod)}`,
      ];
    case 'empty-cni-result':
      return [`on_node sh -c 'truncate -s 0 /var/lib/cni/results/*-"$0"-eth0' ${sandbox(operation.pod)}`];
    case 'make-folder':
      return [onNode('install', '-d', '-m', '777', operation.folder)];
    case 'run':
      return [onNode(...operation.command)];
    case 'taint':
      return ['kubectl taint node "$NODE" node.kubernetes.io/out-of-service=nodeshutdown:NoExecute'];
    case 'fail-cni':
    case 'fail-csi': {
      const [now, before] = [operation, history.operations(operation.op).findLast(({ id }) => id < operation.id)].map(
        (change) =>
          faultsIn(change)
            .filter(([name]) => isWanted(name))
            .map((words) => words.join(': '))
            .join(', '),
      );
      const plugin = operation.op === 'fail-cni' ? 'the CNI plugin' : 'the CSI driver';
      return now === before ? [] : byHand(now ? `make ${plugin} misbehave, for ${now}.` : `let ${plugin} work again.`);
    }
    case 'mount-fuse':
      return byHand(`mount a FUSE file system at ${operation.path ?? `${operation.folder}/data`}.`);
    case 'kill-fuse':
      return byHand("kill that FUSE file system's daemon.");
    case 'repeat-del':
      return byHand(`send the CNI plugin the DEL of ${operation.pod} again, with a netns that is ${operation.netns}.`);
    case 'edit-api-server':
      return byHand("change the manifest of the control plane's kube-apiserver.");
    case 'fault':
      return [`# This was seen under the injected fault ${operation.name}, which these steps do not inject.`];
    default:
      return [];
  }
}

function faultsIn(change: Performed<'fail-cni' | 'fail-csi'> | undefined): [name: string, ...words: string[]][] {
  if (change?.op === 'fail-cni')
    return change.faults.map(([pod, fault]) => [pod, typeof fault === 'string' ? fault : `address ${fault.address}`]);
  const { down, calls = [] } = change?.faults ?? {};
  return down ? [['every volume', 'it is down']] : calls.map(({ volume, call, does }) => [volume, `${call} ${does}`]);
}
