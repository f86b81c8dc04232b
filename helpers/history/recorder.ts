import { redactingReplacer } from '../support/redact.js';
import { type Entry, type EntryOf, stallMs } from './entries.js';
import { History } from './history.js';
import { type Recorded, recorded } from './record-file.js';
import type { Beginning } from './record.js';

type Beat = EntryOf<'alive'> | EntryOf<'overload'>;

/** The most of a run of heartbeats that a killed podlife loses. */
const longestHeldMs = 10_000;

/** Keeps an attempt's history, and writes each entry at once, so that a killed run keeps what it saw. */
export class Recorder {
  readonly history: History;
  private readonly written: Entry[] = [];
  private readonly held = new Map<string, Beat>();

  constructor(
    private readonly begin: Beginning,
    private readonly writeLine: (line: string) => void,
  ) {
    this.history = new History(begin, [], Date.now);
    writeLine(JSON.stringify({ type: 'begin', ...begin }));
  }

  readonly append = (entry: Entry): void => {
    if (entry.type === 'alive' || entry.type === 'overload') {
      this.history.add(entry);
      this.hold(entry);
      return;
    }
    // These say that nothing came later, so what came before must be in the file.
    if (['probe', 'log-ended', 'end', 'closed'].includes(entry.type)) this.flush();
    this.history.add(this.write(entry));
  };

  /** The history as it would read back from its file, so that a live run and a later `judge` cannot differ. */
  readBack(): Recorded {
    this.flush();
    return recorded(this.begin, this.written);
  }

  /** Heartbeats that follow on are written as one span. */
  private hold(beat: Beat): void {
    const key = beat.type === 'alive' ? `${beat.pod} ${beat.who} ${beat.life}` : beat.node;
    const span = this.held.get(key);
    const followsOn = span && beat.from <= span.to + (beat.type === 'alive' ? stallMs : 0);
    if (followsOn && beat.to - span.from < longestHeldMs) {
      span.to = Math.max(span.to, beat.to);
      return;
    }
    if (span) this.write(span);
    this.held.set(key, { ...beat });
  }

  private flush(): void {
    for (const span of this.held.values()) this.write(span);
    this.held.clear();
  }

  private write(entry: Entry): Entry {
    const line = JSON.stringify(entry, redactingReplacer);
    const asRead = JSON.parse(line) as Entry;
    this.writeLine(line);
    this.written.push(asRead);
    return asRead;
  }
}
