/** What the package exports, and all that a suite imports. `docs/writing-a-scenario.md` describes it. */
export type { Application } from '../config/manifests/application.js';
export type { Fixtures } from '../fixtures/fixtures.js';
export type { WitnessPod } from '../fixtures/witness/pod.js';
export type { WitnessSpec } from '../fixtures/witness/spec.js';
export { type WorkloadHistory, workloadOf } from '../history/workload-history.js';
export { formatSeconds, seconds } from '../history/duration.js';
export type { History } from '../history/history.js';
export { marksOf, timeOf } from '../history/marks.js';
export { type PodHistory, podOf } from '../history/pod-history.js';
export { premise, skipUnless } from '../history/premise.js';
export type { Life, Mark, Waited } from '../history/record.js';
export type { Place } from '../history/results.js';
export * as rules from '../rules/index.js';
export type { Ruling } from '../rules/ruling.js';
export { minimumGraceMs, tolerances } from '../rules/tolerances.js';
export { assert, assertAt, expect, expectSigned } from './assertions.js';
export { notChecked } from './remarks.js';
export { type CheckDetails, type Need, type Scenario, type Traits, scenario } from './scenario.js';
