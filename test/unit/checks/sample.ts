/** The records of a real run, and what the checks make of them. */
import { join } from 'node:path';
import { expect } from 'chai';
import { readRecord, recorded } from '../../../helpers/history/record-file.js';
import { readResults } from '../../../helpers/history/results-file.js';
import { applyCheck, applyGeneralRule } from '../../../helpers/scenario/apply.js';
import { Recogniser } from '../../../helpers/scenario/recognise.js';
import { loadCatalogue } from '../../../suites/catalogue.js';
import { root } from '../../support/cli.js';
import { Draft } from './draft.js';

/** A check is tested on the oldest that has it. */
const samples = ['format-2', 'format-2-csi', 'probes'].map((name) => {
  const folder = join(root, 'test/samples', name);
  return { folder, results: readResults(folder) };
});
/** The general rules that are newer than the samples, each with a check whose record puts it to the test. */
const borrowed = {
  'invariant.init-order': 'termination.sidecar-order',
  'invariant.sidecar-order': 'termination.sidecar-order',
  'invariant.namespace-goes': 'namespace.pvc-pod',
  'invariant.volumes-released': 'volume.after-exit',
  ...Object.fromEntries(
    ['no-late-kill', 'progress', 'restart-policy', 'steady-status', 'term-first', 'true-phase'].map((name) => [
      `invariant.${name}`,
      'invariant.pod-goes',
    ]),
  ),
};
const sampleOf = (id) =>
  samples.find(({ results }) => results.checks.some((check) => check.id === (borrowed[id] ?? id)));
const files = new Map();

const catalogue = await loadCatalogue();
export const checks = catalogue.flatMap((scenario) => scenario.checks);

function read(path) {
  if (!files.has(path)) files.set(path, readRecord(path));
  return files.get(path);
}

function lastAttempt(id) {
  const { folder, results } = sampleOf(id);
  return read(join(folder, results.checks.find((check) => check.id === (borrowed[id] ?? id)).attempts.at(-1).record));
}

/** A copy of the record of the check's last attempt. For a general rule, that is the run's last scenario. */
export function draftOf(id) {
  const { begin, whole } = lastAttempt(id);
  return new Draft(begin, whole);
}

function apply(id, records) {
  const { general, judge } = checks.find((check) => check.id === id);
  const histories = records.map(({ whole }) => whole);
  return general
    ? applyGeneralRule(general, histories, new Recogniser(catalogue, sampleOf(id).results))
    : applyCheck(judge, records[0].scenario);
}

/** A general rule is given the whole run. */
export function judgeReal(id) {
  const { folder, results } = sampleOf(id);
  const paths = new Set(results.checks.flatMap(({ attempts }) => attempts.flatMap(({ record }) => record ?? [])));
  return apply(
    id,
    checks.find((check) => check.id === id).general && !borrowed[id]
      ? [...paths].map((path) => read(join(folder, path)))
      : [lastAttempt(id)],
  );
}

export function judgeDrafts(id, ...drafts) {
  const records = drafts.map(({ begin, entries }) => recorded(begin, entries));
  return apply(id, records);
}

export function judgeAltered(id, alter) {
  const draft = draftOf(id);
  alter(draft);
  return judgeDrafts(id, draft);
}

export function expectOutcome({ verdict, message }, expected, says = /./) {
  expect(verdict, message).to.equal(expected);
  expect(message).to.match(says).and.not.include('The check itself broke');
}
