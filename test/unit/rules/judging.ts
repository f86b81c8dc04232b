import { judgeRound } from '../../../helpers/hunt/rulings.js';
import { Recogniser } from '../../../helpers/scenario/recognise.js';
import { generalChecksOf } from '../../../helpers/scenario/scenario.js';
import { loadCatalogue } from '../../../suites/catalogue.js';
import { historyOf } from '../../support/history.js';

export const catalogue = await loadCatalogue();
export const generalChecks = generalChecksOf(catalogue);
export const rules = generalChecks.map(({ general }) => general);
export const ruleNamed = (id) => rules.find(({ definition }) => (definition.huntName ?? definition.name) === id);

export function headerOf({ kubelet = 'v1.34.3', runtime = 'containerd://1.7.24', knownIssues = [] } = {}) {
  const cluster = {
    kubernetesVersion: 'v1.34.3',
    runtime,
    nodes: [{ name: 'worker', kubeletVersion: kubelet, runtime }],
  };
  return {
    cluster,
    startedAt: '2026-06-01T00:00:00Z',
    repeat: 1,
    judging: { knownIssues, againFlags: [], strict: false },
  };
}

const recogniser = new Recogniser(catalogue, headerOf());

/** Of one rule, or of all. */
export function breachesOf(id, lines, stack = undefined) {
  const judging = {
    rules: id ? [ruleNamed(id)] : rules,
    recogniser: stack ? new Recogniser(catalogue, headerOf(stack)) : recogniser,
  };
  return judgeRound(historyOf(lines), judging).breaches;
}
