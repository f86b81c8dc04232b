import { basename } from 'node:path/posix';
import { join } from 'shlex';
import { manifestText } from '../kube/manifest.js';
import type { NodeAccess } from './node-access.js';

/** Holds one folder for each run. It is on disk, so it outlives pods and reboots. */
export const scratchRoot = '/var/lib/podlife';

/** Well under the 40 s after which a silent node turns NotReady. */
const timerSeconds = 20;
const renewalMs = 2000;

export interface Change {
  /** The journal's entry, which is the command that undoes it. */
  file: string;
  undo(): Promise<void>;
  /** Drops the journal entry and leaves the change in place. */
  forget(): Promise<void>;
}

/** One run's folder on one node, and the journal there of what the run has changed outside it. */
export class Scratch {
  readonly path: string;
  private changeCount = 0;
  /** Entries whose write got no answer, so that their change was never made. A node that was paused writes them later. */
  private readonly abandoned = new Set<string>();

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
    try {
      await this.node.writeFile(file, `# ${description.replace(/\s+/g, ' ')}\n${join(undo)}\n`);
    } catch (error) {
      this.abandoned.add(file);
      throw error;
    }
    const forget = async (): Promise<void> => {
      await this.node.run(['rm', '-f', file]);
    };
    return {
      file,
      forget,
      undo: async () => {
        await this.node.run(undo);
        await forget();
      },
    };
  }

  /**
   * For a change that takes the node out of service. A timer on the node undoes it unless podlife keeps renewing it, so
   * it does not outlast a podlife that was killed or cut off. Gives the step that undoes it, which rejects if the timer
   * came first: the history would then show a longer disruption than there was.
   */
  async journalWithTimer(description: string, undo: string[]): Promise<() => Promise<void>> {
    const { node } = this;
    const { file } = await this.journal(description, undo);
    const timer = `${this.path}/timer-${basename(file)}`;
    await node.writeFile(timer, manifestText('node/undo-timer.sh'));
    await node.script('detach', ['bash', timer, file, String(timerSeconds)]);
    const renew = (): void => void node.attempt(['touch', '--no-create', file]).catch(() => undefined);
    const renewing = setInterval(renew, renewalMs).unref();
    return async () => {
      clearInterval(renewing);
      await node.run(undo);
      if ((await node.attempt(['rm', file])).code !== 0)
        throw new Error(`${node.name} heard nothing from podlife for ${timerSeconds} s, and ended ${description}.`);
    };
  }

  /** The changes that have not been undone. */
  async changes(): Promise<string[]> {
    if (this.abandoned.size > 0) await this.node.run(['rm', '-f', ...this.abandoned]);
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
