import type { Append } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { Answer, Disruption, Operation, OperationKind } from '../history/operations.js';
import { ApiError, isTransient } from '../kube/api-error.js';
import { declarationOf } from '../model/operations/index.js';
import { messageOf } from '../support/exit.js';
import { skipUnless } from '../support/premise.js';
import { apiServerOperations } from './api-server.js';
import { cniOperations } from './cni.js';
import { criOperations } from './cri.js';
import { csiOperations } from './csi.js';
import { drainOperations } from './drain.js';
import { fileOperations } from './files.js';
import {
  type Context,
  type Kind,
  type Kinds,
  type Output,
  type Payload,
  type Reach,
  Refused,
  type UndoOrder,
} from './kind.js';
import { kubeletOperations } from './kubelet.js';
import { nodeMarkOperations } from './node-marks.js';
import { nodeOperations } from './nodes.js';
import { objectOperations } from './objects.js';
import { podChangeOperations } from './pod-changes.js';

const kinds: Kinds<OperationKind> = {
  ...objectOperations,
  ...fileOperations,
  ...nodeOperations,
  ...drainOperations,
  ...nodeMarkOperations,
  ...kubeletOperations,
  ...podChangeOperations,
  ...criOperations,
  ...cniOperations,
  ...csiOperations,
  ...apiServerOperations,
  // `prove` has injected it, and undoes it.
  fault: { apply: () => Promise.resolve({}) },
};

export type Done<K extends OperationKind> = Answer<K> &
  Output<K> & {
    at: number;
    /** Undoes it now, where the clean-up would have. */
    undo: () => Promise<void>;
  };

type Step = () => Promise<unknown>;

/** Stands between an operation and the cluster, for one that several attempts share. */
type Through = <T>(apply: () => Promise<T>) => Promise<T>;

/** Performs one attempt's operations, writes each into its history, and keeps what undoes them. */
export class Operator {
  /** By operation, the object or the patch that it sent. These are never recorded, since they can hold secrets. */
  readonly bodies = new Map<number, object>();
  private readonly permitted: Set<Disruption>;
  private readonly underWay = new Set<Promise<unknown>>();
  private readonly steps: Record<UndoOrder, Step[]> = { first: [], last: [] };
  private count = 0;

  /** `declared` is what the scenario has said that it disrupts. */
  constructor(
    private readonly reach: Reach,
    declared: Disruption[],
    private readonly recorder: { history: History; append: Append },
    private readonly signal: AbortSignal,
  ) {
    this.permitted = new Set(declared);
  }

  /** For a scenario that is better with this kind of disruption, and can do without. False if the run forbids it. */
  permitIfAllowed(kind: Disruption): boolean {
    const allowed = this.reach.hosts.driver !== undefined && this.reach.target.allowed.includes(kind);
    if (allowed) this.permitted.add(kind);
    return allowed;
  }

  mustPermit(kind: Disruption): void {
    if (!this.permitted.has(kind)) throw new Error(`This scenario must declare that it disrupts "${kind}".`);
  }

  /** No operation begins once the scenario has ended. It rejects if the operation was refused, or may have failed. */
  async perform<K extends OperationKind>(
    operation: Operation<K>,
    payload?: Payload<K>,
    through?: Through,
  ): Promise<Done<K>> {
    this.signal.throwIfAborted();
    const performing = this.performAnyway(operation, payload, through);
    this.underWay.add(performing);
    return performing.finally(() => this.underWay.delete(performing));
  }

  /** For the clean-up. */
  async performAnyway<K extends OperationKind>(
    operation: Operation<K>,
    payload?: Payload<K>,
    through: Through = (apply) => apply(),
  ): Promise<Done<K>> {
    const { append, history } = this.recorder;
    const kind: Kind<K> = kinds[operation.op];
    const id = ++this.count;
    const own: Step[] = [];
    const context: Context = {
      ...this.reach,
      history,
      attemptSignal: this.signal,
      undoWith: (order, step) => own.unshift(this.onCleanUp(order, () => this.undo(id, step))),
    };
    const { needs } = declarationOf(operation);
    if (needs !== 'nothing') this.mustPermit(needs);
    const lack = await kind.unavailable?.(operation, context, payload as Payload<K>);
    skipUnless(lack === undefined, lack ?? '');

    if (typeof payload === 'object') this.bodies.set(id, payload);
    append({ type: 'sent', id, at: Date.now(), operation: operation as Operation });
    try {
      const result = await through(() => kind.apply(operation, context, payload as Payload<K>));
      const at = Date.now();
      append({ type: 'answered', id, at, outcome: 'done', answer: { ...result, output: undefined } });
      const undo = async (): Promise<void> => {
        for (const step of own) await step();
      };
      return { ...result, at, undo };
    } catch (error) {
      const byApi = error instanceof ApiError && !isTransient(error);
      const outcome = byApi || error instanceof Refused ? 'refused' : 'unknown';
      append({
        type: 'answered',
        id,
        at: Date.now(),
        outcome,
        message: messageOf(error),
        causes: byApi ? error.causes : undefined,
      });
      throw error;
    }
  }

  /** Adds a step to the clean-up. Gives a function that takes it sooner. A step that has worked is not taken again. */
  onCleanUp(order: UndoOrder, step: Step): Step {
    let done = false;
    const once = async (): Promise<void> => {
      if (!done) await step();
      done = true;
    };
    this.steps[order].unshift(once);
    return once;
  }

  /** The steps of the clean-up, newest first, once no operation is under way: one that is would be undone too soon. */
  async cleanUpSteps(): Promise<Record<UndoOrder, Step[]>> {
    await Promise.allSettled(this.underWay);
    return this.steps;
  }

  private async undo(id: number, step: Step): Promise<void> {
    try {
      await step();
      this.recorder.append({ type: 'undone', id, at: Date.now() });
    } catch (error) {
      this.recorder.append({ type: 'undone', id, at: Date.now(), failure: messageOf(error) });
      throw error;
    }
  }
}
