import { createInterface } from 'node:readline';
import pRetry from 'p-retry';
import { containersOf } from '../config/manifests/shapes.js';
import type { Append } from '../history/entries.js';
import type { Kube } from '../kube/client.js';
import { type Pod, statusesOf } from '../kube/objects.js';
import { messageOf } from '../support/exit.js';
import type { Clocks } from './clock.js';
import { type Line, entriesOf, parseLine } from './witness-line.js';

/** A log begins with old lines, and the node's clock is read from fresh ones. */
const samplingMs = 600;

/** Without node access, hears each of an attempt's witnesses through its container's log, from when it first runs. */
export class ContainerLogs {
  private readonly followed = new Set<string>();
  /** A restarted container's log can be served twice, under the old id and the new. */
  private readonly containerOfLife = new Map<string, string>();

  constructor(
    private readonly kube: Kube,
    private readonly clocks: Clocks,
    private readonly append: Append,
    private readonly signal: AbortSignal,
  ) {}

  follow(pod: Pod): void {
    const witnesses = containersOf(pod.spec).filter(({ command }) => command?.includes('podlife-witness'));
    for (const { name, containerID, state } of statusesOf(pod)) {
      if (!containerID || state?.waiting || this.followed.has(containerID)) continue;
      this.followed.add(containerID);
      if (witnesses.some((witness) => witness.name === name)) void this.read(pod, name, containerID);
    }
  }

  private async read(pod: Pod, container: string, containerId: string): Promise<void> {
    const { kube, append, signal } = this;
    const { name, creationTimestamp } = pod.metadata;
    const node = pod.spec?.nodeName ?? '';
    const clock = this.clocks.of(node);
    const held: Line[] = [];
    const record = (): void => {
      clock.fix();
      for (const line of held.splice(0)) entriesOf(line, node, clock).forEach(append);
    };
    let [first, last]: (Line | undefined)[] = [];
    let broken: string | undefined;
    try {
      const path = `${await kube.pathOf(pod)}/log`;
      const request = { query: { container, follow: true }, signal };
      const log = await pRetry(() => kube.transport.open(path, request), { retries: 4, minTimeout: 250, signal });
      const sampledAt = Date.now() + samplingMs;
      for await (const text of createInterface({ input: log })) {
        const line = parseLine(text);
        if (!line || !this.claims(containerId, line)) continue;
        [first, last] = [first ?? line, line];
        const [runnable = 0, cores] = line.detail.split(' ').map(Number);
        clock.sample(line.at);
        if (line.event === 'beat') clock.load(line.at, runnable / (cores || Infinity));
        held.push(line);
        if (clock.isFixed || Date.now() > sampledAt) record();
      }
      if (!log.complete) broken = 'the connection closed';
    } catch (error) {
      broken = messageOf(error);
    }
    if (signal.aborted) return;
    record();
    if (broken === undefined) {
      if (first) append({ type: 'log-ended', node, pod: name, who: first.who, life: first.life, containerId });
    } else if (last?.event !== 'exit') {
      const from = last ? clock.toOwn(last.at) : Date.parse(creationTimestamp ?? '');
      append({ type: 'blind', source: 'witness', subject: name, why: `The log of ${name} broke off: ${broken}`, from });
    }
  }

  private claims(containerId: string, { pod, who, life }: Line): boolean {
    const key = `${pod} ${who} ${life}`;
    if (!this.containerOfLife.has(key)) this.containerOfLife.set(key, containerId);
    return this.containerOfLife.get(key) === containerId;
  }
}
