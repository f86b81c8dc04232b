import type { Listing } from '../history/application.js';
import { rangesOf } from '../support/id-ranges.js';
import { withoutSecrets } from '../support/redact.js';

const longestError = 300;

/** Makes sense of what `manifests/data-client/loop.sh` prints. It may be given the same lines again, from the start. */
export class DataClientLog {
  /** The last whole listing, and how many writes had been tried before it. */
  latest?: { tried: number; listing: Listing };
  /** What the script said before it ended, as when its image lacks a tool. */
  lastWords = '';
  private readonly acknowledged = new Set<number>();
  private underWay?: { tried: number; ids: number[] };
  private error?: string;

  readonly hear = (line: string): void => {
    const [, word, rest = ''] = /^podlife: (\w+) (.*)/.exec(line) ?? [];
    const { underWay } = this;
    if (word === 'acknowledged') this.acknowledged.add(Number(rest));
    if (word === 'error') this.error = withoutSecrets(rest).slice(0, longestError);
    if (word === 'listing') this.underWay = { tried: Number(rest), ids: [] };
    if (word === undefined && !underWay) this.lastWords = withoutSecrets(line).slice(0, longestError);
    if (word === undefined)
      for (const [, id] of line.matchAll(/podlife-(\d{1,9})(?!\d)/g)) underWay?.ids.push(Number(id));
    if (word !== 'listed' || !underWay) return;
    const { tried, ids } = underWay;
    const acknowledged = rangesOf([...this.acknowledged].filter((id) => id <= tried));
    const listing = { acknowledged, listed: rest === '0' ? rangesOf(ids) : undefined, error: this.error };
    if (tried > (this.latest?.tried ?? 0)) this.latest = { tried, listing };
    [this.underWay, this.error] = [undefined, undefined];
  };
}
