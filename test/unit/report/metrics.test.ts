import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readResults } from '../../../helpers/history/results-file.js';
import { formatMetrics } from '../../../helpers/report/metrics.js';
import { root } from '../../support/cli.js';
import { at, attempt, check, flakyCheck, results } from './builders.js';

const label = String.raw`[a-z_]+="(?:[^"\\\n]|\\[\\"n])*"`;
const samplePattern = new RegExp(String.raw`^(podlife_[a-z_]+)(?:\{${label}(?:,${label})*\})? -?\d+(?:\.\d+)?$`);

/** Holds the text format's grammar and promtool's rules for names, and gives each series with its value. */
function parse(text: string) {
  const series = new Map<string, number>();
  const [lead, ...families] = text.split(/^# HELP /m);
  expect([lead, text.at(-1)]).to.eql(['', '\n']);
  for (const family of families) {
    const [help, type, ...samples] = family.trimEnd().split('\n');
    const [name] = help.split(' ');
    expect(type).to.equal(`# TYPE ${name} gauge`);
    expect(name).not.to.match(/_(total|count|sum|bucket|ms|milliseconds|minutes)$/);
    expect(text.split(`# HELP ${name} `)).to.have.length(2);
    for (const line of samples) {
      expect(samplePattern.exec(line)?.[1], line).to.equal(name);
      const key = line.slice(0, line.lastIndexOf(' '));
      expect(series.has(key), `${key} comes twice`).to.equal(false);
      series.set(key, Number(line.slice(key.length)));
    }
  }
  return Object.fromEntries(series);
}

describe('metrics.prom', () => {
  it('holds the verdicts and durations of a real run', () => {
    const run = readResults(`${root}/test/samples/v1.22.4`);
    expect(parse(formatMetrics(run))).to.include({
      podlife_run_exit_code: 1,
      podlife_run_duration_seconds: run.durationMs / 1000,
      podlife_run_start_timestamp_seconds: Date.parse(run.startedAt) / 1000,
      'podlife_run_checks{verdict="fail"}': 7,
      'podlife_run_checks{verdict="flaky"}': 0,
      'podlife_check_verdict{area="termination",check="termination.readiness",verdict="fail"}': 1,
      'podlife_check_verdict{area="termination",check="termination.readiness",verdict="pass"}': 0,
    });
  });

  it('sums up a measure over lanes and attempts, without those that could not tell', () => {
    const reading = (ms: number, more = {}) => ({ name: 'gone', lane: `${ms}`, from: at(0), ms, maxMs: 8000, ...more });
    const attempts = [
      attempt({ measures: [reading(1000), reading(2500)] }),
      attempt({ verdict: 'inconclusive', measures: [reading(60_000)] }),
      attempt({ verdict: 'fail', measures: [reading(8001, { ranOut: true })] }),
    ];
    const series = Object.entries(parse(formatMetrics(results([check('a.b', { attempts })]))));
    expect(
      series.filter(([key]) => key.includes('measure')).map(([key, value]) => `${key.split('{')[0]} ${value}`),
    ).to.eql([
      'podlife_measure_min_seconds 1',
      'podlife_measure_median_seconds 2.5',
      'podlife_measure_max_seconds 8.001',
      'podlife_measure_readings 3',
      'podlife_measure_ran_out 1',
      'podlife_measure_allowed_max_seconds 8',
    ]);
  });

  it('counts attempts, and names the shard in every series', () => {
    const series = parse(
      formatMetrics(results([flakyCheck('a.b', 3, 40)], { shard: { index: 1, total: 3, group: 'g' } })),
    );
    expect(series).to.include({ 'podlife_check_attempts{area="a",check="a.b",verdict="fail",shard="1/3"}': 3 });
    expect(Object.keys(series).filter((key) => !key.endsWith('shard="1/3"}'))).to.eql([]);
  });

  it("keeps a user's text inside its label", () => {
    const name = 'a\\"} 1\r\npodlife_forged 1';
    const measures = [name, `${name}\x07`].map((each) => ({ name: each, lane: 'a', from: 0, ms: 1 }));
    expect(parse(formatMetrics(results([check('a.b', {}, { measures })])))).to.include({
      [String.raw`podlife_measure_readings{area="a",check="a.b",measure="a\\\"} 1\npodlife_forged 1"}`]: 2,
    });
  });

  it('is whole for a run with no checks', () => {
    expect(parse(formatMetrics(results([], { interrupted: true })))).to.include({ podlife_run_exit_code: 130 });
  });
});
