/** `podlife judge` on a hunt's folder. It loads nothing that talks to a cluster. */
import { copyFileSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { group } from 'd3-array';
import { readRecord } from '../history/record-file.js';
import { replaceFile } from '../history/results-file.js';
import { outlineOfPods } from '../model/outline.js';
import { formatDraft } from '../report/draft/draft.js';
import { formatFindingPage } from '../report/hunt.js';
import { Recogniser } from '../scenario/recognise.js';
import { type Scenario, generalChecksOf } from '../scenario/scenario.js';
import {
  type Finding,
  type Findings,
  folderOfFinding,
  readFindings,
  worstFirst,
  writeFindings,
} from '../search/findings.js';
import { type Plan, planNameOf } from '../search/plan.js';
import { formatReplay } from '../search/replay-file.js';
import { messageOf } from '../support/exit.js';
import { makeFolder } from '../support/make-folder.js';
import { type RoundBreach, findingOf, judgeRound } from './rulings.js';

type Hunt = Findings['hunts'][number];
type Found = RoundBreach & { file: string; hunt: Hunt };

/** Judges each finding's own record, and every round that was kept. A finding whose record cannot be read stays as it is. */
export function judgeHuntAgain(folder: string, scenarios: Scenario[]): { findings: Findings; notes: string[] } {
  const saved = readFindings(folder);
  const stored = [...saved.findings, ...(saved.withdrawn ?? [])];
  const recordOf = ({ signature }: Finding): string => join(folder, folderOfFinding(signature), 'record.jsonl');
  const rounds = join(folder, 'records', 'hunt');
  const kept = existsSync(rounds) ? readdirSync(rounds).map((name) => join(rounds, name)) : [];
  const unread = new Map<string, string>();
  const found = [...stored.map(recordOf), ...kept].flatMap((file) => {
    try {
      return breachesIn(file, saved.hunts, scenarios);
    } catch (error) {
      unread.set(file, `${file} was not judged again: ${messageOf(error)}`);
      return [];
    }
  });

  const bySignature = group(found, ({ signature }) => signature);
  const current = [...bySignature].flatMap(([signature, [breach]]): Finding | [] => {
    const earlier = stored.find((finding) => finding.signature === signature);
    if (!breach) return [];
    if (!earlier) return fileAnew(folder, breach);
    return { ...earlier, status: breach.status, upstream: breach.upstream, message: breach.message };
  });
  const unseen = stored.filter(({ signature }) => !bySignature.has(signature));
  const unjudged = unseen.filter((finding) => unread.has(recordOf(finding)) && saved.findings.includes(finding));
  const withdrawn = unseen.filter((finding) => !unjudged.includes(finding));
  const findings = { ...saved, findings: worstFirst([...current, ...unjudged]), withdrawn };
  writeFindings(folder, findings);
  const gone = withdrawn.map(
    ({ signature }) => `Withdrawn, since today's rules do not find it in its record: ${signature}`,
  );
  return { findings, notes: [...unread.values(), ...gone] };
}

function breachesIn(file: string, hunts: Hunt[], scenarios: Scenario[]): Found[] {
  const { scenario: history, scenarioDamaged, damage = '', begin } = readRecord(file);
  if (scenarioDamaged) throw new Error(`its ${damage}`);
  // Of merged hunts, the one whose node it is.
  const hunt = hunts.find(({ cluster }) => cluster?.nodes.some(({ name }) => name === begin.node)) ?? hunts[0];
  if (!hunt?.cluster) throw new Error('findings.json does not say what cluster it is from');
  const { cluster, startedAt, knownIssues = [] } = hunt;
  const recogniser = new Recogniser(scenarios, { cluster, startedAt, judging: { knownIssues } });
  const rules = generalChecksOf(scenarios).map(({ general }) => general);
  return judgeRound(history, { rules, recogniser }).breaches.map((breach) => ({ ...breach, file, hunt }));
}

/** With its whole round as the replay file, since shrinking takes a cluster. */
function fileAnew(folder: string, breach: Found): Finding {
  const { signature, ruling, file, hunt } = breach;
  const { history, pod } = ruling;
  const plan = (history.facts as Plan | undefined) ?? { pods: [] };
  const finding = { ...findingOf(breach, plan, [hunt.foundOn]), seen: 1 };
  const inFolder = (name: string): string => join(folder, folderOfFinding(signature), name);
  const outline = outlineOfPods(history, [planNameOf(history, pod?.name ?? '')]);
  const script = `# By hand: podlife hunt --replay ${finding.replay} writes the steps.\n`;
  makeFolder(inFolder(''));
  copyFileSync(file, inFolder('record.jsonl'));
  replaceFile(inFolder('replay.json'), formatReplay({ ...plan, signature, foundOn: hunt.foundOn }));
  replaceFile(inFolder('timeline.html'), formatFindingPage(finding, outline, ruling));
  if (hunt.cluster)
    replaceFile(inFolder('report.md'), formatDraft({ ...finding, script, history, cluster: hunt.cluster }));
  return finding;
}
