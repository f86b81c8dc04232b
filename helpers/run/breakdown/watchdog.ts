/** Ends a run whose cluster is lost or starved, with that one cause. */
import { setMaxListeners } from 'node:events';
import type { Testbed } from '../../fixtures/testbed.js';
import type { Entry } from '../../history/entries.js';
import type { Breakdown } from '../../history/results.js';
import { defaultRetryMs } from '../../kube/client.js';
import { pauseUntil } from '../../kube/wait.js';
import { Starvation, starvedAfterMs } from './starvation.js';
import { type Symptom, Vitals } from './vitals.js';

/** Long enough for a one-minute pause and its recovery, and short enough to clean up and end within three minutes. */
const lostAfterMs = 110_000;
const lookEveryMs = 1000;
/** A longer gap between two looks means that podlife was suspended, so only this much counts against the cluster. */
const mostMsPerLook = 5000;
/** A connection is taken for lost after this much silence. */
const noticedWithinMs = 25_000;

export class BrokenDown extends Error {
  override name = 'BrokenDown';

  constructor(
    readonly breakdown: Breakdown,
    readonly symptoms: Symptom[],
  ) {
    super(breakdown.cause);
  }
}

export class Watchdog {
  readonly starvation = new Starvation();
  /** By what is lost. */
  private losses = new Map<string, { since: number; ms: number }>();
  private readonly tripped = new AbortController();
  private readonly stopped = new AbortController();
  private lookedAt?: number;

  constructor(
    readonly vitals: Pick<Vitals, 'symptoms' | 'allowFor'>,
    private readonly say: (line: string) => void,
  ) {
    setMaxListeners(0, this.signal);
  }

  static over(testbed: Testbed): Watchdog {
    const vitals = new Vitals(testbed);
    const watchdog = new Watchdog(vitals, testbed.say);
    void vitals.keepAsking();
    testbed.observers.feed.subscribe('watchdog', { append: (entry) => watchdog.hear(entry), object: () => undefined });
    const timer = setInterval(() => watchdog.look(Date.now()), lookEveryMs).unref();
    // The client must keep retrying until the watchdog gives the API up.
    testbed.target.kube.retryMs = lostAfterMs;
    watchdog.stopped.signal.addEventListener('abort', () => {
      clearInterval(timer);
      testbed.target.kube.retryMs = defaultRetryMs;
    });
    return watchdog;
  }

  stop(): void {
    this.stopped.abort();
  }

  /** Aborts with a `BrokenDown`. */
  get signal(): AbortSignal {
    return this.tripped.signal;
  }

  get brokenDown(): BrokenDown | undefined {
    return this.signal.aborted ? (this.signal.reason as BrokenDown) : undefined;
  }

  /** Resolves when the cluster is well, or has been given up. An attempt that began before then would be wasted. */
  async settled(signal: AbortSignal): Promise<void> {
    const isSettled = (): boolean => signal.aborted || this.signal.aborted || this.vitals.symptoms().length === 0;
    await pauseUntil({ limitMs: lostAfterMs + starvedAfterMs, everyMs: 250 }, isSettled);
  }

  hear(entry: Entry): void {
    if (entry.type === 'stall' || entry.type === 'overload') this.starvation.noteStrain(entry);
  }

  look(now: number): void {
    if (this.signal.aborted) return;
    const ms = Math.min(Math.max(now - (this.lookedAt ?? now), 0), mostMsPerLook);
    this.lookedAt = now;
    const symptoms = this.vitals.symptoms();
    const isStrained = ms > 2 * lookEveryMs || symptoms.some(({ lost }) => lost === 'api');
    const breakdown = this.loss(symptoms, now, ms) ?? this.starvation.look({ at: now, ms, isStrained });
    if (!breakdown) return;
    this.say(`Ending the run. ${breakdown.cause}`);
    this.stop();
    this.tripped.abort(new BrokenDown(breakdown, symptoms));
  }

  private loss(symptoms: Symptom[], now: number, ms: number): Breakdown | undefined {
    const earlier = this.losses;
    this.losses = new Map(
      symptoms.map(({ lost, node = lost, unseenMs = 0, notBefore = 0 }) => {
        const known = earlier.get(node);
        const since = Math.max(now - unseenMs - noticedWithinMs, notBefore);
        return [node, known ? { ...known, ms: known.ms + ms } : { since, ms: unseenMs }];
      }),
    );
    const lasting = [...this.losses.values()].find((each) => each.ms >= lostAfterMs);
    if (!lasting || !symptoms[0]) return undefined;
    const loss = `${symptoms[0].what}. podlife waited ${lostAfterMs / 1000} s for the cluster to recover.`;
    const starved = symptoms[0].isOnlyUnready ? this.starvation.explain(loss, now, lostAfterMs) : undefined;
    return { cause: starved ?? loss, since: lasting.since };
  }
}
