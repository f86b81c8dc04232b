import { max } from 'd3-array';
import { type WorkloadOutline, gateName } from '../history/application.js';
import type { Seen } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { Performed } from '../history/operations.js';
import type { SpecSummary } from '../history/states.js';
import { type Time, seconds } from '../support/duration.js';
import { premise, skipUnless } from '../support/premise.js';
import type { Life } from './life.js';
import { livesShownIn } from './lives.js';
import { modelOf } from './model.js';
import { type PodHistory, isTerminal } from './pod.js';

/** A container that crashes soon after starting is Ready for a moment. One that has crashed is watched for longer. */
const steadyMs = 2000;
const steadyAfterCrashMs = 10_000;
/** A gate opens in a second or two, once its node has a network. */
const gateMs = 10_000;

/** One workload of the application that an attempt installed. Pods are told apart by UID, as a StatefulSet reuses names. */
export class WorkloadHistory {
  constructor(
    readonly history: History,
    readonly outline: WorkloadOutline,
  ) {}

  /** "Deployment web" */
  get title(): string {
    return `${this.outline.kind} ${this.outline.name}`;
  }

  get lane(): string {
    return this.outline.name;
  }

  get pods(): PodHistory[] {
    return modelOf(this.history).apiPods.filter(({ owner }) => owner === this.outline.id);
  }

  get states(): Seen<'Pod'>[] {
    return this.history.seen('Pod').filter(({ state }) => state.owner === this.outline.id);
  }

  /** As the API stored its first pod. */
  get spec(): SpecSummary | undefined {
    return this.pods.find(({ hasSpec }) => hasSpec)?.spec;
  }

  get periodMs(): number {
    return seconds(this.spec?.graceSeconds ?? 0);
  }

  specOf(pod: string | undefined): SpecSummary | undefined {
    return this.history.all('spec').findLast((each) => each.pod === pod)?.spec;
  }

  /** The latest state by then of each pod that had not gone. */
  podsAt(time: number): Seen<'Pod'>[] {
    const latest = new Map(this.states.filter(({ at }) => at <= time).map((seen) => [seen.uid, seen]));
    return [...latest.values()].filter(({ gone }) => !gone);
  }

  readyAt(time: number): Seen<'Pod'>[] {
    return this.podsAt(time).filter(({ deleting, state }) => state.ready && !deleting);
  }

  isHealthyAt(time: number): boolean {
    return this.readyAt(time).length >= this.outline.replicas;
  }

  /** Of one that runs to completion: whether a pod had succeeded, and none was at work. */
  hasCompletedAt(time: number): boolean {
    const phases = this.outline.runsToCompletion
      ? this.podsAt(time).flatMap(({ state, deleting }) => (deleting ? [] : state.phase))
      : [];
    return phases.includes('Succeeded') && phases.every(isTerminal);
  }

  /** Whether all its pods were ready, and had been unchanged for long enough to show that none was crashing. */
  isSteadyAt(time: number): boolean {
    const states = this.states.filter(({ at }) => at <= time);
    const hasCrashed = livesShownIn(this.history, states).some((life) => isCrash(life) && life.death <= time);
    const quietMs = time - (max(states, ({ at }) => at) ?? 0);
    return this.isHealthyAt(time) && quietMs > (hasCrashed ? steadyAfterCrashMs : steadyMs);
  }

  /** For a wait that ran out. Makes the check inconclusive if podlife's own gate was keeping a pod from starting. */
  needsOpenGates(): void {
    const { now } = this.history;
    const held = this.podsAt(now).find(({ state }) =>
      state.containers.some(
        ({ name, is, startedAt = now }) => name === gateName && is === 'running' && now - startedAt > gateMs,
      ),
    );
    premise(!held, `podlife held ${held?.name ?? ''} back, since it could not prove that the pod is confined.`);
  }

  /** Skips the check if no pod was there to be disturbed because the workload had done its work. */
  skipIfCompleted(hadPod: unknown): void {
    const hasCompleted = this.states.some(({ at }) => this.hasCompletedAt(at));
    skipUnless(Boolean(hadPod) || !hasCompleted, `Needs a pod that still runs, and ${this.title} had completed.`);
  }

  /** Makes the check inconclusive unless all its pods were ready when something was done to it. */
  needsHealthAt(time: number, action: string): void {
    const unready = this.podsAt(time).find(({ state }) => !state.ready)?.state.summary ?? 'a pod was missing';
    this.skipIfCompleted(this.isHealthyAt(time));
    premise(this.isHealthyAt(time), `${this.title} was no longer ready before ${action}: ${unready}.`);
  }
}

/** Any end of a container counts, except the success of an init container. */
export function isCrash(life: Life): life is Life & { death: number } {
  return life.death !== undefined && !(life.init && life.exitCode === 0);
}

/** Whether this API object is the one that the copy has for the workload. */
export function isObjectOf(outline: WorkloadOutline, { kind, name }: { kind: string; name: string }): boolean {
  return kind === (outline.madeAs ?? outline.kind) && name === outline.name;
}

export function rollOutsOf({ history, outline }: WorkloadHistory): (Performed<'roll-out'> & Time)[] {
  return history.done('roll-out').filter((rollOut) => isObjectOf(outline, rollOut));
}

/** A workload by its id, such as `deployment-web`. If it never started, the check is inconclusive, with `why`'s answer. */
export function workloadOf(history: History, id: string): WorkloadHistory {
  const installed = history.all('application').find(({ workloads }) => workloads.some((each) => each.id === id));
  const outline = installed?.workloads.find((each) => each.id === id);
  premise(installed && outline, `The workload ${id} was not installed.`);
  const workload = new WorkloadHistory(history, outline);
  premise(!installed.failedHook, installed.failedHook?.message ?? '', { lasting: true });
  const diagnosis = history.all('diagnosis').find(({ name }) => name === id);
  const changes = workload.states.flatMap(({ at }) => (at <= installed.at ? at - 1 : []));
  const hasStarted = [...changes, installed.at].some(
    (time) => workload.isSteadyAt(time) || workload.hasCompletedAt(time),
  );
  const hasNoPods = outline.isOperated && workload.states.length === 0 && !diagnosis;
  skipUnless(!hasNoPods, `No operator made a pod for ${workload.title}.`);
  premise(hasStarted, `${workload.title} never became ready.\n${diagnosis?.text ?? ''}`, { lasting: true });
  skipUnless(outline.replicas > 0, `${workload.title} asks for no pod on these nodes.`);
  return workload;
}
