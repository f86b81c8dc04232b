/**
 * The image stores of a kind cluster's nodes. `kind load` is not used: it imports every platform that an archive names,
 * and one from Docker's containerd image store holds only the engine's own.
 */
import { Refusal } from '../support/exit.js';
import { type Job, attempt, tail } from './command.js';
import { type Engine, ask, askLines, clusterLabel, roleLabel } from './engine.js';

const ctrImages = ['ctr', '--namespace=k8s.io', 'images'];

/** Without the load balancer of several control planes, which is a container of the cluster too. */
async function nodesOf(engine: Engine, cluster: string, job: Job): Promise<string[]> {
  const listing = (role: string): Promise<string[]> => {
    const filters = [`label=${clusterLabel}=${cluster}`, `label=${roleLabel}=${role}`];
    return askLines(engine, ['ps', '--format', '{{.Names}}', ...filters.map((filter) => `--filter=${filter}`)], job);
  };
  return [...(await listing('control-plane')), ...(await listing('worker'))];
}

/** The first snapshotter in containerd's configuration is the runtime's. Rootless kind and ZFS do not use overlayfs. */
export function snapshotterIn(config: string): string {
  return /^\s*snapshotter = ["']([\w-]+)["']/m.exec(config)?.[1] ?? 'overlayfs';
}

export class NodeImages {
  private constructor(
    private readonly engine: Engine,
    private readonly nodes: string[],
    private readonly job: Job,
  ) {}

  static async of(engine: Engine, cluster: string, job: Job): Promise<NodeImages> {
    return new NodeImages(engine, await nodesOf(engine, cluster, job), job);
  }

  /** The full names of the images that every node has. */
  async onEveryNode(): Promise<string[]> {
    const [first = [], ...others] = await Promise.all(
      this.nodes.map((node) => askLines(this.engine, ['exec', node, ...ctrImages, 'list', '--quiet'], this.job)),
    );
    return first.filter((image) => others.every((images) => images.includes(image)));
  }

  /** An archive does not keep a digest that its image was pulled by, so `name` is given to it here. */
  async load(archive: string, name?: string): Promise<void> {
    const outcomes = await Promise.allSettled(this.nodes.map((node) => this.loadInto(node, archive, name)));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  private async loadInto(node: string, archive: string, name?: string): Promise<void> {
    const { engine, job } = this;
    const architecture = (await ask(engine, ['exec', node, 'uname', '-m'], job)).trim();
    const snapshotter = snapshotterIn(await ask(engine, ['exec', node, 'containerd', 'config', 'dump'], job));
    const flags = [
      // Without it, amd64 would take in 386 too.
      `--platform=linux/${architecture}`,
      `--snapshotter=${snapshotter}`,
      name === undefined ? '--digests' : `--index-name=${name}`,
    ];
    const args = ['exec', '--interactive', node, ...ctrImages, 'import', ...flags, '-'];
    const options = { ...job, seconds: 1800, env: engine.env, inputFile: archive };
    const { problem, output } = await attempt(engine.command, args, options);
    if (problem) throw new Refusal(`\`ctr images import\` on ${node} (${architecture}) ${problem}.${tail(output, 1)}`);
  }
}
