/** Whether the writes that a workload acknowledged could be read back after each disruption. */
import { groups } from 'd3-array';
import type { Snapshot } from '../../history/entries.js';
import { type WorkloadHistory, rollOutsOf } from '../../model/workload.js';
import { formatSeconds, overlapMs } from '../../support/duration.js';
import { idsIn } from '../../support/id-ranges.js';
import { premise, skipUnless } from '../../support/premise.js';
import { keptKernel, nodeReady, reboots } from '../nodes.js';
import { type Ruling, allOf, brokenAt, held, heldBut, notExercised } from '../ruling.js';
import { type Advice, advised } from './advice.js';
import { crashLoopSince } from './crash-loop.js';
import { needsLastingStorage } from './stand-ins.js';

const stages = ['a rollout', 'a drain', 'a reboot', 'a crash'] as const;
type Stage = (typeof stages)[number];

/** For a replica to catch up, and for writes to be taken again. */
const settleMs = 10_000;
/** For the first write to succeed, once the workload is ready. */
const firstWriteMs = 30_000;

/** The listings that followed one disruption or, without a `stage`, came before any. */
interface ReadBack {
  stage?: Stage;
  /** When that disruption began. */
  from: number;
  listings: Snapshot<'listing'>[];
}

interface TalliedReadBack extends ReadBack {
  /** The ids of the acknowledged writes. A write that failed or timed out may be there or not. */
  due: number[];
  /** The ids that were due and that no listing showed. */
  missing: number[];
  /** From the first listing that succeeded to the last. Absent if none did. */
  readableMs?: number;
}

export const lackOfDataClient = `Needs a client that writes to it. Add one to the configuration file, such as dataClients: [{ workload: StatefulSet/db, recipe: postgresql }]. The other recipes are redis and etcd, or give your own image with write and list commands.`;

/** The disruptions that reached one of the workload's pods, in order. */
function disruptionsOf(workload: WorkloadHistory): { stage: Stage; from: number }[] {
  const { history } = workload;
  const hadPodOn = ({ node, sentAt }: { node: string; sentAt: number }): boolean =>
    workload.podsAt(sentAt).some(({ state }) => state.node === node);
  const evictions = history.done('evict').filter(({ name }) => workload.states.some((seen) => seen.name === name));
  return [
    ...rollOutsOf(workload).map(({ sentAt }) => ({ stage: 'a rollout' as const, from: sentAt })),
    ...evictions.map(({ sentAt }) => ({ stage: 'a drain' as const, from: sentAt })),
    ...history
      .done('reboot')
      .filter(hadPodOn)
      .map(({ how, sentAt }) => ({
        stage: how === 'abrupt' ? ('a crash' as const) : ('a reboot' as const),
        from: sentAt,
      })),
  ].sort((a, b) => a.from - b.from);
}

function readBacksOf(workload: WorkloadHistory): ReadBack[] {
  const disruptions = disruptionsOf(workload);
  // The next disruption often begins in the same millisecond as the last listing before it.
  const stageOf = ({ began }: Snapshot): Stage | undefined => disruptions.findLast(({ from }) => from < began)?.stage;
  return groups(workload.history.snapshots('listing', workload.outline.id), stageOf).map(([stage, listings]) => ({
    stage,
    from: disruptions.find((each) => each.stage === stage)?.from ?? workload.history.begin.at,
    listings,
  }));
}

const acknowledgedBy = (listing: Snapshot<'listing'> | undefined): number[] => idsIn(listing?.shows.acknowledged ?? []);

function tally(readBack: ReadBack): TalliedReadBack {
  const { stage, listings } = readBack;
  const due = acknowledgedBy(stage ? listings[0] : listings.find((listing) => acknowledgedBy(listing).length > 0));
  const answered = listings.filter(({ shows }) => shows.listed);
  const shown = new Set(answered.flatMap(({ shows }) => idsIn(shows.listed ?? [])));
  const missing = due.filter((id) => !shown.has(id));
  return { ...readBack, due, missing, readableMs: answered[0] && spanOf(answered) };
}

function spanOf(listings: Snapshot[]): number {
  return (listings.at(-1)?.at ?? 0) - (listings[0]?.at ?? 0);
}

/** Whether more listings could not change the ruling on the latest disruption, and the next may begin. */
export function isReadBack(workload: WorkloadHistory): boolean {
  const latestStage = disruptionsOf(workload).at(-1)?.stage;
  const latest = readBacksOf(workload).find(({ stage }) => stage === latestStage);
  if (!latest) return false;
  const { stage, from, listings, due, missing, readableMs } = tally(latest);
  if (!stage) return (due.length > 0 && missing.length === 0) || spanOf(listings) > firstWriteMs;
  if (readableMs === undefined)
    return (
      spanOf(listings) > workload.history.budgetMs('recovery') ||
      (spanOf(listings) > settleMs && crashLoopSince(workload, from, stage) !== undefined)
    );
  // The next disruption should meet fresh writes.
  return (missing.length === 0 && acknowledgedBy(listings.at(-1)).length > due.length) || readableMs > settleMs;
}

export function isStillSound(workload: WorkloadHistory): boolean {
  const latest = readBacksOf(workload).at(-1);
  if (!latest) return false;
  const { due, missing } = tally(latest);
  return due.length > 0 && missing.length === 0;
}

