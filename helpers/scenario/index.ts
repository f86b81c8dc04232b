/** What the package exports, and all that a suite imports. `docs/writing-a-scenario.md` describes it. */
export type { Fixtures } from '../fixtures/fixtures.js';
export type { WitnessPod } from '../fixtures/witness/pod.js';
export type { WitnessSpec } from '../fixtures/witness/spec.js';
export { formatSeconds, seconds } from '../history/duration.js';
export type { Life, Mark, Waited } from '../history/record.js';
export { assert, expect } from './assertions.js';
export { marksOf, timeOf } from './marks.js';
export { premise, skipUnless } from './premise.js';
export { type CheckDetails, type Need, type Scenario, type Traits, scenario } from './scenario.js';
