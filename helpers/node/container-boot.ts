import { z } from 'zod';
import { notYet, waitFor } from '../kube/wait.js';

/** Runs the engine's client, and gives its output. */
export type AskEngine = (...args: string[]) => Promise<string>;

const stateSchema = z.object({ Running: z.boolean(), StartedAt: z.string() });
/** kind's own sign. On cgroup v1 `kindest/node` says so early, and there a shell does no harm. */
const booted = /Reached target .*Multi-User System|detected cgroup v1/;
/** After this long the line may have left the engine's log, and a boot that hangs is for a shell to look into. */
const bootMs = 120_000;

/**
 * A shell that is opened while a node boots can land in its root cgroup. On cgroup v2 that cgroup can then hand down no
 * controller, and the kubelet never starts (kind#2409).
 */
export async function awaitBoot(engine: AskEngine, node: string): Promise<void> {
  await waitFor({ what: `${node} to finish booting`, limitMs: 2 * bootMs, everyMs: 400 }, async () => {
    const { Running, StartedAt } = stateSchema.parse(
      JSON.parse(await engine('inspect', '--format', '{{json .State}}', node)),
    );
    if (!Running) throw new Error(`The container ${node} is not running.`);
    if (Date.now() - Date.parse(StartedAt) > bootMs) return true;
    return booted.test(await engine('logs', '--since', StartedAt, node)) || notYet('no multi-user target in its log');
  });
}
