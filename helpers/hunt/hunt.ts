/** `podlife hunt`, from a cluster's set-up to its tear-down. */
import type { Settings } from '../config/schema.js';
import type { Testbed } from '../fixtures/testbed.js';
import type { RunHeader } from '../history/results.js';
import { describeEvicted } from '../report/evictions.js';
import { releaseOf } from '../report/wording.js';
import { BrokenDown, Watchdog } from '../run/breakdown/watchdog.js';
import { announceDrains, followUp, planDrains } from '../run/drains.js';
import { type Fault, injectFault, victimOf } from '../run/fault.js';
import { catchStrayErrors } from '../run/interruption.js';
import { type Job, type Tested, newRunId } from '../run/open-cluster.js';
import { RunFolder } from '../run/run-folder.js';
import { describeRun } from '../run/run-header.js';
import { setUp, tearDown } from '../run/set-up.js';
import { Recogniser } from '../scenario/recognise.js';
import { type Scenario, generalChecksOf } from '../scenario/scenario.js';
import type { Ability } from '../search/actions.js';
import { possiblePairs } from '../search/coverage.js';
import { type Findings, refuseIfTaken } from '../search/findings.js';
import { abilitiesOf } from '../search/plan.js';
import type { Replay } from '../search/replay-file.js';
import { Refusal, messageOf } from '../support/exit.js';
import { runsFolder, timeStamp } from '../support/run-name.js';
import { type Abilities, describeLacks, findAbilities, requirementsOf } from './abilities.js';
import { FindingsStore } from './findings-store.js';
import { Rounds } from './rounds.js';
import { Search, podsARound } from './search.js';

export interface HuntOptions extends Job {
  settings: Settings;
  /** They have the general rules, and say which bugs upstream has fixed. */
  scenarios: Scenario[];
  minutes: number;
  shrinkMinutes: number;
  keepRecords?: boolean;
  replay?: Replay;
  /** One of `prove`'s. */
  fault?: Fault;
}

export interface Hunted {
  findings: Findings;
  folder: string;
  /** Those that make the same cluster again. */
  flags: string[];
}

/** The nodes of a kind cluster share a machine's cores, and more rounds than this only slow each other. */
const mostRoundsAtOnce = 3;
/** A round may have a CSI driver or a CRI proxy beside its pods. */
const demand = { pods: podsARound + 1, spareWorkers: 1, needsCsiImage: true, workloadImages: [] };

export async function hunt(options: HuntOptions): Promise<Hunted> {
  const { settings } = options;
  const [startedAt, runId] = [new Date(), newRunId()];
  const name = `hunt-${timeStamp(startedAt)}-${runId}`;
  const stop = new AbortController();
  const folder = new RunFolder(settings.out ?? `${runsFolder}/${name}`, (failure) => stop.abort(failure));
  refuseIfTaken(folder.path);
  const strayErrors = catchStrayErrors();
  folder.claim();
  let tested: Tested | undefined;
  let store: FindingsStore | undefined;
  let hunted: { store: FindingsStore; flags: string[] };
  try {
    tested = await setUp(settings, runId, { ...options, runFolder: folder.path, demand });
    const { testbed } = tested;
    const header = await describeRun(tested, name, startedAt, options.configFile);
    const abilities = await findAbilities(testbed);
    const nodes = await chooseNodes(testbed, abilities, options);
    const foundOn = [releaseOf(header), header.cluster.runtime, options.fault && `the fault ${options.fault.name}`];
    const { replay } = options;
    // Every pod is deleted in the end.
    const played = replay && [...abilitiesOf(replay), 'delete' as const];
    const pairs = possiblePairs([...nodes.values()].flat()).filter(
      ({ operation }) => played?.includes(operation) ?? true,
    );
    store = new FindingsStore(folder.path, { ...header, foundOn: foundOn.filter(Boolean).join(', ') }, pairs, {
      rules: generalChecksOf(options.scenarios).map(({ general }) => general),
      recogniser: new Recogniser(options.scenarios, header),
    });
    if (replay) store.totals.isReplay = true;
    hunted = { store, flags: replayFlags(header, options) };
    store.save();
    await search({ testbed, folder, seed: header.seed, abilities, nodes, store, stop }, options);
  } finally {
    const brokenDown = stop.signal.reason instanceof BrokenDown ? stop.signal.reason : undefined;
    const failures = tested ? await tearDown(tested, options, brokenDown) : [];
    for (const error of [...failures, ...strayErrors]) store?.noteError(error);
    if (!store) folder.release();
  }
  if (stop.signal.aborted) hunted.store.noteError(messageOf(stop.signal.reason));
  return { findings: hunted.store.close(options.signal.aborted), folder: folder.path, flags: hunted.flags };
}

