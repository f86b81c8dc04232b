import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import { parse } from 'yaml';
import { buildWitness } from '../../../helpers/fixtures/witness/build.js';
import { History } from '../../../helpers/history/history.js';
import { formatDraft } from '../../../helpers/report/draft/draft.js';
import { reproducerOf } from '../../../helpers/report/draft/reproducer.js';
import { deleted, did, entriesOf, historyOf, life, rebooted, shown, spec } from '../../support/history.js';

const [namespace, prefix] = ['podlife-abcde', 'podlife-abcde-7-'];
const surroundings = { image: 'registry.internal/busybox', user: 1, logFolder: '/var/lib/podlife/abcde/witness' };

/** Makes each of these objects, at 1 s. */
function scriptOf(objects, lines, only) {
  const creations = objects.map(({ kind, metadata: { name } }) => did(1, { op: 'create', kind, name, namespace }));
  const bodies = new Map(creations.map(([{ id }], index) => [id, objects[index]]));
  const shownPods = objects.flatMap(({ kind, metadata: { name } }) =>
    kind === 'Pod' ? [shown(1, { name }), { type: 'spec', pod: name, spec: spec() }] : [],
  );
  const history = new History({ ...historyOf().begin, prefix }, entriesOf(creations, shownPods, lines));
  return reproducerOf(history, bodies, only);
}

const witness = (name, more) => buildWitness(`${prefix}${name}`, { namespace, ...more }, surroundings);
const objectsIn = (script) => [...script.matchAll(/<<'EOF'.*\n([^]*?)^EOF$/gm)].map(([, text]) => parse(text));
const parses = (shell, script) => execFileSync(shell, ['-n'], { input: script });

describe('the steps of a draft', () => {
  const pod = `${prefix}a`;
  const behaviours = {
    exitSeconds: 2,
    exitCode: 3,
    preStop: { http: 1 },
    postStartSeconds: 1,
    ready: 'always',
    unreadySeconds: 2,
  };
  const script = scriptOf(
    [witness('a', { ...behaviours, init: [{ name: 'init', runSeconds: 1 }] }), witness('b', {})],
    [
      life(3, 9, { pod, term: 6.2 }),
      deleted(5.5, pod),
      deleted(6.7, pod, { graceSeconds: 0 }),
      deleted(7, `${prefix}b`),
      rebooted(8, 20),
    ],
    ['a'],
  );

  it("are plain YAML and shell, with nothing of podlife's or of the run's", () => {
    const [made, ...others] = objectsIn(script);
    expect([made.metadata, others]).to.deep.equal([{ name: 'a', namespace: 'repro' }, []]);
    expect(script).not.to.match(/podlife|abcde|registry\.internal|WITNESS/);
    parses('bash', script);
    for (const { command } of [...made.spec.initContainers, ...made.spec.containers]) parses('sh', command[2]);
    expect(made.spec.containers[0].command[2]).to.contain('idle 2; leave').and.contain('exit 3');
  });

  it("time each operation from the pod's last moment before it", () => {
    expect(script.slice(script.lastIndexOf('EOF')).split('\n').filter(Boolean).slice(1, 9)).to.deep.equal([
      "logged ' a/main(@.*)? start$'",
      'sleep 2.5',
      'k delete pod a --wait=false',
      "logged ' a/main(@.*)? term$'",
      'sleep 0.5',
      'k delete pod a --wait=false --grace-period=0 --force',
      'sleep 1.3',
      'docker restart "$NODE"',
    ]);
  });

  it("hold none of a user's secrets, and keep their text as text", () => {
    const env = [{ name: 'KEY', value: 'hunter2' }];
    const own = {
      kind: 'Pod',
      metadata: { name: `${prefix}own`, labels: { note: 'x\nEOF\n$(echo obeyed)' }, annotations: { db: 'hunter2' } },
      spec: {
        containers: [{ name: 'c', env, args: ['-a', 'hunter2'], readinessProbe: { exec: { command: ['hunter2'] } } }],
      },
    };
    const secret = { kind: 'Secret', metadata: { name: `${prefix}s` }, stringData: { key: 'hunter2' } };
    const steps = scriptOf([own, secret], did(2, { op: 'run', node: 'worker', command: ['echo', "'; echo obeyed #"] }));
    expect(steps).not.to.contain('hunter2');
    expect(objectsIn(steps)[0].metadata.labels).to.deep.equal(own.metadata.labels);
    const run = steps.split('\n').find((line) => line.startsWith('on_node echo'));
    expect(execFileSync('bash', ['-c', `on_node() { "$@"; }; ${run}`], { encoding: 'utf8' })).to.equal(
      "'; echo obeyed #\n",
    );
  });
});

describe('a draft', () => {
  it('has the versions, the promise and its source, and keeps a message inside its fence', () => {
    const node = { name: 'worker', kubeletVersion: 'v1.33.1', runtime: 'containerd://2.1.0' };
    const cluster = { kubernetesVersion: 'v1.34.3', nodes: [node] };
    const breach = {
      guarantee: 'It stops.',
      source: 'https://kubernetes.io/docs',
      script: 'true',
      history: { begin: { prefix, node: 'worker' } },
      cluster,
    };
    const draft = formatDraft({ ...breach, message: '<img src=x> [a](b)\n```\n# Heading' });
    for (const part of ['Kubelet: v1.33.1', 'API server: v1.34.3', 'It stops.', '<https://kubernetes.io/docs>'])
      expect(draft).to.contain(part);
    expect(draft)
      .to.contain('# &lt;img src=x&gt; \\[a\\](b)\n')
      .and.contain('````text\n<img src=x> [a](b)\n```\n# Heading\n````');
  });
});

describe('the steps of a draft of a scenario that changes its node', () => {
  it('have its own command, the cordon, and what undid each', () => {
    const node = 'worker';
    const undone = (lines, at) => [lines, { type: 'undone', id: lines[0].id, at: at * 1000 }];
    const change = { op: 'change', node, what: 'hide it', command: ['mv', 'a b', 'c'], undo: ['mv', 'c', 'a b'] };
    const script = scriptOf(
      [],
      [undone(did(2, { op: 'cordon', node }), 9), undone(did(3, change), 8), did(4, { op: 'later' })],
    );
    expect(script.split('\n').filter((line) => /cordon| mv |By hand/.test(line))).to.deep.equal([
      'kubectl cordon "$NODE"',
      "on_node mv 'a b' c",
      '# By hand: later, which this podlife does not know.',
      "on_node mv c 'a b'",
      'kubectl uncordon "$NODE"',
    ]);
    parses('bash', script);
  });
});
