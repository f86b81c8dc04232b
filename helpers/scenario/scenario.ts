import { refuseUnknownKeys } from '../config/mistakes.js';
import type { Disruption } from '../config/schema.js';
import type { Fixtures } from '../fixtures/fixtures.js';
import type { Shareable } from '../fixtures/shared-disruption.js';
import type { Likeness } from '../history/application.js';
import type { History } from '../history/history.js';
import { type GeneralRule, needsNodes } from '../rules/general-rule.js';
import type { Fix } from '../rules/known/known-bug.js';

export type Need =
  | 'node-access'
  | 'other-node'
  | 'static-pods'
  | 'storage'
  | 'cni'
  | 'csi'
  | 'runtime-socket'
  | 'fuse'
  | 'systemd'
  | 'kubelet-stop'
  | 'abrupt-stop'
  | 'graceful-shutdown'
  | 'sidecars'
  | 'sleep-action'
  | 'probe-period'
  | 'storage-limits'
  | 'preemption'
  | 'failover'
  | 'manifests'
  | 'owners'
  | 'resize'
  | 'ephemeral-containers'
  | 'restart-rules'
  | 'cri-proxy'
  | 'kubelet-config'
  | 'own-cluster'
  | `tool:${string}`;

export interface Traits {
  /** Without one of these, its checks are skipped. */
  needs?: Need[];
  /** What `--allow-disruption` must allow. */
  disrupts?: Disruption[];
  /** What it must have to itself. `last` is the cluster, after every other scenario. */
  exclusive?: 'node' | 'cluster' | 'last';
  /** With `exclusive: 'cluster'`: it may start workloads beside other scenarios, and does the rest after `othersEnded`. */
  setsUpEarly?: boolean;
  /** Its one disruption, which other scenarios on its node may undergo with it. A reboot is a clean one. */
  shares?: Shareable;
  /** Runs on a worker unless it says otherwise. */
  on?: 'control-plane';
  /** About how long it takes. The longest start first, and shards are split by it. */
  seconds?: number;
  /** About how many pods it has at once. */
  pods?: number;
  /** What else it makes, for `--dry-run`. */
  creates?: string;
  /** Workloads of the user's that must have no pod on its node, since it takes that down. */
  spares?: Likeness[];
}

const traitKeys = Object.keys({
  needs: 0,
  disrupts: 0,
  exclusive: 0,
  setsUpEarly: 0,
  shares: 0,
  on: 0,
  seconds: 0,
  pods: 0,
  creates: 0,
  spares: 0,
} satisfies Record<keyof Traits, 0>);

export interface CheckDetails {
  /** `P` is promised by the docs, a KEP or a specification. `I` is what upstream intends, shown by a fix or a bug. */
  basis?: 'P' | 'I' | 'own';
  /** A link to the promise or the bug. */
  source?: string;
  /** Why a breach matters. */
  consequence?: string;
  /** Its scenario runs without node access, and this check is then skipped. */
  needsNodeAccess?: boolean;
  fixed?: Fix;
}

/** Throws a chai assertion error if the guarantee is broken. Text that it returns joins the message of a pass. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- most judges only assert
export type CheckFunction<Facts> = (facts: Facts, history: History) => string | void;

/** What a report says of any check. */
export interface CheckInfo extends CheckDetails {
  id: string;
  guarantee: string;
  general?: GeneralRule;
}

/** Judges one attempt at its scenario. */
export type OwnCheck = CheckInfo & { judge: CheckFunction<unknown>; general?: undefined };
/** Judges every pod of the run. */
export type GeneralCheck = CheckInfo & { general: GeneralRule };
export type Check = OwnCheck | GeneralCheck;

export class Scenario<Facts = unknown> {
  readonly checks: Check[] = [];
  readonly traits: Traits & Required<Pick<Traits, 'needs' | 'disrupts' | 'seconds' | 'pods'>>;

  constructor(
    readonly title: string,
    traits: Traits,
    readonly act: (fixtures: Fixtures) => Promise<Facts>,
  ) {
    refuseUnknownKeys(`The scenario "${title}"`, traits, traitKeys);
    this.traits = { needs: [], disrupts: [], seconds: 30, pods: 1, ...traits };
    const takesNodeDown = this.traits.disrupts.some((kind) => kind !== 'files');
    if (takesNodeDown) this.traits.exclusive ??= 'node';
  }

  get area(): string {
    return this.checks[0]?.id.split('.')[0] ?? '';
  }

  /** Names its records, so a saved run is judged only while the title stays. */
  get id(): string {
    const words = this.title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    return `${this.area}/${words.join('-')}`;
  }

  check(id: string, guarantee: string, judge: CheckFunction<Facts>): this;
  check(id: string, guarantee: string, details: CheckDetails, judge: CheckFunction<Facts>): this;
  check(id: string, guarantee: string, ...rest: [CheckFunction<Facts>] | [CheckDetails, CheckFunction<Facts>]): this {
    const [details, judge] = rest.length === 1 ? [{}, rest[0]] : rest;
    return this.add({ id, guarantee, ...details, judge: judge as CheckFunction<unknown> });
  }

  /** A check for each general rule, which applies it to every attempt of the run once all have ended. */
  invariants(rules: GeneralRule[]): this {
    for (const general of rules) {
      const { name, guarantee, basis = 'P', source, consequence, needs } = general.definition;
      const needsNodeAccess = needsNodes(needs) || undefined;
      this.add({ id: `invariant.${name}`, guarantee, basis, source, consequence, needsNodeAccess, general });
    }
    return this;
  }

  private add(check: Check): this {
    if (!/^[a-z][a-z0-9-]*\.[a-z0-9][a-z0-9.-]*$/.test(check.id))
      throw new Error(`The check id "${check.id}" must be AREA.NAME, in lower-case letters, digits and hyphens.`);
    this.checks.push(check);
    return this;
  }
}

/** `act` does something to a cluster. Its checks decide, from the history and from any plain JSON that it returns. */
export function scenario<Facts>(
  title: string,
  traits: Traits,
  act: (fixtures: Fixtures) => Promise<Facts>,
): Scenario<Facts> {
  return new Scenario(title, traits, act);
}

/** The one list of general rules: those of these scenarios. */
export function generalChecksOf(scenarios: Scenario[]): GeneralCheck[] {
  return scenarios.flatMap(({ checks }) => checks.filter((check) => check.general !== undefined));
}
