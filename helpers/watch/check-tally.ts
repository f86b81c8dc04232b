/** What one check of a watch has found so far. */
import type { Attempt, PodBreach } from '../history/results.js';
import { plural } from '../report/wording.js';

/** Past this, breaches are only counted. */
const mostKept = 200;
const mostDoubtsShown = 2;

export class CheckTally {
  private readonly breaches: PodBreach[] = [];
  private readonly doubts: string[] = [];
  private doubtCount = 0;
  private leftOut = 0;
  private heldCount = 0;

  /** `noun` is what it judges, such as "pod". */
  constructor(
    private readonly heading: string,
    private readonly noun: string,
  ) {}

  held(): void {
    this.heldCount += 1;
  }

  doubt(message: string): void {
    this.doubtCount += 1;
    if (this.doubts.length < mostDoubtsShown) this.doubts.push(message);
  }

  /** Known breaches never crowd out the others. */
  broken(breach: PodBreach): void {
    const isKnown = ({ status }: PodBreach): boolean => status === 'known';
    if (this.breaches.filter((each) => isKnown(each) === isKnown(breach)).length < mostKept) this.breaches.push(breach);
    else if (!isKnown(breach)) this.leftOut += 1;
  }

  /** A breach anywhere is a breach. What could not be judged is listed, and decides only where nothing else does. */
  get judgement(): Pick<Attempt, 'verdict' | 'message' | 'notChecked' | 'podBreaches'> {
    const { breaches, doubts, doubtCount, leftOut, heldCount, noun } = this;
    if (breaches.length > 0) {
      const unknown = breaches.filter(({ status }) => status !== 'known');
      const lines = (unknown.length > 0 ? unknown : breaches).map(({ message }) => message);
      const message = [`${this.heading}:`, ...lines, ...(leftOut > 0 ? [`and ${leftOut} more`] : [])].join('\n  ');
      return { verdict: 'fail', message, podBreaches: breaches };
    }
    const unjudged = `${plural(doubtCount, noun)} could not be judged: ${doubts.join(' ')}`;
    if (heldCount > 0)
      return {
        verdict: 'pass',
        message: `It held for ${plural(heldCount, noun)}.`,
        notChecked: doubtCount > 0 ? [unjudged] : [],
      };
    if (doubtCount > 0) return { verdict: 'inconclusive', message: unjudged };
    return { verdict: 'skipped', message: 'Nothing that happened put it to the test.' };
  }
}
