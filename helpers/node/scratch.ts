import { join } from 'shlex';
import type { NodeAccess } from './node-access.js';

/** Holds a folder a run. It is on disk, so it outlives pods and reboots. */
export const scratchRoot = '/var/lib/podlife';

export interface Change {
  undo(): Promise<void>;
  /** Drops the journal entry and leaves the change in place. */
  forget(): Promise<void>;
}

/** One run's folder on one node, and the journal there of what the run has changed outside it. */
export class Scratch {
  readonly path: string;
  private changeCount = 0;

  constructor(
    private readonly node: NodeAccess,
    runId: string,
  ) {
    this.path = `${scratchRoot}/${runId}`;
  }

  async create(): Promise<void> {
    await this.node.script('create-scratch', [this.path]);
  }

  /**
   * Call it before making the change. `undo` must be harmless if the change was never made. What pods depend on is
   * undone `last`, once they have gone.
   */
  async journal(description: string, undo: string[], order: 'first' | 'last' = 'first'): Promise<Change> {
    const file = `${this.path}/${order === 'first' ? 'undo' : 'undo-last'}/${String(++this.changeCount).padStart(6, '0')}`;
    await this.node.writeFile(file, `# ${description.replace(/\s+/g, ' ')}\n${join(undo)}\n`);
    const forget = async (): Promise<void> => {
      await this.node.run(['rm', '-f', file]);
    };
    return {
      forget,
      undo: async () => {
        await this.node.run(undo);
        await forget();
      },
    };
  }

  /** The changes that have not been undone. */
  async changes(): Promise<string[]> {
    return lines(await this.node.script('restore', [this.path, 'list']));
  }

  /** Undoes the changes that no pod depends on, newest first. */
  async undoChanges(): Promise<void> {
    await this.node.script('restore', [this.path, 'undo']);
  }

  /** Undoes the changes, then removes the folder. Its pods must be gone first. */
  async remove(): Promise<void> {
    await this.node.script('restore', [this.path, 'remove']);
  }
}

export function lines(text: string): string[] {
  return text.split('\n').filter((line) => line !== '');
}

/** Matches the command line of the witnesses of the pods that the pattern `pod` matches. */
export function witnessPattern(pod: string): string {
  return `^sh -c .* podlife-witness live ${pod} [^ ]+$`;
}
