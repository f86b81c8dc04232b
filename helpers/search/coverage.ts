/** Which operation has met which state of a pod. */
import { stallMs } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { Performed } from '../history/operations.js';
import { type Life, marksOf, timeOf } from '../model/life.js';
import { livesOf } from '../model/lives.js';
import { modelOf } from '../model/model.js';
import { timeMade } from '../model/moments.js';
import { type PodHistory, isTerminal } from '../model/pod.js';
import { faultsMet } from '../rules/interruptions.js';
import {
  type Ability,
  type Action,
  type FaultKind,
  actions,
  exhaustions,
  faultKinds,
  isOneOf,
  manifestActions,
  ownerActions,
  pluginFaults,
  runtimeFaults,
} from './actions.js';
import { type Plan, kindOf, kindOfExhaustion, planNameOf } from './plan.js';

const podStates = [
  'unstarted',
  'init',
  'poststart',
  'running',
  'between-runs',
  'prestop',
  'draining',
  'stopped',
  'finished',
] as const;
export type PodState = (typeof podStates)[number];

export interface Pair {
  operation: Action | FaultKind;
  state: PodState;
}

/** By "OPERATION STATE", how often they met. */
export type Counts = Record<string, number>;

export function keyOf({ operation, state }: Pair): string {
  return `${operation} ${state}`;
}

/** Those that can meet on a cluster with these abilities. */
export function possiblePairs(abilities: Ability[]): Pair[] {
  const canMeet = ({ operation, state }: Pair): boolean => {
    if (isOneOf(pluginFaults, operation)) return state === 'unstarted' || state === 'stopped';
    if (operation === 'delay-pull') return state === 'unstarted' || state === 'between-runs';
    if (isOneOf(runtimeFaults, operation)) return ['unstarted', 'between-runs', 'running', 'stopped'].includes(state);
    if (isOneOf(exhaustions, operation)) return state === 'running' || state === 'draining';
    if (state === 'poststart') return abilities.includes('poststart');
    if (operation === 'kill-sandbox' || operation === 'pause-shim')
      return !['unstarted', 'stopped', 'finished'].includes(state);
    return !isOneOf([...manifestActions, ...ownerActions], operation) || state !== 'finished';
  };
  return [...actions, ...faultKinds]
    .filter((operation) => abilities.includes(operation))
    .flatMap((operation) => podStates.map((state) => ({ operation, state })))
    .filter(canMeet);
}

/** From what the history shows, whatever the plan aimed at. */
export function pairsMet(history: History, { pods }: Plan): Pair[] {
  const all = new Map(modelOf(history).pods.map((pod) => [pod.name, pod]));
  return [...all.values()].flatMap((pod) => {
    const lives = livesOf(history, pod.name);
    const { faults = [] } = pods.find(({ name }) => name === planNameOf(history, pod.name)) ?? {};
    const faulted = pod.hasSpec && faults.length === 1 ? faultsMet(pod).slice(0, 1) : [];
    const meetings = [
      ...history.operations().map((operation) => ({ operation: actionOn(pod, operation), at: operation.sentAt })),
      ...faulted.flatMap(({ from }) => faults.map((fault) => ({ operation: kindOf(fault), at: from }))),
      ...pod.criCalls.slice(0, 1).map((call) => ({ operation: kindOf(call), at: call.at })),
      ...lives
        .flatMap((life) => marksOf(life, 'exhaust'))
        .slice(0, 1)
        .map(({ detail, at }) => ({ operation: kindOfExhaustion(detail), at })),
    ];
    return meetings.flatMap(({ operation, at }) => {
      const state = operation && stateAt(pod, lives, at);
      return operation && state ? { operation, state } : [];
    });
  });
}

/** The action that this operation was, if it took effect and concerned this pod. */
export function actionOn({ history, name, node, owner }: PodHistory, operation: Performed): Action | undefined {
  if (operation.outcome !== 'done' || ('node' in operation && operation.node !== node)) return undefined;
  if ('pod' in operation && operation.pod !== name) return undefined;
  const isOwn = 'name' in operation && operation.name === name;
  switch (operation.op) {
    case 'delete': {
      const { graceSeconds } = operation;
      if (isOwn) return graceSeconds === undefined ? 'delete' : graceSeconds === 0 ? 'force' : 'shorten';
      const { namespace } = history.operations('create').find((made) => made.name === name) ?? {};
      return operation.kind === 'Namespace' && operation.name === namespace ? 'delete-namespace' : undefined;
    }
    case 'evict':
    case 'resize':
    case 'set-image':
    case 'add-ephemeral':
      return isOwn ? operation.op : undefined;
    case 'roll-out':
      return operation.name === owner ? 'roll-out' : undefined;
    case 'break-template':
      return operation.name === owner ? 'roll-back' : undefined;
    // The second half of that action.
    case 'roll-back':
      return undefined;
    case 'close-node':
      return 'taint';
    case 'configure-kubelet':
      if ('evictionSoft' in operation.settings) return 'evict-soft';
      return 'evictionHard' in operation.settings ? 'evict-hard' : 'reconfigure';
    case 'announce-shutdown':
      return 'cancel-shutdown';
    case 'patch':
      return isOwn && operation.change === 'deadline' ? 'deadline' : undefined;
    case 'write-manifest':
      return history.operations('write-manifest').find(({ pod }) => pod === name) === operation
        ? undefined
        : 'edit-manifest';
    case 'restart':
      return `restart-${operation.daemon}`;
    case 'reboot':
      return ({ clean: 'reboot', abrupt: 'cut-power', graceful: 'shut-down' } as const)[operation.how];
    case 'block-api':
      return 'cut-api';
    default:
      return isOneOf(actions, operation.op) ? operation.op : undefined;
  }
}

/** Nothing before it was made, or once nothing was left of it. */
function stateAt(pod: PodHistory, lives: Life[], time: number): PodState | undefined {
  const { history, name, version } = pod;
  if (time < (timeMade(history, name) ?? Infinity)) return undefined;
  const past = (at = Infinity): boolean => at < time;
  const alive = lives.filter(
    ({ start, lastSeen, exitCode }) => past(start) && time <= lastSeen + (exitCode === undefined ? stallMs / 2 : 0),
  );
  const roleOf = (life: Life): string | undefined => pod.containerOf(life)?.role;
  if (alive.some((life) => past(timeOf(life, 'prestop-start')) && !past(life.term))) return 'prestop';
  if (alive.some(({ term }) => past(term))) return 'draining';
  if (alive.some((life) => past(timeOf(life, 'poststart-start')) && !past(timeOf(life, 'poststart-end'))))
    return 'poststart';
  if (alive.some((life) => roleOf(life) === 'init')) return 'init';
  if (alive.some((life) => roleOf(life) === 'app')) return 'running';
  const seen = pod.seen.findLast(({ at }) => at <= time);
  if (seen?.gone && (version === undefined || past(pod.stopAsked?.at))) return undefined;
  if (past(pod.stopAsked?.at)) return 'stopped';
  if (seen && version === undefined && isTerminal(seen.state.phase)) return 'finished';
  return lives.some(({ start }) => past(start)) ? 'between-runs' : 'unstarted';
}
