import { createHash } from 'node:crypto';
import { group } from 'd3-array';
import { z } from 'zod';
import { messageOf } from '../support/exit.js';
import type { LeftOut } from './discover.js';
import { type XmlCase, type XmlResult, type XmlSuite, parseSuites } from './junit-xml.js';
import { type Observation, type Run, type TestCase, outcomes } from './run.js';

export interface JunitFile {
  runs: Run[];
  /** Suite hooks are not tests, but one that failed explains why tests are missing. */
  failedHooks: string[];
  /** The cases that cannot be read. */
  leftOut: LeftOut[];
}

/** Ginkgo v2 names a case for its node type. v1 lists the two plain hooks, and only when they fail. */
const suiteHook = /^\[((Synchronized|Report)?(Before|After)Suite|DeferCleanup \(Suite\))\]|^(Before|After)Suite$/;
const notRun = ['skipped', 'pending', 'disabled', 'notrun'];
const wentWrong = ['failed', 'panicked', 'timedout', 'aborted'];

const mostNamedCases = 10;

const podlifeAttempt = z.object({ verdict: z.enum(outcomes), message: z.string(), durationMs: z.number() });

/** `savedAt` dates a file that has no timestamp. Throws an error that says what is wrong with the text. */
export function parseJunit(text: string, path: string, savedAt: number): JunitFile {
  const runs = new Map<string, Run>();
  const failedHooks: string[] = [];
  let contentKey: string | undefined;
  const leftOut: LeftOut[] = [];
  const suites = parseSuites(text).filter(({ cases }) => cases.length > 0);
  if (suites.length === 0) throw new Error('it holds no <testcase>');
  const suiteNames = nameSuites(suites);
  for (const suite of suites) {
    const runId = suite.properties.get('podlife.runId');
    const key = runId ?? (contentKey ??= hashOf(text.replace(/<\?xml[^>]*>|\r/g, '').trim()));
    const run = runs.get(key) ?? emptyRun(suite, key, path, savedAt);
    for (const xml of suite.cases) {
      let testCase: TestCase;
      try {
        refuseDamaged(xml);
        testCase = runId === undefined ? foreignCase(xml, suiteNames.get(xml)) : podlifeCase(xml);
      } catch (error) {
        leftOut.push({ path, part: describeCase(xml), reason: messageOf(error) });
        continue;
      }
      runs.set(key, run);
      if (!suiteHook.test(testCase.id)) {
        if (testCase.attempts.length > 0) run.cases.push(testCase);
      } else if (testCase.attempts.some(({ verdict }) => verdict === 'fail')) failedHooks.push(testCase.id);
    }
  }
  for (const { key, shard } of runs.values()) {
    // junit.xml does not give a shard's index, but the same index always holds the same checks, readable or not.
    const own = suites.filter(({ properties }) => properties.get('podlife.runId') === key);
    if (shard)
      shard.slot = hashOf(own.flatMap(({ cases }) => cases.map(({ attributes }) => attributes.name)).join('\n'));
  }
  const rest = leftOut.splice(mostNamedCases);
  if (rest.length > 0) leftOut.push({ path, part: `${rest.length} more of the cases`, reason: 'unreadable too' });
  return { runs: [...runs.values()], failedHooks, leftOut };
}

function refuseDamaged({ attributes, damage }: XmlCase): void {
  if (damage !== undefined) throw new Error(damage);
  if (!attributes.name?.trim()) throw new Error('it has no name');
}

function describeCase({ attributes, line }: XmlCase): string {
  const name = attributes.name?.trim();
  return `the case ${name ? `"${name}" ` : ''}at line ${line}`;
}

function emptyRun({ attributes, properties }: XmlSuite, key: string, path: string, savedAt: number): Run {
  const family = properties.get('podlife.shardGroup');
  const release = properties.get('podlife.kubernetesVersion');
  const runtime = properties.get('podlife.runtime');
  const image = properties.get('podlife.nodeImage');
  return {
    key,
    path,
    startedAt: parseTimestamp(attributes.timestamp) ?? savedAt,
    interrupted: properties.get('podlife.interrupted') === 'true',
    release,
    runtime,
    image,
    cluster: { Kubernetes: release, runtime, 'node image': image },
    shard: family ? { family, slot: '' } : undefined,
    cases: [],
  };
}

