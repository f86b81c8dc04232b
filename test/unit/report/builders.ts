import type { TimelineEvent } from '../../../helpers/history/record.js';
import type { Attempt, CheckResult, Results } from '../../../helpers/history/results.js';
import type { Life } from '../../../helpers/model/life.js';
import type { ScenarioRecord } from '../../../helpers/model/outline.js';

/** A time, in seconds into the run. */
export const at = (seconds: number) => Date.UTC(2026, 0, 2, 3, 4, 5) + Math.round(seconds * 1000);

export function attempt(fields: Partial<Attempt> = {}): Attempt {
  return { repeat: 1, try: 1, verdict: 'pass', message: '', durationMs: 21_400, measures: [], ...fields };
}

/** A check with one attempt that agrees with it, unless `attempts` is given. */
export function check(id: string, fields: Partial<CheckResult> = {}, only: Partial<Attempt> = {}): CheckResult {
  const { verdict = 'pass', message = '' } = fields;
  return {
    id,
    guarantee: `The promise of ${id} holds.`,
    scenario: `the scenario of ${id}`,
    verdict,
    message,
    durationMs: 21_400,
    attempts: [attempt({ verdict: verdict === 'flaky' ? 'fail' : verdict, message, ...only })],
    ...fields,
  };
}

export function flakyCheck(id: string, failures: number, repeats: number): CheckResult {
  const message = 'The pod was still there after 30.0 s.';
  const attempts = Array.from({ length: repeats }, (_, index) =>
    attempt({
      repeat: index + 1,
      record: `records/${id}.${index + 1}.1.jsonl`,
      ...(index >= repeats - failures && { verdict: 'fail', message, node: 'podlife-worker2' }),
    }),
  );
  return check(id, { verdict: 'flaky', message, attempts });
}

export function results(checks: CheckResult[], fields: Partial<Results> = {}): Results {
  const runtime = 'containerd://1.7.24';
  const node = { kubeletVersion: 'v1.22.4', runtime, osImage: 'Debian GNU/Linux 12', kernel: '6.1.0' };
  return {
    formatVersion: 1,
    runId: 'run-1',
    podlifeVersion: '0.1.0',
    startedAt: new Date(at(0)).toISOString(),
    seed: 4182,
    repeat: 1,
    cluster: {
      kubernetesVersion: 'v1.22.4',
      runtime,
      nodeImage: 'kindest/node:v1.22.4',
      context: 'kind-podlife',
      engine: 'docker',
      nodeDriver: 'container',
      networkPlugins: ['ptp', 'portmap'],
      witnessImage: 'busybox:1.37',
      nodes: [
        { name: 'podlife-control-plane', role: 'control-plane', ...node },
        { name: 'podlife-worker', role: 'worker', ...node },
      ],
    },
    judging: { strict: false, require: [], knownIssues: [], suites: [], againFlags: [] },
    unhealthyBefore: [],
    durationMs: 192_000,
    interrupted: false,
    errors: [],
    notes: [],
    checks,
    ...fields,
  };
}

export function life(lane: string, start: number, end: number, fields: Partial<Life> = {}): Life {
  const times = { start: at(start), lastSeen: at(end), death: at(end) };
  return { lane, pod: lane, container: 'main', node: 'podlife-worker', ...times, marks: [], stalls: [], ...fields };
}

export function record(lives: Life[], events: TimelineEvent[] = []): ScenarioRecord {
  const begin = { formatVersion: 1 as const, scenario: 'area/scenario', repeat: 1, try: 1, prefix: 'pl-x7', at: at(0) };
  return { begin, lives, events };
}

/** A static pod's replacement starts 15.4 s before the old version exits. */
export const overlapRecord = record([
  life('web (old)', 0, 24.2, { pod: 'web', stopAsked: at(4), term: at(4.2) }),
  life('web (new)', 8.8, 27, { pod: 'web', death: undefined }),
]);

export const overlapFailure = check(
  'static.replace-no-overlap',
  {
    guarantee: 'A static pod’s replacement starts only after it has exited.',
    scenario: 'replace a static pod',
    verdict: 'fail',
    message: 'The new pod started 15.4 s before the old one exited.',
    consequence: "Both held the same name, so one's probes can be answered by the other.",
    fixedIn: 'Fixed in 1.22.5 and 1.23.0: kubernetes/kubernetes#104743',
    again: 'podlife run --only static.replace-no-overlap --kubernetes-version 1.22.4 --seed 4182',
  },
  {
    node: 'podlife-worker',
    record: 'records/static/replace.1.1.jsonl',
    evidence: 'evidence/static/replace.1.1',
    measures: [{ name: 'old exit to new start', lane: 'web (new)', from: at(24.2), ms: -15_400, minMs: 0 }],
  },
);
