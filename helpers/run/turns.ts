import { eligibility } from '../fixtures/needs.js';
import { messageOf } from '../history/exit.js';
import type { RunProgress } from '../report/progress.js';
import type { Selected } from '../scenario/select.js';
import { type Stage, perform, recordNotRun } from './perform.js';
import { type Job, schedule } from './scheduler.js';
import type { Tally } from './tally.js';

/** One repeat of one scenario. */
type Turn = Job & { selected: Selected; repeat: number };

interface Reporting {
  tally: Tally;
  progress: RunProgress;
  /** Gets the failures of podlife itself. */
  errors: string[];
  /** Called when a scenario has had all its turns. */
  decided: (selected: Selected) => void;
}

/** Leaves room under the kubelet's default of 110 for the cluster's own pods. */
const podsPerNode = 50;

/** Skips what cannot run here, and schedules the rest. */
export async function runScenarios(stage: Stage, selection: Selected[], reporting: Reporting): Promise<void> {
  const { signal } = stage;
  const { settings } = stage.testbed;
  const { tally, progress, errors, decided } = reporting;
  const repeats = Array.from({ length: settings.repeat }, (_, index) => index + 1);
  const turns: Turn[] = [];
  for (const selected of selection) {
    const eligible = await eligibility(stage.testbed, selected.scenario).catch((error: unknown) => ({
      error: messageOf(error),
    }));
    if ('nodes' in eligible) {
      turns.push(
        ...repeats.map((repeat) => ({ ...selected.scenario.traits, nodes: eligible.nodes, selected, repeat })),
      );
      continue;
    }
    const ending =
      'lack' in eligible
        ? ({ outcome: 'skipped', message: eligible.lack } as const)
        : ({ outcome: 'error', message: eligible.error } as const);
    for (const repeat of repeats) tally.add(selected, recordNotRun(stage, selected, repeat, ending));
    decided(selected);
  }

  const [unfinished, running] = [new Set(turns), new Set<Turn>()];
  const label = ({ selected, repeat }: Turn): string =>
    `${selected.scenario.title}${settings.repeat > 1 ? ` (${repeat})` : ''}`;
  const show = (): void => progress.running([...running].map(label), turns.length - unfinished.size, turns.length);
  // On a cluster that will be kept, nodes are disrupted one at a time.
  const limits = {
    concurrency: settings.concurrency,
    podsPerNode,
    disruptAlone: !stage.testbed.target.throwaway || !stage.testbed.target.bystander,
  };
  await schedule(turns, limits, signal, async (turn, node) => {
    running.add(turn);
    show();
    await takeTurn(stage, turn, node, reporting).catch((error: unknown) =>
      errors.push(`${turn.selected.scenario.title}: ${messageOf(error)}`),
    );
    running.delete(turn);
    unfinished.delete(turn);
    show();
    if (![...unfinished].some(({ selected }) => selected === turn.selected)) decided(turn.selected);
  });
}

/** Only an inconclusive attempt is followed by another, and every one is kept. */
async function takeTurn(
  stage: Stage,
  { selected, repeat }: Turn,
  node: string,
  { tally, progress }: Reporting,
): Promise<void> {
  const { testbed, signal } = stage;
  const lost = (): string | undefined =>
    selected.scenario.traits.disrupts.length > 0 || node === testbed.lostNode ? testbed.lostNode : undefined;
  if (lost()) {
    tally.add(
      selected,
      recordNotRun(stage, selected, repeat, {
        outcome: 'error',
        message: `Not run: ${lost() ?? ''} did not come back from an earlier disruption.`,
      }),
    );
    return;
  }
  for (let tries = 1; ; tries++) {
    const { judged, ending } = await perform(stage, selected, { repeat, try: tries, node });
    tally.add(selected, judged);
    const undecided = judged.find(({ verdict }) => verdict === 'inconclusive');
    // An error is more often lasting than a stall is, and can take minutes to recur.
    const mostTries = ending.outcome === 'completed' ? 3 : 2;
    if (!undecided || tries >= mostTries || signal.aborted || lost()) return;
    progress.say(`Trying "${selected.scenario.title}" again: ${undecided.message}`);
  }
}
