/** Matches a breach of a general rule against the known bugs. */
import type { PodHistory } from '../../model/pod.js';
import type { Judged, RuleDefinition } from '../general-rule.js';
import { broken } from '../ruling.js';
import type { Waited } from '../waits.js';
import { admissionBugs } from './admission.js';
import type { KnownBug } from './known-bug.js';
import { startBugs } from './starts.js';
import { statusBugs } from './statuses.js';
import { stopBugs } from './stops.js';
import { teardownBugs } from './teardown.js';
import { trafficBugs } from './traffic.js';

/** The first that explains a breach takes it. */
export const knownBugs: KnownBug[] = [
  ...startBugs,
  ...stopBugs,
  ...statusBugs,
  ...teardownBugs,
  ...trafficBugs,
  ...admissionBugs,
];

export function signatureNameOf({ name, huntName = name }: RuleDefinition): string {
  return huntName;
}

/** When a breach began and ended, as far as its ruling says. */
export function timesOf({ measures, breaches = [] }: Judged): { from?: number; to?: number } {
  const measure = measures.find((each) => each.broken);
  return measure
    ? { from: measure.from, to: measure.from + measure.ms }
    : { from: breaches[0]?.from, to: breaches[0]?.to };
}

export function identify(rule: RuleDefinition, breach: Judged): { signature: string; bug?: KnownBug } {
  const { pod, life, way = 'broken', message, measures, history } = breach;
  const name = signatureNameOf(rule);
  const suspect = pod?.hasSpec && {
    pod,
    way,
    message,
    from: timesOf(breach).from ?? history.now,
    run: pod.runs.find(({ container, start }) => container === life?.container && start === life.start),
    allowedMs: measures.find((each) => each.broken)?.maxMs,
  };
  const isCandidate = ({ signature, ways }: KnownBug): boolean =>
    signature.startsWith(`${name}.`) && (ways?.includes(way) ?? true);
  const bug = suspect ? knownBugs.filter(isCandidate).find((each) => each.explains(suspect)) : undefined;
  if (bug) return { signature: bug.signature, bug };
  const signature = `${name}.${kebabCase(way)}`;
  // A hunt keeps one finding for each signature, so a near miss must not share the known bug's signature.
  return { signature: knownBugs.some((each) => each.signature === signature) ? `${signature}-unexplained` : signature };
}

/** A way can hold the cluster's text, and a signature names a folder. */
function kebabCase(text: string): string {
  return text
    .replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z\d]+/g, '-')
    .toLowerCase()
    .slice(0, 80);
}

/** The signature that a wait would have, should it run out. */
export function signatureOfWait(
  rule: RuleDefinition,
  pod: PodHistory,
  way: string,
  { from, limitMs, lane }: Pick<Waited, 'from' | 'limitMs' | 'lane'>,
): string {
  const ruling = broken('', { name: '', lane, from, ms: limitMs, maxMs: limitMs });
  return identify(rule, { ...ruling, way, pod, history: pod.history }).signature;
}
