// A failed unmount makes no event, and a terminating namespace takes none, so often only the kubelet's log tells.
import { lines } from '../../node/scratch.js';
import type { Inquiry } from '../inquiry.js';

export interface KubeletError {
  message: string;
  ageMs: number;
}

/** The recent errors that hold any of the words, newest first. */
export async function kubeletErrors(
  inquiry: Inquiry,
  node: string,
  about: string,
  words: string[],
): Promise<KubeletError[]> {
  const output = await inquiry.runScript(node, `the kubelet's log of ${about}`, 'diagnose-log', ({ kubeletUnit }) => [
    kubeletUnit ?? 'kubelet',
    words.join('\n'),
  ]);
  return parseLog(output ?? '');
}

/** Reads the output of `diagnose-log.sh`. Ages are by the node's own clock. */
function parseLog(output: string): KubeletError[] {
  const [now, ...entries] = lines(output);
  const errors: KubeletError[] = [];
  let umountSaid = '';
  for (const entry of entries) {
    const [, time, text = ''] = /^(\S+) (.*)/s.exec(entry) ?? [];
    // umount's output is a later line of its error, so it comes first in a log that is newest first.
    if (text.startsWith('Output: ')) {
      umountSaid = `: ${text.slice('Output: '.length)}`;
      continue;
    }
    const message = text.replace(/^[^\]]*\] /, '').replace(/\\+"/g, '"') + umountSaid;
    errors.push({ message, ageMs: (Number(now) - Number(time)) * 1000 });
    umountSaid = '';
  }
  return errors;
}
