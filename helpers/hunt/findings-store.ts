/** Keeps what a hunt has found, in its folder, so that a hunt which is cut short loses nothing. */
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Attempt } from '../fixtures/attempt.js';
import type { History } from '../history/history.js';
import { recordPath } from '../history/record-file.js';
import { replaceFile } from '../history/results-file.js';
import type { RunHeader } from '../history/results.js';
import { outlineOfPods } from '../model/outline.js';
import { formatDraft } from '../report/draft/draft.js';
import { reproducerOf } from '../report/draft/reproducer.js';
import { describeRecurrence, describeUpstream, formatFindingPage } from '../report/hunt.js';
import { signatureNameOf } from '../rules/known/index.js';
import { saveEvidence } from '../run/evidence.js';
import { type Pair, keyOf } from '../search/coverage.js';
import { type Finding, type Findings, folderOfFinding, worstFirst, writeFindings } from '../search/findings.js';
import type { Plan } from '../search/plan.js';
import { formatReplay } from '../search/replay-file.js';
import { weightOf } from '../search/shrink.js';
import { makeFolder } from '../support/make-folder.js';
import { redact } from '../support/redact.js';
import { type Judging, type RoundBreach, type RoundRulings, findingOf } from './rulings.js';

/** A breach, and the round that showed it. */
export interface Occurrence {
  breach: RoundBreach;
  /** As its replay file will have it. */
  plan: Plan;
  /** The short names, in this round, of the pods that show it. */
  pods: string[];
  attempt: Attempt;
  history: History;
}

interface StoredFinding {
  finding: Finding;
  plan: Plan;
  /** With how often it has recurred by now. */
  writeDraft(): void;
}

const mostErrors = 50;

export class FindingsStore {
  readonly totals: Findings['hunts'][number];
  private readonly bySignature = new Map<string, StoredFinding>();
  private readonly coverage: Findings['coverage'];
  private readonly rules: Findings['rules'];

  constructor(
    private readonly folder: string,
    private readonly header: RunHeader & { foundOn: string },
    pairs: Pair[],
    readonly judging: Judging,
  ) {
    const unjudged = { held: 0, broken: 0, notExercised: 0 };
    this.rules = Object.fromEntries(
      judging.rules.map(({ definition }) => [signatureNameOf(definition), { ...unjudged }]),
    );
    const {
      startedAt,
      seed,
      foundOn,
      podlifeVersion,
      cluster,
      judging: { knownIssues },
    } = header;
    // It reads as interrupted until it has ended, in case podlife is killed.
    const progress = { searchMs: 0, rounds: 0, pods: 0, interrupted: true, errors: [], peakMemoryMb: 0 };
    this.totals = { startedAt, seed, foundOn, ...progress, podlifeVersion, cluster, knownIssues };
    this.coverage = Object.fromEntries(pairs.map((pair) => [keyOf(pair), 0]));
  }

  get findings(): Findings {
    const findings = worstFirst([...this.bySignature.values()].map(({ finding }) => finding));
    return { formatVersion: 1, hunts: [this.totals], coverage: this.coverage, rules: this.rules, findings };
  }

  find(signature: string): Finding | undefined {
    return this.bySignature.get(signature)?.finding;
  }

  /** The smallest that has shown it. */
  planOf(signature: string): Plan | undefined {
    return this.bySignature.get(signature)?.plan;
  }

  count(pairs: Pair[], answered: RoundRulings['answers']): void {
    for (const key of pairs.map(keyOf)) if (key in this.coverage) this.coverage[key] = (this.coverage[key] ?? 0) + 1;
    for (const { rule, answer } of answered) {
      const answers = this.rules[rule];
      if (answers) answers[answer === 'not exercised' ? 'notExercised' : answer]++;
    }
  }

  noteError(message: string): void {
    if (this.totals.errors.length < mostErrors) this.totals.errors.push(redact(message));
  }

  /** Counts only the replays of the plan that is on file. */
  noteReplays(signature: string, plan: Plan, shown: boolean[]): void {
    const found = this.bySignature.get(signature);
    if (!found || JSON.stringify(found.plan) !== JSON.stringify(plan)) return;
    const [times, of] = found.finding.reproduced;
    found.finding.reproduced = [times + shown.filter(Boolean).length, of + shown.length];
    found.writeDraft();
  }

  /** Files it, unless a plan that is no larger has already shown that signature. */
  async file(occurrence: Occurrence): Promise<void> {
    const { breach, plan, attempt, history } = occurrence;
    const { signature } = breach;
    const earlier = this.bySignature.get(signature);
    if (earlier && weightOf(earlier.plan) <= weightOf(plan)) return;
    const finding = { ...findingOf(breach, plan, [this.header.foundOn]), seen: earlier?.finding.seen ?? 0 };
    const inFolder = (name: string): string => join(this.folder, folderOfFinding(signature), name);
    const script = reproducerOf(history, attempt.operator.bodies, occurrence.pods);
    const [{ cluster, foundOn }, { begin }] = [this.header, history];
    const writeDraft = (): void => {
      const remarks = [describeRecurrence(finding), describeUpstream(finding) ?? []].flat();
      replaceFile(inFolder('report.md'), formatDraft({ ...finding, script, history: { begin }, cluster, remarks }));
    };
    this.bySignature.set(signature, { finding, plan, writeDraft });

    makeFolder(inFolder(''));
    replaceFile(inFolder('replay.json'), formatReplay({ ...plan, signature, foundOn }));
    writeFileSync(inFolder('reproduce.sh'), script, { mode: 0o755 });
    copyFileSync(join(this.folder, recordPath(history.begin)), inFolder('record.jsonl'));
    replaceFile(
      inFolder('timeline.html'),
      formatFindingPage(finding, outlineOfPods(history, occurrence.pods), breach.ruling),
    );
    writeDraft();
    this.save();
    await saveEvidence(attempt, inFolder('evidence'), breach.message);
  }

  save(): void {
    this.totals.peakMemoryMb = Math.round(process.resourceUsage().maxRSS / 1024);
    writeFindings(this.folder, this.findings);
  }

  close(interrupted: boolean): Findings {
    this.totals.interrupted = interrupted;
    this.save();
    return this.findings;
  }
}