export function keepsData(workload: WorkloadHistory): Ruling {
  const { history, outline, title } = workload;
  skipUnless(outline.hasDataClient, lackOfDataClient);
  needsLastingStorage(workload);
  const trouble = history.all('diagnosis').find(({ name }) => name === `${outline.id} client`)?.text;
  const [before, ...readBacks] = readBacksOf(workload).map(tally);
  premise(before && !before.stage, `The data client of ${title} listed nothing. ${trouble ?? ''}`, {
    lasting: trouble !== undefined,
  });
  const error = before.listings.findLast(({ shows }) => shows.error)?.shows.error ?? '';
  premise(before.due.length > 0, `No write to ${title} succeeded. ${error}`, { lasting: true });
  premise(
    before.missing.length === 0,
    `Before any disruption, the list command did not print what the write command had stored in ${title}. ${error}`,
    { lasting: true },
  );

  const reached = disruptionsOf(workload).map(({ stage }) => stage);
  skipUnless(
    reached.length > 0,
    `No disruption could be made to ${title}. It has no rolling update, so it needs --allow-disruption cordon,reboot.`,
  );
  const rulings = stages
    .filter((stage) => reached.includes(stage))
    .map((stage) => {
      const readBack = readBacks.find((each) => each.stage === stage);
      return readBack
        ? judge(workload, stage, readBack)
        : notExercised(`The data client was not heard after ${stage}. ${trouble ?? ''}`);
    });
  const made = new Intl.ListFormat('en-GB').format(new Set(reached));
  const unwritten = readBacks.filter(({ due }, index) => due.length === readBacks[index - 1]?.due.length);
  return allOf([
    ...rulings,
    held(`All ${readBacks.at(-1)?.due.length ?? 0} acknowledged writes were read back after ${made}.`),
    heldBut(
      ...stages
        .filter((stage) => !reached.includes(stage))
        .map((stage) => `Its data after ${stage}, which was not allowed, or not possible.`),
      ...unwritten.map(({ stage = '' }) => `Writes just before ${stage}: it had stopped taking any.`),
      ...(reached.includes('a crash') && reboots(history).some(keptKernel) ? [pageCacheKept] : []),
    ),
  ]);
}

export const pageCacheKept =
  "Writes that were not synced: the node is a container, so the machine's page cache kept them.";

function judge(workload: WorkloadHistory, stage: Stage, readBack: TalliedReadBack): Ruling {
  const { history, lane } = workload;
  const { from, listings, due, missing, readableMs } = readBack;
  if (missing.length === 0) return held();
  const place = { lane, from, to: listings.at(-1)?.at };
  if (readableMs !== undefined) {
    if (readableMs <= settleMs)
      return notExercised(`podlife stopped reading after ${stage}, before a replica could have caught up.`);
    const isTail = missing.length < due.length && missing[0] !== due[0];
    const seen = `After ${stage}, ${missing.length} of ${due.length} acknowledged writes are gone: podlife-${missing[0] ?? ''} to podlife-${missing.at(-1) ?? ''}.`;
    return advised(workload, brokenAt(place, seen), [causeOfLoss(workload, stage, isTail)]);
  }
  const triedMs = spanOf(listings);
  // The other members may serve while one of them crashes.
  const loop = triedMs > settleMs && crashLoopSince(workload, from, stage);
  if (loop)
    return {
      ...loop,
      message: `After ${stage}, none of ${due.length} acknowledged writes can be read back.\n${loop.message}`,
    };
  const lastBoot = history.done('reboot').length > 0 ? reboots(history).at(-1) : undefined;
  if (lastBoot && nodeReady(history, lastBoot).at === undefined)
    return notExercised(`${lastBoot.node} itself did not turn Ready again.`);
  workload.needsOpenGates();
  if (triedMs <= history.budgetMs('recovery') || overlapMs(history.everyOverload, from, history.now) > triedMs / 2)
    return notExercised(`No listing succeeded after ${stage}, in a time too short or too busy to tell.`);
  const error = listings.at(-1)?.shows.error ?? '';
  const seen = `After ${stage}, none of ${due.length} acknowledged writes could be read back in ${formatSeconds(triedMs)}: ${error}`;
  return advised(workload, brokenAt(place, seen), [
    {
      cause: 'it does not serve again by itself, as when members that lost their state cannot rejoin or form a quorum.',
      change: 'keep all its state on a claim, and have it recover from that without help.',
      field: 'volumeMounts',
    },
  ]);
}

function causeOfLoss({ outline, spec }: WorkloadHistory, stage: Stage, isTail: boolean): Advice {
  if (!spec?.claims)
    return {
      cause: `it has no claim, so its data is in ${outline.emptyDirs?.length ? 'an emptyDir, ' : ''}its container or its memory, which go with the pod.`,
      change: 'keep the data on a PersistentVolumeClaim.',
      field: 'volumes',
    };
  if (stage === 'a crash' || isTail)
    return {
      cause: 'it acknowledges a write before that has left its memory, and saves it only later or at a clean stop.',
      change:
        'have it store each write before it answers. Redis needs appendonly and appendfsync always, and PostgreSQL synchronous_commit.',
      field: 'command',
    };
  return {
    cause: 'it does not write its data to its claim, or starts afresh whatever that holds.',
    change:
      'mount the claim where it keeps its data, turn its persistence on, and initialise the volume only when it is new.',
    field: 'volumeMounts',
  };
}
