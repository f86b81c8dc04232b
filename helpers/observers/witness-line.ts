import type { Entry } from '../history/entries.js';
import type { CriCall, CsiCall } from '../history/states.js';
import type { Clock } from './clock.js';

/** A line of the witness's log, on its node's clock. The CNI recorder, the CRI proxy and the CSI driver write the same shape. */
export interface Line {
  at: number;
  pod: string;
  who: string;
  life: string;
  event: string;
  detail: string;
}

export function parseLine(text: string): Line | undefined {
  const [, at, pod = '', who = '', life = '', event = '', detail = ''] =
    /^(\d+\.\d+) (\S+) (\S+) (\S+) (\S+) ?(.*)$/.exec(text) ?? [];
  return at === undefined ? undefined : { at: Number(at) * 1000, pod, who, life, event, detail: detail.trim() };
}

export function entriesOf(line: Line, node: string, clock: Pick<Clock, 'toOwn'>): Entry[] {
  const { pod, who, life, event, detail } = line;
  const at = clock.toOwn(line.at);
  if (who === '@cni') {
    const [plugin = '', origin = '', code, lease = '', ...error] = detail.split(' ');
    const call = { at, pod, sandbox: life, command: event, plugin, origin, ok: code === '0', lease };
    return event === 'ADD' || event === 'DEL' ? [{ type: 'cni', ...call, error: error.join(' ') }] : [];
  }
  if (who === '@cri') {
    const [does, heldMs] = detail.split(' ');
    return [{ type: 'cri', ...({ at, pod, call: event, does, heldMs: Number(heldMs) } as CriCall) }];
  }
  if (who === '@csi') {
    const [step, podUid, ...error] = detail.split(' ');
    const call = { at, volume: pod, id: life, call: event, step, podUid: podUid === '-' ? undefined : podUid };
    return [{ type: 'csi', ...(call as CsiCall), error: error.join(' ') || undefined }];
  }
  const process = { node, pod, who, life };
  if (event === 'beat') return [{ type: 'alive', ...process, from: at, to: at }];
  const report: Entry = { type: 'report', ...process, at, event, detail };
  // A life is named for the time at which it began, a moment before it says so.
  const began = clock.toOwn(Number(life) * 1000);
  return event === 'start' ? [{ type: 'alive', ...process, from: began, to: began }, report] : [report];
}
