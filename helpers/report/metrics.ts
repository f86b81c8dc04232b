/** metrics.prom, in Prometheus's text format. It has no timestamps, which the textfile collector and Pushgateway refuse. */
import { group, max, median, min } from 'd3-array';
import { type Attempt, type CheckResult, type Results, verdicts } from '../history/results.js';
import { exitCodeOf } from '../scenario/outcome.js';
import { plainText } from './terminal-text.js';
import { areaOf } from './wording.js';

type Labels = Record<string, string>;
type Sample = [labels: Labels, value: number | undefined];
type Gauge = [name: string, help: string, samples: Sample[]];

export function formatMetrics(results: Results): string {
  // The files of several shards can then be collected side by side.
  const common: Labels = results.shard ? { shard: `${results.shard.index}/${results.shard.total}` } : {};
  const gauges = [...runGauges(results), ...checkGauges(results.checks), ...measureGauges(results.checks)];
  return gauges.map((gauge) => formatGauge(gauge, common)).join('');
}

function runGauges(results: Results): Gauge[] {
  const { cluster, podlifeVersion, startedAt, durationMs, checks } = results;
  const info = {
    context: cluster.context,
    kubernetes_version: cluster.kubernetesVersion,
    runtime: cluster.runtime,
    node_image: cluster.nodeImage,
    podlife_version: podlifeVersion,
  };
  return [
    ['run_info', 'What the run was made on.', [[info, 1]]],
    ['run_exit_code', 'The exit code that the verdicts give, a baseline aside.', [[{}, exitCodeOf(results)]]],
    ['run_start_timestamp_seconds', 'When the run began.', [[{}, inSeconds(Date.parse(startedAt))]]],
    ['run_duration_seconds', 'How long the run took.', [[{}, inSeconds(durationMs)]]],
    ['run_checks', 'How many checks got each verdict.', countByVerdict(checks, {})],
  ];
}

function checkGauges(checks: CheckResult[]): Gauge[] {
  const attempts = checks.flatMap((check) => countByVerdict(check.attempts, labelsOf(check)));
  return [
    [
      'check_verdict',
      '1 for the verdict that the check got, and 0 for the others.',
      checks.flatMap((check) => countByVerdict([check], labelsOf(check))),
    ],
    [
      'check_attempts',
      'How many attempts at the check got each verdict.',
      attempts.filter(([{ verdict }]) => verdict !== 'flaky'),
    ],
    [
      'check_duration_seconds',
      'How long the attempts at the check took in all.',
      checks.map((check) => [labelsOf(check), inSeconds(check.durationMs)]),
    ],
  ];
}

/** A series stands for every lane and attempt, since pods have new names in each run. */
function measureGauges(checks: CheckResult[]): Gauge[] {
  const series = checks.flatMap((check) => {
    // An attempt that could not tell had a stall or a blind spot in its times.
    const measures = check.attempts.flatMap((attempt) => (attempt.verdict === 'inconclusive' ? [] : attempt.measures));
    const byName = group(measures, ({ name }) => plainText(name));
    return [...byName].map(([measure, alike]) => ({ labels: { ...labelsOf(check), measure }, alike }));
  });
  const each = (valueOf: (alike: Attempt['measures']) => number | undefined): Sample[] =>
    series.map(({ labels, alike }) => [labels, valueOf(alike)]);
  const time = (pick: (times: number[]) => number | undefined): Sample[] =>
    each((alike) => inSeconds(pick(alike.map(({ ms }) => ms))));
  return [
    ['measure_min_seconds', 'The shortest reading of a time that the check judged.', time(min)],
    ['measure_median_seconds', 'The median reading of a time that the check judged.', time(median)],
    ['measure_max_seconds', 'The longest reading of a time that the check judged.', time(max)],
    ['measure_readings', 'How many readings there were.', each(({ length }) => length)],
    [
      'measure_ran_out',
      'How many of them ended before what was awaited had come.',
      each((alike) => alike.filter(({ ranOut }) => ranOut).length),
    ],
    [
      'measure_allowed_min_seconds',
      'The least that any reading was allowed to be.',
      each((alike) => inSeconds(min(alike, ({ minMs }) => minMs))),
    ],
    [
      'measure_allowed_max_seconds',
      'The most that any reading was allowed to be.',
      each((alike) => inSeconds(max(alike, ({ maxMs }) => maxMs))),
    ],
  ];
}

function labelsOf(check: CheckResult): Labels {
  return { area: areaOf(check), check: check.id };
}

function countByVerdict(judged: Pick<CheckResult, 'verdict'>[], labels: Labels): Sample[] {
  return verdicts.map((verdict) => [{ ...labels, verdict }, judged.filter((each) => each.verdict === verdict).length]);
}

function inSeconds(ms: number | undefined): number | undefined {
  return ms === undefined ? undefined : ms / 1000;
}

function formatGauge([suffix, help, samples]: Gauge, common: Labels): string {
  const name = `podlife_${suffix}`;
  const lines = samples.flatMap(([labels, value]) =>
    value !== undefined && Number.isFinite(value) ? `${name}${formatLabels({ ...labels, ...common })} ${value}\n` : [],
  );
  return lines.length > 0 ? `# HELP ${name} ${help}\n# TYPE ${name} gauge\n${lines.join('')}` : '';
}

function formatLabels(labels: Labels): string {
  const escape = (value: string): string => plainText(value).replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
  const pairs = Object.entries(labels).flatMap(([name, value]) => (value ? `${name}="${escape(value)}"` : []));
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}
