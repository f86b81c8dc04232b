import type { Recovery } from '../fixtures/health.js';
import type { NodeReboot } from '../fixtures/node.js';
import type { Life, Waited } from '../history/record.js';
import { assert, expect } from './assertions.js';
import { marksOf, timeOf } from './marks.js';
import { premise } from './premise.js';

/** The node must say so itself: the API hides a reboot. */
export function premiseRebooted(reboots: NodeReboot[]): void {
  premise(reboots.length > 0, 'No node was rebooted.');
  for (const { node, bootIds } of reboots) premise(bootIds.before !== bootIds.after, `${node} did not reboot.`);
}

export function expectRecovered({ healthy, workloads, excused }: Recovery, reboots: NodeReboot[] = []): string {
  for (const { ready } of reboots) expect(ready).to.have.happened();
  premise(workloads > 0, 'No workload was healthy beforehand.');
  expect(healthy).to.have.happened();
  return `${workloads} workloads recovered.${excused.length > 0 ? ` Not healthy before, so not judged: ${excused.join(', ')}.` : ''}`;
}

/** `read` is the wait for `after` to start. */
export function expectDataKept({ before, read, after }: { before: Life; read: Waited; after?: Life }): void {
  const [written] = marksOf(before, 'data-written');
  premise(written, `${before.lane} could not write to its volume in the first place.`);
  expect(read).to.have.happened();
  premise(after, 'No pod read the volume afterwards.');
  const found = marksOf(after, 'data-found')[0]?.detail ?? '';
  assert(
    found.split(' ').includes(written.detail),
    `Data synced to the volume was lost: ${after.lane} found ${found ? 'only other data' : 'it empty'}.`,
  );
  assert(timeOf(after, 'data-written') !== undefined, `The volume of ${after.lane} is no longer writable.`);
}
