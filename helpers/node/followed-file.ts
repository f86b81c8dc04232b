import { createHash } from 'node:crypto';

/** A line of a file, and its bytes there. `end` is just past the newline. */
export interface FileLine {
  text: string;
  start: number;
  end: number;
}

/**
 * What has been read of a file that is only appended to. A power cut can still shorten it, and others then write
 * where lines were, so an offset alone does not say what is new.
 */
export class FollowedFile {
  /** Reading resumes here if the file still has this line, and otherwise from its beginning. */
  last?: FileLine;
  private readonly digestByEnd = new Map<number, number>();

  constructor(readonly path: string) {}

  take(line: FileLine): 'read before' | 'next' | 'after a tear' {
    const digest = createHash('sha256').update(line.text).digest().readInt32BE();
    if (this.digestByEnd.get(line.end) === digest) return 'read before';
    const followsOn = line.start === (this.last?.end ?? 0);
    this.digestByEnd.set(line.end, digest);
    this.last = line;
    return followsOn ? 'next' : 'after a tear';
  }
}
