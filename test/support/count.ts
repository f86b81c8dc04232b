import { writeFileSync } from 'node:fs';
import type Mocha from 'mocha';

/** Leaves the counts where `npm run check` adds them up. */
export function mochaGlobalTeardown(this: Mocha.Runner): void {
  const file = process.env.PODLIFE_TEST_COUNTS;
  if (file) writeFileSync(file, JSON.stringify({ passed: this.stats?.passes, failed: this.stats?.failures }));
}
