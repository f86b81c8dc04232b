/**
 * For each check: the evidence that it `needs`, and what it `says` of a record that is `broken`. A check that really
 * fails on the sample's release says that of the real record, and has an alteration by which it is `mended`.
 */
import invariant from './areas/invariant.js';
import namespace from './areas/namespace.js';
import reboot from './areas/reboot.js';
import startup from './areas/startup.js';
import staticPods from './areas/static.js';
import status from './areas/status.js';
import teardown from './areas/teardown.js';
import termination from './areas/termination.js';
import volume from './areas/volume.js';
import { draftOf } from './sample.js';

export const cases = {
  ...termination,
  ...status,
  ...staticPods,
  ...teardown,
  ...volume,
  ...namespace,
  ...startup,
  ...reboot,
  ...invariant,
};

export function passingDraft(id) {
  const draft = draftOf(id);
  cases[id].mended?.(draft);
  return draft;
}
