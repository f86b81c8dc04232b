import type { Append } from '../history/entries.js';
import { pauseUntil } from '../kube/wait.js';
import type { Host } from '../node/hosts.js';
import type { Clock } from './clock.js';

const program = 'kube-apiserver';
/** How long the runtime is given to note the exit. It forgets the container soon after. */
const exitCodeMs = 3000;

/** Records the lives of the real kube-apiserver over an update. It has no witness, so the node's processes are listed. */
export class ApiServerObserver {
  private newStarted = false;

  private constructor(
    private readonly host: Host,
    private readonly clock: Clock,
    private readonly append: Append,
    readonly old: { id: string; container: string; since: number },
  ) {}

  static async before(host: Host, clock: Clock, append: Append): Promise<ApiServerObserver> {
    const id = (await host.access.run(['pgrep', '-xo', program])).trim();
    const cgroups = await host.access.run(['cat', `/proc/${id}/cgroup`]);
    const container = /[0-9a-f]{64}(?=(\.scope)?$)/m.exec(cgroups)?.[0] ?? '';
    const observer = new ApiServerObserver(host, clock, append, { id, container, since: Date.now() });
    observer.report('old', 'start', Date.now());
    return observer;
  }

  /** Follows the old process until it has gone, or for this long. Its exit code is reported as `exit-code`. */
  async followOld(limitMs: number): Promise<void> {
    const { host, clock, append, old } = this;
    const args = [program, old.id, String(Math.ceil(limitMs / 1000))];
    const [last, beside, fate] = (await host.access.script('process-handover', args, { timeoutMs: limitMs + 30_000 }))
      .trim()
      .split(' ');
    const lastSeen = clock.toOwn(Number(last) * 1000);
    append({ type: 'alive', ...this.process('old'), from: old.since, to: lastSeen });
    append({ type: 'probe', at: lastSeen, pod: program, who: 'main@old', running: fate !== 'gone' });
    if (beside !== '-') this.seeNew(clock.toOwn(Number(beside) * 1000));
    await pauseUntil({ limitMs: exitCodeMs }, async () => {
      const code = (await host.cri.endOf(old.container))?.exitCode;
      if (code !== undefined) this.report('old', 'exit-code', lastSeen, String(code));
      return code !== undefined || !(await host.cri.containers()).some(({ id }) => id === old.container);
    });
  }

  seeNew(at: number): void {
    if (!this.newStarted) this.report('new', 'start', at);
    this.newStarted = true;
  }

  seeReady(): void {
    this.report('new', 'ready', Date.now());
  }

  private report(version: 'old' | 'new', event: string, at: number, detail = ''): void {
    this.append({ type: 'report', ...this.process(version), at, event, detail });
  }

  private process(version: string): { node: string; pod: string; who: string; life: string } {
    return { node: this.host.access.name, pod: program, who: `main@${version}`, life: version };
  }
}
