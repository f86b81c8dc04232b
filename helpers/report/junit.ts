import { group, sum } from 'd3-array';
import { create } from 'xmlbuilder2';
import type { Attempt, CheckResult, Results, Verdict } from '../history/results.js';
import { formatSeconds } from '../support/duration.js';
import { firstLine, plainText } from './terminal-text.js';
import {
  areaOf,
  attemptName,
  explanation,
  messageWithRate,
  notCheckedLines,
  representativeAttempt,
} from './wording.js';

type Element = ReturnType<typeof create>;
type Property = [name: string, value: string | undefined];

/** Flaky is a `failure`, since most CI systems ignore `flakyFailure` and would show a pass. */
const outcomeElements: Record<Verdict, 'failure' | 'error' | 'skipped' | undefined> = {
  fail: 'failure',
  flaky: 'failure',
  inconclusive: 'error',
  known: 'skipped',
  skipped: 'skipped',
  pass: undefined,
};

export function formatJUnit(results: Results): string {
  const root = newRoot({ name: 'podlife', ...totals(results.checks, results.durationMs) });
  const { runId, cluster, shard, startedAt, interrupted } = results;
  for (const [area, checks] of group(results.checks, areaOf)) {
    const durationMs = sum(checks, (check) => check.durationMs);
    const suite = add(root, 'testsuite', { name: area, ...totals(checks, durationMs), timestamp: startedAt });
    addProperties(suite, [
      ['podlife.runId', runId],
      ['podlife.kubernetesVersion', cluster.kubernetesVersion],
      ['podlife.runtime', cluster.runtime],
      ['podlife.nodeImage', cluster.nodeImage],
      ['podlife.shardGroup', shard?.group],
      ['podlife.interrupted', interrupted ? 'true' : undefined],
    ]);
    for (const check of checks) addCase(suite, check);
  }
  return `${root.end({ prettyPrint: true })}\n`;
}

/** One failed case, for a reader that learns of a run only through JUnit. */
export function formatFailedRun(message: string): string {
  const counts = { name: 'podlife', tests: '1', failures: '1' };
  const root = newRoot(counts);
  const suite = add(root, 'testsuite', counts);
  const testCase = add(suite, 'testcase', { name: 'run', classname: 'podlife' });
  add(testCase, 'failure', { message: firstLine(message) }, message);
  return `${root.end({ prettyPrint: true })}\n`;
}

function newRoot(attributes: Record<string, string>): Element {
  return add(create({ version: '1.0', encoding: 'UTF-8', invalidCharReplacement: '\uFFFD' }), 'testsuites', attributes);
}

function totals(checks: CheckResult[], durationMs: number): Record<string, string> {
  const count = (name: string): string => String(checks.filter((c) => outcomeElements[c.verdict] === name).length);
  return {
    tests: String(checks.length),
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
    time: inSeconds(durationMs),
  };
}

function addCase(suite: Element, check: CheckResult): void {
  const { id, verdict, durationMs, attempts, notChecked = [] } = check;
  const testCase = add(suite, 'testcase', {
    name: id,
    classname: `podlife.${areaOf(check)}`,
    time: inSeconds(durationMs),
  });
  addProperties(testCase, [
    ...attempts.map((attempt): Property => ['podlife.attempt', attemptJson(attempt)]),
    ...notChecked.map((part): Property => ['podlife.notChecked', part]),
  ]);
  const outcome = outcomeElements[verdict];
  const message = firstLine(messageWithRate(check));
  if (outcome === 'skipped') add(testCase, outcome, { message: `${verdict}: ${message}` }, failureText(check));
  else if (outcome) add(testCase, outcome, { message, type: verdict }, failureText(check));
  add(
    testCase,
    'system-out',
    {},
    [check.guarantee, ...notCheckedLines(check), ...attempts.map(attemptLine)].join('\n'),
  );
}

function failureText(check: CheckResult): string {
  const evidence = representativeAttempt(check)?.evidence;
  const lines = check.verdict === 'skipped' ? [check.message] : explanation(check);
  if (evidence) lines.push(`Evidence: ${evidence}`);
  if (check.again) lines.push(`Again: ${check.again}`);
  return lines.join('\n');
}

function attemptJson(attempt: Attempt): string {
  return JSON.stringify(attempt, ['repeat', 'try', 'verdict', 'message', 'durationMs']);
}

function attemptLine(attempt: Attempt): string {
  return `${attemptName(attempt)}: ${attempt.verdict} (${formatSeconds(attempt.durationMs)}) ${attempt.message}`;
}

function addProperties(parent: Element, properties: Property[]): void {
  const element = parent.ele('properties');
  for (const [name, value] of properties) if (value !== undefined) add(element, 'property', { name, value });
}

function add(parent: Element, name: string, attributes: Record<string, string>, text = ''): Element {
  const element = parent.ele(name);
  for (const [key, value] of Object.entries(attributes)) element.att(key, literal(value));
  return text === '' ? element : element.txt(literal(text));
}

/** xmlbuilder2 leaves alone whatever looks like an entity, so "&nbsp;" in a message would break the file. */
function literal(text: string): string {
  return plainText(text).replaceAll('&', '&amp;');
}

function inSeconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}