function podlifeCase(xml: XmlCase): TestCase {
  const id = xml.attributes.name ?? '';
  const attempts = xml.properties
    .filter(([name]) => name === 'podlife.attempt')
    .map(([, value]) => {
      try {
        return podlifeAttempt.parse(JSON.parse(value));
      } catch (cause) {
        throw new Error('one of its podlife.attempt properties is damaged', { cause });
      }
    });
  if (attempts.length > 0) return { id, suite: '', attempts };
  // A check that never started. podlife writes `inconclusive` as an error, which is not a broken guarantee.
  const result = xml.results.find(({ element }) => element === 'skipped' || element === 'error');
  if (!result) return { id, suite: '', attempts: foreignAttempts(xml) };
  const verdict = result.element === 'skipped' ? 'skipped' : 'inconclusive';
  return { id, suite: '', attempts: [{ verdict, message: describe(result).replace(/^skipped: /, '') }] };
}

function foreignCase(xml: XmlCase, testsuite: string | undefined): TestCase {
  const { name = '', classname = '' } = xml.attributes;
  // Without Ginkgo v2's prefix, a spec keeps the name that it had under v1.
  return { id: name.trim().replace(/^\[It\] /, ''), suite: classname, testsuite, attempts: foreignAttempts(xml) };
}

function foreignAttempts({ attributes: { status = '', time }, results }: XmlCase): Observation[] {
  const retried = results
    .filter(({ element }) => /^(flaky|rerun)/.test(element))
    .map((result): Observation => ({ verdict: 'fail', message: describe(result) }));
  const durationMs = parseMs(time);
  const failure = results.find(({ element }) => element === 'failure' || element === 'error');
  // Ginkgo marks the spec that was running when someone stopped the suite.
  if (status === 'interrupted') return [...retried, { verdict: 'inconclusive', message: 'interrupted' }];
  if (failure || wentWrong.includes(status)) {
    return [...retried, { verdict: 'fail', message: failure ? describe(failure) : status, durationMs }];
  }
  if (notRun.includes(status) || results.some(({ element }) => element === 'skipped')) return retried;
  return [...retried, { verdict: 'pass', message: '', durationMs }];
}

function describe({ attributes, text }: XmlResult): string {
  // Ginkgo v1 opens with the place where the spec is declared, which says nothing of the cause.
  return attributes.message?.trim() || text.replace(/^\S+\.go:\d+\n/, '').trim() || (attributes.type ?? '');
}

/** A time in a local spelling, such as "1,234", could mean two things, and counts as not given. */
function parseMs(seconds: string | undefined): number | undefined {
  const ms = seconds?.trim() ? Number(seconds) * 1000 : NaN;
  return Number.isFinite(ms) && ms >= 0 ? ms : undefined;
}

/** JUnit's timestamps have no zone. UTC gives the same order on every machine. */
function parseTimestamp(text = ''): number | undefined {
  const [, date, time = '00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+) ?(Z|[+-]\d\d:?\d\d)?)?$/.exec(text.trim()) ?? [];
  const ms = date === undefined ? NaN : Date.parse(`${date}T${time}${zone}`);
  return ms > 0 ? ms : undefined;
}

function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

export const suiteSeparator = ' › ';

/**
 * Names the suite of each case in a file, alike in every run. Paths and positions change from run to run, so they are
 * added only where a case has a namesake in another suite of the same name.
 */
function nameSuites(suites: XmlSuite[]): Map<XmlCase, string> {
  const placed = suites.flatMap((suite) => suite.cases.map((xml) => ({ xml, suite })));
  const alike = group(placed, ({ xml: { attributes }, suite }) =>
    [...suite.names, attributes.classname, attributes.name].join('\0'),
  );
  const names = new Map<XmlCase, string>();
  for (const namesakes of alike.values()) {
    const marks = tellApart([...new Set(namesakes.map(({ suite }) => suite))]);
    for (const { xml, suite } of namesakes) {
      names.set(xml, [...suite.names, marks.get(suite)].filter(Boolean).join(suiteSeparator));
    }
  }
  return names;
}

/** Suites of one name and source stay one: that is how merged reports hold a suite that ran again. */
function tellApart(suites: XmlSuite[]): Map<XmlSuite, string | undefined> {
  const sourceOf = ({ attributes }: XmlSuite): string | undefined =>
    attributes.file ?? attributes.filepath ?? attributes.package;
  if (new Set(suites.map(sourceOf)).size > 1) return new Map(suites.map((suite) => [suite, sourceOf(suite)]));
  const nameless = suites.filter(({ attributes }) => !attributes.name?.trim());
  return new Map(nameless.slice(1).map((suite, index) => [suite, `suite ${index + 2}`]));
}
