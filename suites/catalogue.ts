import { readdirSync } from 'node:fs';
import { extname } from 'node:path';
import type { Scenario } from '../helpers/scenario/scenario.js';

const areas = ['termination', 'status', 'static', 'teardown', 'volume', 'namespace', 'startup', 'reboot', 'invariant'];

/** Every scenario that ships: a file each, in its area's folder. */
export async function loadCatalogue(): Promise<Scenario[]> {
  const extension = extname(import.meta.url);
  const files = areas.flatMap((area) =>
    readdirSync(new URL(area, import.meta.url))
      .filter((name) => name.endsWith(extension))
      .sort()
      .map((name) => new URL(`${area}/${name}`, import.meta.url).href),
  );
  return Promise.all(files.map(async (file) => ((await import(file)) as { default: Scenario }).default));
}
