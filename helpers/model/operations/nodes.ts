/** Operations on a node: its daemons, its power, its place in the cluster, and commands. */
import { quote } from 'shlex';
import type { OperationKind } from '../../history/operations.js';
import { type Declarations, note, nothing, spell } from './declaration.js';

const apiRule = 'OUTPUT -p tcp --dport 6443 -j REJECT --reject-with tcp-reset'.split(' ');
const taint = 'kubectl taint node "$NODE" node.kubernetes.io/out-of-service=nodeshutdown:NoExecute';

const label = 'kubectl label node "$NODE" podlife/labelled-by';
const closingTaint = 'kubectl taint node "$NODE" podlife/closed-by:NoSchedule';
const kubeletConfig = '/var/lib/kubelet/config.yaml';

/** The command that sends logind's signal, less its last word: `true`, or `false` for a shutdown that is called off. */
export const shutdownSignal =
  'busctl emit /org/freedesktop/login1 org.freedesktop.login1.Manager PrepareForShutdown b'.split(' ');

export const onNodes = {
  restart: {
    needs: 'restart',
    outage: { of: ({ daemon }) => `${daemon}-restart`, until: 'done' },
    words: ({ sentAt, daemon }) => [{ kind: 'restart', at: sentAt, detail: daemon }],
    shell({ daemon, answer: { stopped } = {} }, shell) {
      const systemctl = (verb: string): string =>
        shell.onNode('systemctl', verb, daemon === 'kubelet' ? 'kubelet' : 'containerd');
      if (!stopped) return [systemctl('restart')];
      return [
        `${systemctl('stop')}\n(sleep ${Math.ceil((stopped.to - stopped.from) / 1000)}; ${systemctl('start')}) &`,
      ];
    },
  },
  'pause-kubelet': {
    needs: 'restart',
    outage: { of: () => 'kubelet-pause', until: 'undone' },
    words: (operation) => spell(operation, 'kubelet paused', 'kubelet resumed'),
    shell: (_, shell) => [
      shell.onNode('pkill', '-STOP', '-x', 'kubelet'),
      shell.onNode('pkill', '-CONT', '-x', 'kubelet'),
    ],
  },
  reboot: {
    needs: 'reboot',
    outage: { of: () => 'boot', until: 'done' },
    words: ({ answer, sentAt, how }) => [{ kind: 'down', at: answer?.askedAt ?? sentAt, detail: how }, { kind: 'up' }],
    shell: ({ how }) => [
      how === 'abrupt' ? 'docker kill "$NODE" && docker wait "$NODE"; docker start "$NODE"' : 'docker restart "$NODE"',
    ],
  },
  'block-api': {
    needs: 'restart',
    outage: { of: () => 'cut-off', until: 'undone' },
    words: (operation) => spell(operation, 'cut off from the API', 'reaches the API again'),
    shell: (_, shell) => [shell.onNode('iptables', '-I', ...apiRule), shell.onNode('iptables', '-D', ...apiRule)],
  },
  drain: {
    needs: 'nothing',
    outage: 'none',
    words: ({ sentAt }) => note('draining', { at: sentAt }),
    shell: () => ['kubectl drain "$NODE" --ignore-daemonsets --delete-emptydir-data', 'kubectl uncordon "$NODE"'],
  },
  cordon: {
    needs: 'cordon',
    outage: 'none',
    words: (operation) => spell(operation, 'cordoned', 'uncordoned'),
    shell: () => ['kubectl cordon "$NODE"', 'kubectl uncordon "$NODE"'],
  },
  taint: {
    needs: 'reboot',
    outage: 'none',
    words: () => note('tainted as out of service'),
    shell: () => [taint, `${taint}-`],
  },
  label: { needs: 'cordon', outage: 'none', words: nothing, shell: () => [`${label}=repro`] },
  unlabel: {
    needs: 'cordon',
    outage: 'none',
    words: (operation) => spell(operation, 'label removed', 'label put back'),
    shell: () => [`${label}-`, `${label}=repro`],
  },
  'close-node': {
    needs: 'cordon',
    outage: 'none',
    words: (operation) => spell(operation, 'tainted NoSchedule', 'taint removed'),
    shell: () => [closingTaint, `${closingTaint}-`],
  },
  'configure-kubelet': {
    needs: 'restart',
    outage: 'none',
    words: (operation) =>
      spell(operation, `kubelet configured: ${Object.keys(operation.settings).join(', ')}`, 'configuration restored'),
    shell({ settings }, shell) {
      const lines = Object.entries(settings).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
      const withoutOld = `/^(${Object.keys(settings).join('|')}):/,/^[a-z]/{/^(${Object.keys(settings).join('|')}):|^ /d}`;
      return [
        [
          shell.onNode('sed', '-i.before', '-E', withoutOld, kubeletConfig),
          `printf '%s\\n' ${lines.map(quote).join(' ')} | ${shell.onNode('tee', '-a', kubeletConfig)}`,
        ].join('\n'),
        shell.onNode('mv', `${kubeletConfig}.before`, kubeletConfig),
      ];
    },
  },
  'announce-shutdown': {
    needs: 'reboot',
    outage: { of: () => 'shutdown', until: 'undone' },
    words: (operation) => spell(operation, 'shutdown announced', 'shutdown called off'),
    shell: (_, shell) => [shell.onNode(...shutdownSignal, 'true'), shell.onNode(...shutdownSignal, 'false')],
  },
  'pause-shim': {
    needs: 'restart',
    outage: 'none',
    words: (operation, history) =>
      spell(operation, 'shim paused', 'shim resumed').map((words) => ({
        ...words,
        lane: history.short(operation.pod),
      })),
    shell: ({ pod }, shell) => [
      `sandbox=${shell.sandboxOf(pod)}\non_node pkill -STOP -f "containerd-shim.* -id \${sandbox:?}"`,
      'on_node pkill -CONT -f "containerd-shim.* -id ${sandbox:?}"',
    ],
  },
  'open-flow': {
    needs: 'nothing',
    outage: 'none',
    words: ({ pod, service }, history) =>
      note(`UDP flow to its ${service === undefined ? 'host port' : 'Service'}`, { lane: history.short(pod) }),
    shell({ service, port }, shell) {
      const address =
        service === undefined
          ? 'on_node hostname -I | cut -d" " -f1'
          : shell.kubectl({ kind: 'Service', name: service }, ['get'], '-o', 'jsonpath={.spec.clusterIP}');
      const send = 'exec 3>"/dev/udp/$0/$1"; while sleep 1; do echo x >&3; done 2>/dev/null';
      return [`on_node timeout 200 bash -c ${quote(send)} "$(${address})" ${port} &`];
    },
  },
  'stop-sandbox': {
    needs: 'nothing',
    outage: 'none',
    words: ({ pod, answer }, history) =>
      note('StopPodSandbox', { lane: history.short(pod), failed: answer?.status !== 0 }),
    shell: ({ pod }, shell) => [`on_node crictl stopp ${shell.sandboxOf(pod)}`],
  },
  'kill-sandbox': {
    needs: 'nothing',
    outage: 'none',
    words: ({ pod }, history) => note('sandbox killed', { lane: history.short(pod) }),
    shell: ({ pod }, shell) => [
      `on_node sh -c 'kill -9 $(grep -lsF "\${0:?}" /proc/[0-9]*/cgroup | cut -d/ -f3 | grep -vx 1)' ${shell.sandboxOf(pod)}`,
    ],
  },
  run: {
    needs: 'nothing',
    outage: 'none',
    words: nothing,
    shell: ({ command }, shell) => [shell.onNode(...command)],
  },
  change: {
    needs: 'files',
    // podlife cannot tell what a scenario's own command does, and it may well stop a daemon.
    outage: { of: () => 'unknown', until: 'done' },
    words: ({ what }) => note(what),
    shell: ({ command, undo }, shell) => [
      shell.onNode(...command),
      undo.length > 0 ? shell.onNode(...undo) : undefined,
    ],
  },
  fault: {
    needs: 'nothing',
    outage: 'none',
    words: nothing,
    shell: ({ name }) => [`# This was seen under the injected fault ${name}, which these steps do not inject.`],
  },
} satisfies Partial<Declarations<OperationKind>>;
