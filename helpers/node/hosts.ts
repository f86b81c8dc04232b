import pMemoize from 'p-memoize';
import { Cri } from './cri.js';
import type { NodeDriver } from './driver.js';
import { type Layout, type Paths, discoverLayout } from './layout.js';
import { NodeAccess } from './node-access.js';
import { Scratch } from './scratch.js';

export interface Inspected {
  access: NodeAccess;
  layout: Layout;
}

/** A node that a run works on, and so has that run's scratch folder. */
export interface Host extends Inspected {
  scratch: Scratch;
  cri: Cri;
}

/** A driver, or why there is none and how to get one. */
export interface DriverChoice {
  driver?: NodeDriver;
  noDriver?: string;
}

/** One run's connections, one for each node. */
export class Hosts {
  readonly opened: Host[] = [];
  /** Awaited before the first change to a node. */
  beforeOpen?: (node: string) => Promise<void>;
  private readonly accesses = new Map<string, NodeAccess>();
  private readonly inspected = new Map<string, Inspected>();

  constructor(
    private choice: DriverChoice,
    private readonly runId: string,
    private readonly paths: Partial<Paths>,
  ) {}

  get driver(): NodeDriver | undefined {
    return this.choice.driver;
  }

  get noDriver(): string {
    return this.choice.noDriver ?? '';
  }

  /** It connects at its first command. */
  access(node: string): NodeAccess {
    if (!this.driver) throw new Error(`This scenario must declare the need "node-access". ${this.noDriver}`);
    const access = this.accesses.get(node) ?? new NodeAccess(node, this.driver);
    this.accesses.set(node, access);
    return access;
  }

  /** Connects to a node and finds its paths. Changes nothing on it. */
  readonly inspect = pMemoize(
    async (node: string): Promise<Inspected> => {
      const access = this.access(node);
      return { access, layout: await discoverLayout(access, this.paths) };
    },
    { cache: this.inspected },
  );

  readonly open = pMemoize(async (node: string): Promise<Host> => {
    const { access, layout } = await this.inspect(node);
    await this.beforeOpen?.(node);
    const host = {
      access,
      layout,
      scratch: new Scratch(access, this.runId),
      cri: new Cri(access, layout.runtimeSocket),
    };
    this.opened.push(host);
    await host.scratch.create();
    return host;
  });

  /** For nodes that turn out to have no shell. */
  async giveUpDriver(noDriver: string): Promise<void> {
    await this.driver?.close();
    this.choice = { noDriver };
  }

  /** For a node that has left the cluster. Another may come under its name. */
  release(node: string): void {
    this.accesses.get(node)?.close();
    this.accesses.delete(node);
    this.inspected.delete(node);
    this.driver?.forget?.(node);
  }

  close(): void {
    for (const access of this.accesses.values()) access.close();
  }
}
