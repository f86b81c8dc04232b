import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { group } from 'd3-array';
import {
  type Findings,
  bestOf,
  folderOfFinding,
  merge,
  readFindings,
  refuseIfTaken,
  writeFindings,
} from '../search/findings.js';
import { Refusal, cannotWrite } from '../support/exit.js';
import { makeFolder } from '../support/make-folder.js';

/** Writes one hunt's folder from several, with each signature once. The hunts themselves are only read. */
export function mergeHunts(folders: string[], out: string): Findings {
  const hunts = folders.map((folder) => ({ folder, ...readFindings(folder) }));
  const parts = hunts.flatMap(({ folder, hunts: own }) =>
    own.map(({ startedAt, seed }) => ({ folder, key: `${startedAt} ${seed}` })),
  );
  const twice = [...group(parts, ({ key }) => key).values()].find((same) => same.length > 1);
  if (twice)
    throw new Refusal(
      `${twice.map(({ folder }) => folder).join(' and ')} hold the same hunt, which would count twice.`,
    );
  const found = hunts.flatMap(({ folder, findings }) =>
    findings.map((finding) => ({ ...finding, from: join(folder, folderOfFinding(finding.signature)) })),
  );
  const kept = [...group(found, ({ signature }) => signature).values()].map(bestOf);
  const missing = kept.map(({ from }) => join(from, 'replay.json')).find((file) => !existsSync(file));
  if (missing) throw new Refusal(`${missing} is missing. A hunt is merged with its whole folder.`);
  refuseIfTaken(out);
  try {
    makeFolder(out);
    for (const { from, signature } of kept) cpSync(from, join(out, folderOfFinding(signature)), { recursive: true });
  } catch (error) {
    throw cannotWrite(out, error);
  }
  const merged = merge(hunts);
  writeFindings(out, merged);
  return merged;
}
