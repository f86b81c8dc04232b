import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Attempt } from '../fixtures/attempt.js';
import { createFixtures } from '../fixtures/fixtures.js';
import type { History } from '../history/history.js';
import { recordPath } from '../history/record-file.js';
import { formatDraft } from '../report/draft/draft.js';
import { reproducerOf } from '../report/draft/reproducer.js';
import type { Check } from '../scenario/scenario.js';
import type { Selected } from '../scenario/select.js';
import { seeded } from '../support/seeded.js';
import type { Running, Work } from './attempt.js';
import { saveEvidence } from './evidence.js';
import { type Tally, firstRetryable, hasEvidence } from './tally.js';

interface Trouble {
  message: string;
  /** Absent where nothing was seen broken. */
  broken?: Check;
}

/** One try at a scenario. Whatever does not pass leaves its evidence, and a breach leaves the draft of a report. */
export function scenarioWork(running: Running & { tally: Tally }, selected: Selected): Work {
  const { folder, tally, watchdog, signal } = running;
  const { scenario } = selected;
  let kept = false;

  const keep = async (attempt: Attempt, history: History, troubles: Trouble[]): Promise<void> => {
    if (troubles.length === 0 || signal.aborted) return;
    const path = join(folder.path, folder.evidencePath(recordPath(history.begin)));
    try {
      if (!kept) await saveEvidence(attempt, path, troubles.map(({ message }) => message).join('\n'));
      kept = true;
      // A user's own manifests are not for a report to Kubernetes.
      if (history.all('application').length > 0) return;
      const script = reproducerOf(history, attempt.operator.bodies);
      for (const { message, broken } of troubles) {
        const draft = broken && formatDraft({ ...broken, message, script, history, cluster: tally.header.cluster });
        if (draft) writeFileSync(join(path, `${broken.id}.md`), draft);
      }
    } catch (error) {
      folder.fail(path, error);
    }
  };
  const breachesIn = (history: History): Trouble[] =>
    tally.breachesIn([history]).map(({ check, message }) => ({ message, broken: check }));

  return {
    id: scenario.id,
    traits: scenario.traits,

    act(attempt) {
      const { repeat, try: tries } = attempt.history.begin;
      const random = seeded(`${tally.header.seed}/${scenario.id}/${repeat}/${tries}`);
      return scenario.act(
        createFixtures(attempt, random, {
          hasHeld: (rule) => tally.hasHeld(rule, repeat),
          needsPodsFor: (rule) => !tally.isOfApplication && !tally.hasHeld(rule, repeat),
          isSelected: (id) => selected.checks.some((check) => check.id === id),
        }),
      );
    },

    review(attempt, recorded) {
      const judged = tally.judgeAttempt(selected, recorded);
      const undecided = firstRetryable(judged);
      const isDecided = judged.some(({ attempt }) => ['pass', 'fail', 'known'].includes(attempt.verdict));
      const ending = { at: Date.now(), scenario: scenario.id };
      if (isDecided) watchdog.starvation.noteEnding(ending);
      else if (undecided) watchdog.starvation.noteEnding({ ...ending, doubt: undecided.attempt.message });
      const own = judged
        .filter(({ attempt }) => hasEvidence(attempt.verdict))
        .map(({ check, attempt: { verdict, message } }) => ({
          message,
          broken: verdict === 'inconclusive' ? undefined : check,
        }));
      // The last scenario reads the logs of the whole run.
      // A breach by another scenario's pods has its draft in that scenario's evidence.
      const general =
        scenario.traits.exclusive === 'last'
          ? tally.breachesIn(tally.histories(recorded.begin.repeat)).map(({ message }) => ({ message }))
          : breachesIn(recorded.whole);
      return keep(attempt, recorded.scenario, [...own, ...general]);
    },

    reviewCleanUp: (attempt, { whole }) => keep(attempt, whole, breachesIn(whole)),
  };
}
