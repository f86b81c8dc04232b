/** What a watch says as it goes. The terminal is its command's, so it only adds whole lines, to standard error. */
import type { Entry } from '../history/entries.js';
import type { PodBreach } from '../history/results.js';
import type { WatchedCluster } from '../model/watch/cluster.js';
import { oneLine, printable } from './terminal-text.js';
import { formatElapsed, plural } from './wording.js';

const summariseEveryMs = 30_000;
/** A node pool that fails can break a rule for every pod at once. The report has the rest. */
const mostBreachesShown = 10;

export class WatchProgress {
  private readonly shown = new Map<string, number>();
  private summarisedAt = Date.now();
  private lastSummary = '';
  private settlingSaidAt = -Infinity;
  private isWatching = false;

  constructor(private readonly write: (line: string) => void = console.error) {}

  say(line: string): void {
    this.write(printable(`podlife: ${oneLine(line)}`));
  }

  began({ pods, surroundings }: WatchedCluster, troubles: string[], folder: string): void {
    this.isWatching = true;
    this.say(
      `Watching ${plural(pods.count, 'pod')} on ${plural(surroundings.nodeNames.length, 'node')}, into ${folder}.`,
    );
    if (troubles[0] !== undefined) this.say(`Already wrong, and not judged: ${withRest(troubles)}.`);
  }

  saw(entry: Entry, { surroundings }: WatchedCluster): void {
    if (!this.isWatching) return;
    if (entry.type === 'blind' && entry.source === 'api')
      this.say(entry.to === undefined ? 'The API does not answer. The watch goes on.' : 'The API answers again.');
    if (entry.type === 'command-ended') this.say(`The command ${entry.failure ?? 'has ended'}.`);
    if (entry.type !== 'node') return;
    const before = surroundings.statesOf(entry.node).at(-2);
    const news = surroundings
      .storyOf(entry.node, entry.at)
      .changes.flatMap(({ at, what }) => (at === entry.at ? what : []));
    if (before?.cordoned !== entry.cordoned) news.push(entry.cordoned ? 'cordoned' : 'uncordoned');
    if ((before?.ready === 'True') !== (entry.ready === 'True'))
      news.push(entry.ready === 'True' ? 'Ready' : 'not Ready');
    if (news.length > 0) this.say(`Node ${entry.node}: ${news.join(', ')}.`);
  }

  found(id: string, { message, status }: PodBreach): void {
    const count = (this.shown.get(id) ?? 0) + 1;
    this.shown.set(id, count);
    if (count <= mostBreachesShown) this.say(`${id}${status === 'known' ? ' (known)' : ''}: ${message}`);
    if (count === mostBreachesShown + 1) this.say(`${id} has more breaches, which the report will list.`);
  }

  tick(cluster: WatchedCluster): void {
    if (cluster.now - this.summarisedAt < summariseEveryMs) return;
    this.summarisedAt = cluster.now;
    const touched = cluster.workloads.all.filter(({ isTouched }) => isTouched);
    const short = touched.filter(({ waitingSince }) => waitingSince !== undefined);
    const summary = `${plural(touched.length, 'workload')} touched, ${short.length} not ready.`;
    if (summary !== this.lastSummary) this.say(`${formatElapsed(cluster.now - cluster.begin.at)}: ${summary}`);
    this.lastSummary = summary;
  }

  settling(waits: string[]): void {
    if (waits.length === 0 || Date.now() - this.settlingSaidAt < summariseEveryMs) return;
    this.settlingSaidAt = Date.now();
    this.say(`Waiting for ${withRest(waits)}. Ctrl-C ends the watch now.`);
  }
}

function withRest([first = '', ...rest]: string[]): string {
  return rest.length === 0 ? first : `${first}, and ${rest.length} more`;
}
