/** Tells a cluster on which nothing can be judged from one that is only busy. */
import { sum } from 'd3-array';
import { type Span, overlapMs, touching } from '../../support/duration.js';

/** Longer than a pod is given to start by default, so that a cluster which starts none has shown it. */
export const starvedAfterMs = 135_000;
/** On two cores a healthy run is overloaded for much of its first two minutes, and judges nearly everything. */
const strainedShare = 0.8;
const undecidedPerDecided = 3;
/** Of different scenarios, since one can be undecided for a reason of its own however often it is repeated. */
const fewestUndecided = { strained: 3, unexplained: 6 };

interface Look {
  at: number;
  ms: number;
  isStrained: boolean;
}

interface AttemptEnding {
  at: number;
  scenario: string;
  /** Why it could not tell. */
  doubt?: string;
}

export class Starvation {
  private readonly looks: Look[] = [];
  private endings: AttemptEnding[] = [];
  private strains: Span[] = [];

  /** A node's stall or overload. A starved node tells of it late. */
  noteStrain(span: Span): void {
    this.strains.push(span);
  }

  noteEnding(ending: AttemptEnding): void {
    this.endings.push(ending);
  }

  /** Gives the cause, and since when it has held, once nothing can be judged. */
  look(look: Look): { cause: string; since: number } | undefined {
    const { looks } = this;
    looks.push(look);
    while (msOf(looks.slice(1)) >= starvedAfterMs) looks.shift();
    const since = looks[0]?.at ?? look.at;
    this.endings = this.endings.filter(({ at }) => at >= since);
    this.strains = touching(this.strains, since, Infinity);
    if (msOf(looks) < starvedAfterMs) return undefined;

    const undecided = this.endings.filter(({ doubt }) => doubt !== undefined);
    const decided = this.endings.length - undecided.length;
    const scenarios = new Set(undecided.map(({ scenario }) => scenario)).size;
    const span = `the last ${starvedAfterMs / 1000} s`;
    const tries = `${undecided.length} of ${this.endings.length} attempts could not tell`;
    const isMostlyUndecided = undecided.length >= undecidedPerDecided * decided;
    const starved =
      scenarios >= fewestUndecided.strained && isMostlyUndecided && this.explain(`${tries}.`, look.at, starvedAfterMs);
    if (starved) return { since, cause: starved };
    if (decided > 0 || scenarios < fewestUndecided.unexplained) return undefined;
    const latest = undecided.at(-1)?.doubt?.split('\n', 1).join('') ?? '';
    return { since, cause: `Nothing can be judged on this cluster: in ${span}, ${tries}. The latest said: ${latest}` };
  }

  /** Blames the harm on starvation, if the machine was strained for nearly all of the time that led to it. */
  explain(harm: string, now: number, lastMs: number): string | undefined {
    const ownStrains = this.looks.flatMap(({ at, ms, isStrained }) => (isStrained ? { from: at - ms, to: at } : []));
    const share = overlapMs([...this.strains, ...ownStrains], now - lastMs, now) / lastMs;
    if (share < strainedShare) return undefined;
    const strain = `Nodes, the API server or podlife were stalled or overloaded for ${Math.round(share * 100)}% of the last ${lastMs / 1000} s.`;
    const cure = 'Give the machine more CPU, stop other work on it, or lower --concurrency.';
    return `The machine is too starved to judge anything. ${strain} ${harm} ${cure}`;
  }
}

function msOf(looks: Look[]): number {
  return sum(looks, ({ ms }) => ms);
}