interface Prepared {
  testbed: Testbed;
  folder: RunFolder;
  seed: number;
  abilities: Abilities;
  nodes: Map<string, Ability[]>;
  store: FindingsStore;
  /** Aborted with the error that ends the hunt. */
  stop: AbortController;
}

async function search(prepared: Prepared, options: HuntOptions): Promise<void> {
  const { testbed, folder, seed, abilities, nodes, store, stop } = prepared;
  const { minutes, shrinkMinutes, replay, fault } = options;
  const { say } = testbed;
  const signal = AbortSignal.any([options.signal, stop.signal]);
  const noteError = (error: unknown): void => store.noteError(messageOf(error));
  const undoFault = fault && (await injectFault(fault, await victimOf(testbed, noteError)));
  const watchdog = Watchdog.over(testbed);
  watchdog.signal.addEventListener('abort', () => stop.abort(watchdog.brokenDown));
  const running = { testbed, folder, watchdog, signal, fault: fault?.name };
  const rounds = new Rounds(running, abilities, store, options.keepRecords);
  const searching = new Search(rounds, store, {
    seed,
    abilities: nodes,
    shrinkMs: shrinkMinutes * 60_000,
    signal,
    say,
    fail: (error) => stop.abort(error),
  });
  const where = [...nodes.keys()].join(', ');
  say(replay ? `Replaying on ${where}.` : `Hunting on ${where} for ${minutes} min, with seed ${seed}.`);
  await (replay ? searching.replay(replay) : searching.hunt(minutes * 60_000));
  watchdog.stop();
  if (watchdog.brokenDown) return;
  for (const evicted of await followUp(testbed, rounds.evicted, signal)) say(describeEvicted(evicted));
  if (!options.signal.aborted) await undoFault?.().catch(noteError);
}

/** The nodes that will play rounds. It prints the abilities that are lacking, and refuses a replay that needs one. */
async function chooseNodes(
  testbed: Testbed,
  { on, lacks }: Abilities,
  { replay, settings }: HuntOptions,
): Promise<Map<string, Ability[]>> {
  const needed = replay ? abilitiesOf(replay) : [];
  const lacking = describeLacks(lacks, replay);
  const able = [...on].filter(([, abilities]) => needed.every((ability) => abilities.includes(ability)));
  if (able.length === 0)
    throw new Refusal(
      ['The replay file asks for what no node here can do, or is allowed to:', ...lacking].join('\n  '),
    );
  if (lacking.length > 0) testbed.say(['The hunt leaves out:', ...lacking].join('\n  '));
  const roundsThatFit = Math.floor((testbed.target.mostPods ?? Infinity) / demand.pods);
  const nodes = new Map(able.slice(0, Math.min(mostRoundsAtOnce, settings.concurrency, roundsThatFit)));
  const traits = requirementsOf(replay ? needed : [...nodes.values()].flat());
  const drains = await planDrains(testbed, [{ scenario: { traits } }]);
  announceDrains(
    testbed,
    drains.filter(({ node }) => nodes.has(node)),
  );
  return nodes;
}

function replayFlags({ judging: { againFlags } }: RunHeader, { fault }: HuntOptions): string[] {
  return [...againFlags.slice(0, againFlags.lastIndexOf('--seed')), ...(fault ? ['--fault', fault.name] : [])];
}
