// Chooses how a cluster is made, and refuses what cannot work, before anything is changed.
import { Refusal } from '../support/exit.js';
import type { Job } from './command.js';
import type { Engine, Probe } from './engine.js';
import { isImageName } from './image-name.js';
import { type KindConfig, imagesOf, readKindConfig } from './kind-config.js';
import type { Entry } from './ledger.js';
import type { NeededImage } from './load-images.js';
import { type Runtime, defaultKubernetesVersion, parseVersion } from './versions.js';

export interface OwnClusterOptions {
  kubernetesVersion?: string;
  image?: string;
  kindConfig?: string;
  setup?: string;
  /** Images for the nodes. */
  load?: string[];
  engine?: 'docker' | 'podman' | 'private';
  /** Of the private engine's nodes. */
  runtime?: Runtime;
  witnessImage?: string;
  csiImage?: string;
  /** The run's folder, for the logs of a cluster that does not start. */
  out?: string;
  demand?: Demand;
}

/** What a run will ask of the cluster. */
export interface Demand {
  /** The most that one scenario, or one round of a hunt, has at once. */
  pods: number;
  /** How many workers beyond the usual two it can keep busy. */
  spareWorkers: number;
  needsCsiImage: boolean;
  workloadImages: NeededImage[];
  /** A user's workloads may spread over zones. */
  needsZones?: boolean;
  /** For a claim that several nodes mount at once. */
  needsSharedFolder?: boolean;
}

/** Enough for any built-in scenario. */
export const usualDemand: Demand = { pods: 10, spareWorkers: 1, needsCsiImage: true, workloadImages: [] };

/** The options, checked and with their file read. */
export interface Request extends OwnClusterOptions {
  version: string;
  demand: Demand;
  usersConfig: KindConfig | undefined;
}

/** All that kind needs to make the cluster. */
export interface Prepared {
  kind: string;
  config: KindConfig;
  nodeImage: string;
  /** For kind and for the --setup command. */
  env: Record<string, string>;
  /** How many of the run's pods the kernel's limits allow at once. Absent if they could not be read. */
  mostPods?: number;
}

export interface Provider {
  engine: Engine;
  witnessImage: string;
  csiImage: string;
  /** Which provider this is and why, then any warnings. */
  description: string[];
  /** What `prepare` would download or install. */
  pending: string[];
  prepare(entry: Entry, job: Job): Promise<Prepared>;
}

export async function readRequest(options: OwnClusterOptions): Promise<Request> {
  const { kubernetesVersion, image, kindConfig, engine = 'private', runtime } = options;
  const version = parseVersion(kubernetesVersion ?? defaultKubernetesVersion);
  const usersConfig = kindConfig === undefined ? undefined : await readKindConfig(kindConfig);
  for (const name of [...(image === undefined ? [] : [image]), ...imagesOf(usersConfig)]) {
    if (!isImageName(name)) {
      throw new Refusal(`${JSON.stringify(name.slice(0, 100))} is not the name of an image.`);
    }
  }
  if (runtime !== undefined && engine !== 'private') {
    throw new Refusal(
      `--runtime is for the private engine. With --engine ${engine} the node image decides: see --image.`,
    );
  }
  if (kubernetesVersion !== undefined && image !== undefined) {
    throw new Refusal('--image and --kubernetes-version both choose the release. Give one of them.');
  }
  if (kubernetesVersion !== undefined && imagesOf(usersConfig).length > 0) {
    throw new Refusal('--kubernetes-version and the node images in --kind-config both choose the release. Give one.');
  }
  return { ...options, version, demand: options.demand ?? usualDemand, usersConfig };
}

export type Choice = (Extract<Probe, { engine: Engine }> | { engine: undefined }) & { why: string };

/** The first engine that answers. With none, or when asked for, the private one: `engine` is then undefined. */
export async function chooseEngine(
  { engine: asked, runtime }: Pick<OwnClusterOptions, 'engine' | 'runtime'>,
  probe: (kind: 'docker' | 'podman') => Promise<Probe>,
): Promise<Choice> {
  if (asked === 'private') return { engine: undefined, why: '--engine private asks for it' };
  if (runtime) return { engine: undefined, why: `--runtime ${runtime} asks for it` };
  const reasons: string[] = [];
  for (const kind of asked ? [asked] : (['docker', 'podman'] as const)) {
    const answer = await probe(kind);
    if ('engine' in answer) return { ...answer, why: asked ? `--engine ${asked} asks for it` : 'it is running' };
    reasons.push(answer.whyUnavailable);
  }
  const why = reasons.join(' and ');
  if (asked) throw new Refusal(`Cannot use --engine ${asked}: ${why}. Start it, or leave --engine out.`);
  return { engine: undefined, why };
}
