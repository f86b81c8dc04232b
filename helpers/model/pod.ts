import type { EntryOf, Seen } from '../history/entries.js';
import type { Blind, History } from '../history/history.js';
import type { OperationKind, Performed } from '../history/operations.js';
import type { CniCall, ContainerState, ContainerSummary, CriCall, SpecSummary } from '../history/states.js';
import { type Time, formatSeconds, seconds, touching } from '../support/duration.js';
import { premise, skipUnless } from '../support/premise.js';
import type { Life } from './life.js';
import { uidAskedAt, uidStartedAt } from './identity.js';
import { apiServerName, livesOf, livesShownIn, stopAsked, unheard } from './lives.js';
import { NodeHistory } from './node.js';
import { addedContainers, rewrittenParts } from './rewrites.js';

/** A life, with its container's spec and its place in the order of starting. */
export type Run = Life & Pick<ContainerSummary, 'role'> & { spec: ContainerSummary; place: number };

/**
 * One pod, or one version of a static pod. Where the history is not enough for an answer, a method makes the check
 * inconclusive. A scenario can hold one by its name alone, before the API has shown it.
 */
export class PodHistory {
  readonly version?: string;

  constructor(
    readonly history: History,
    readonly name: string,
    private readonly which: Pick<Life, 'uid' | 'version'> = {},
  ) {
    this.version = which.version;
  }

  get lane(): string {
    if (this.version === undefined) return this.history.short(this.name);
    return `${this.history.short(this.name, this.node)} (${this.version})`;
  }

  get node(): string | undefined {
    const manifest = this.history.operations('write-manifest').find(({ pod }) => pod === this.name);
    return manifest?.node ?? this.seen.find(({ state }) => state.node)?.state.node ?? this.heard[0]?.node;
  }

  get uid(): string | undefined {
    return this.seen.at(-1)?.uid;
  }

  get namespace(): string | undefined {
    return this.seen[0]?.namespace ?? this.creation?.namespace;
  }

  /** The id of the workload that it belongs to. */
  get owner(): string | undefined {
    return this.seen[0]?.state.owner;
  }

  get host(): NodeHistory {
    return new NodeHistory(this.history, this.node);
  }

  /** Whether podlife made it, or its workload, of witnesses. If so it can start, and a run that did not report is news. */
  get isWitnessed(): boolean {
    if (this.name === apiServerName) return false;
    return this.heard.length > 0 || this.askedSpec() !== undefined;
  }

  /** Whether the scenario broke its teardown on purpose. */
  get isStaged(): boolean {
    return this.history.all('staged').some(({ pod }) => this.name.startsWith(pod));
  }

  /** The attempt's operations of these kinds that were aimed at it. */
  operations<K extends OperationKind>(...kinds: K[]): Performed<K>[] {
    const { history, name, which } = this;
    const isOwn = (operation: Performed): boolean => {
      const target = 'kind' in operation ? operation : { kind: 'Pod', name: 'pod' in operation ? operation.pod : '' };
      if (target.kind !== 'Pod' || target.name !== name || operation.outcome === 'refused') return false;
      return which.uid === undefined || uidAskedAt(history, target, operation.sentAt) === which.uid;
    };
    return history.operations(...kinds).filter((operation) => isOwn(operation as Performed));
  }

  /** When its sandbox was stopped or killed. */
  get sandboxLosses(): number[] {
    return this.operations('stop-sandbox', 'kill-sandbox').map(({ sentAt }) => sentAt);
  }

  /** When this container's spec was changed in a way that the kubelet answers with a restart. */
  changesOf(container: string): number[] {
    return this.operations('set-image', 'resize')
      .filter((change) => change.container === container && (change.op === 'set-image' || change.restarts))
      .map(({ sentAt }) => sentAt);
  }

  /** Its calls to the runtime that met a fault. */
  get criCalls(): CriCall[] {
    return this.history.all('cri').filter(({ pod }) => pod === this.name);
  }

  /** Those about its sandboxes. The versions of a static pod have theirs in common. */
  get cniCalls(): CniCall[] {
    const { history, name, node, which } = this;
    history.require('the CNI calls');
    const calls = history.all('cni').filter(({ pod }) => pod === name);
    const beganAt = ({ sandbox, at }: CniCall): number => calls.find((call) => call.sandbox === sandbox)?.at ?? at;
    return calls.filter((call) => !which.uid || uidStartedAt(history, name, node, beganAt(call)) === which.uid);
  }

  /** Tells the sandboxes of its witnesses apart. The node numbers interfaces afresh at a boot. */
  sandboxOf({ peerLink, start }: Life): string | undefined {
    const boots = this.host.outagesOf('boot').filter(({ from, downAt = from }) => downAt < start).length;
    return peerLink === undefined ? undefined : `${boots} ${peerLink}`;
  }

  /** Of a static pod, the last version that ran before this one, and then any that were passed over since. */
  get replacedVersions(): PodHistory[] {
    const versions = this.history
      .operations('write-manifest')
      .flatMap(({ pod, version }) => (pod === this.name ? version : []));
    const earlier = versions
      .slice(0, Math.max(0, versions.indexOf(this.version ?? '')))
      .map((version) => new PodHistory(this.history, this.name, { version }));
    const lastRun = earlier.findLastIndex(({ heard }) => heard.length > 0);
    return earlier.slice(Math.max(0, lastRun));
  }

  /** As the API stored it or, for a static pod, as its manifest has it. */
  get spec(): SpecSummary {
    const spec = this.storedSpec();
    this.history.require("the pod's stored spec");
    premise(spec, `The API never showed ${this.lane}.`);
    return spec;
  }

  get hasSpec(): boolean {
    return this.storedSpec() !== undefined;
  }

  get periodMs(): number {
    return seconds(this.spec.graceSeconds);
  }

  /** Its own period, or the longer one that its first delete asked for. */
  get longestPeriodMs(): number {
    const deletes = [this.operations('delete')[0], this.seen.find(({ deleting }) => deleting)?.state];
    return Math.max(this.periodMs, ...deletes.map((each) => seconds(each?.graceSeconds ?? 0)));
  }

  containerOf({ container }: Life): ContainerSummary | undefined {
    return this.spec.containers.find(({ name }) => name === container);
  }

  /** How long its spec has that hook of `main` take. */
  hookMs(hook: 'preStop' | 'postStart'): number {
    return seconds(this.spec.containers.find(({ name }) => name === 'main')?.[hook]?.seconds ?? 0);
  }

  /** Whether it mounts a ConfigMap that the attempt never made, and so cannot start. */
  get lacksVolume(): boolean {
    const made = this.history.operations('create').map(({ name }) => name);
    return this.spec.configMaps?.some((name) => !made.includes(name)) ?? false;
  }

  /** The containers that admission gave it. */
  get addedContainers(): string[] {
    return addedContainers(this.askedSpec(), this.storedSpec());
  }

  /** Skips the check if admission removed or changed a container, hook or probe that the scenario asked for. */
  asAsked(): this {
    const parts = rewrittenParts(this.askedSpec(), this.storedSpec());
    skipUnless(parts.length === 0, `Admission rewrote ${this.lane}: ${parts.join('; ')}. ${exempt}`);
    return this;
  }

  /** What admission did to its period, if anything. */
  get periodRewrite(): string | undefined {
    const [asked, stored] = [this.askedSpec()?.graceSeconds, this.storedSpec()?.graceSeconds];
    if (asked === undefined || stored === undefined || stored === asked) return undefined;
    return `Admission changed the grace period of ${this.lane} from ${asked} s to ${stored} s`;
  }

  /** Skips the check if admission left it a period shorter than this. */
  needsPeriod(leastMs: number): this {
    const { periodRewrite } = this;
    const why = `${periodRewrite ?? ''}, and this check needs at least ${formatSeconds(leastMs)}. ${exempt}`;
    skipUnless(periodRewrite === undefined || this.periodMs >= leastMs, why);
    return this;
  }

  /** The states that were seen, whether or not some were missed. */
  get seen(): Seen<'Pod'>[] {
    const { history, name, which } = this;
    return history.derived(`states of ${name} ${which.uid ?? ''}`, () =>
      history.seen('Pod', name).filter(({ uid }) => uid === (which.uid ?? uid)),
    );
  }

  /** The first state in which it had ended. A mirror pod's phase says nothing of its static pod. */
  get ended(): Seen<'Pod'> | undefined {
    return this.version === undefined ? this.seen.find(({ state }) => isTerminal(state.phase)) : undefined;
  }

  /** Every state that the API gave it. */
  states(): Seen<'Pod'>[] {
    this.history.require("the pod's states");
    const { seen } = this;
    premise(seen.length > 0, `The API never showed ${this.lane}.`);
    premise(!seen.some(({ afterGap }) => afterGap), `The watch of pods lost events about ${this.lane}.`);
    const { blind } = this.history.timeOf(this.history.now);
    premise(seen.at(-1)?.gone ?? !blind, `The last states of ${this.lane} may not have been seen. ${blind ?? ''}`);
    return seen;
  }

  /** Whether the API showed one of its own containers as running, or as having run. */
  get shownStarted(): boolean {
    const isOwnStart = ({ name, startedAt }: ContainerState): boolean =>
      startedAt !== undefined && !this.addedContainers.includes(name);
    return this.seen.some(({ state }) => state.containers.some(isOwnStart));
  }

  get stopAsked(): Time | undefined {
    return stopAsked(this.history, this.name, this.which);
  }

  /** When it went from the API. */
  get gone(): Time | undefined {
    const gone = this.seen.find((seen) => seen.gone);
    return gone && this.history.timeOf(gone.at);
  }

  /** The lives that were heard of, whether or not some were missed. Without a version, those of all versions. */
  get heard(): Life[] {
    const { history, name, which } = this;
    return livesOf(history, name).filter(
      ({ uid, version }) => version === (which.version ?? version) && uid === (which.uid ?? uid),
    );
  }

  /** Each container's lives, oldest first: from its witness, or else from the runtime, or else from its status. */
  get knownLives(): Life[] {
    const { history, name, heard, seen, version } = this;
    return history.derived(`known lives of ${name} ${version ?? this.which.uid ?? ''}`, () => {
      const isUnheard = ({ container }: Life): boolean => !heard.some((life) => life.container === container);
      const shown = version === undefined ? livesShownIn(history, seen).filter(isUnheard) : [];
      return [...heard, ...shown].sort((a, b) => a.start - b.start);
    });
  }

  /** Those of the containers that its spec has. */
  get runs(): Run[] {
    const { containers } = this.spec;
    return this.knownLives.flatMap((life) => {
      const spec = this.containerOf(life);
      return spec ? { ...life, spec, role: spec.role, place: containers.indexOf(spec) } : [];
    });
  }

  /** Why some of what its witnesses reported may be missing. */
  get unheard(): string | undefined {
    const sinceBegin = { from: this.history.begin.at, to: Infinity };
    return (
      this.heard.find((life) => life.unheard)?.unheard ?? unheard(this.history, [this.node, this.name], sinceBegin)
    );
  }

  /** Where its log has lost lines between these times. */
  tears(from: number, to = this.history.now): Blind[] {
    const subjects = [this.node, this.name];
    return touching(this.history.blindSpots('witness'), from, to).filter(({ subject }) => subjects.includes(subject));
  }

  /** Every life of one container, or of all, oldest first. */
  lives(container?: string): Life[] {
    const { unheard: why } = this;
    premise(why === undefined, `Not all that ${this.lane} reported was heard. ${why ?? ''}`);
    return this.heard.filter((life) => life.container === (container ?? life.container));
  }

  /** The life that was asked to stop or, if none was, the latest. */
  life(container = 'main'): Life {
    const life = stoppedOrLatest(this.lives(container));
    premise(life, `The container ${container} of ${this.lane} never reported.`);
    return life;
  }

  /** Its own, or its owner's. */
  get creation(): Performed<'create'> | undefined {
    return this.history
      .operations('create')
      .find(({ kind, name, asked }) => name === (this.owner ?? this.name) && (asked ?? kind === 'Pod'));
  }

  private askedSpec(): SpecSummary | undefined {
    return this.creation?.asked ?? this.manifestSpec();
  }

  private storedSpec(): SpecSummary | undefined {
    const { history, name, which } = this;
    const isOwn = ({ pod, uid }: EntryOf<'spec'>): boolean => pod === name && (uid ?? which.uid) === (which.uid ?? uid);
    return this.manifestSpec() ?? history.all('spec').findLast(isOwn)?.spec;
  }

  private manifestSpec(): SpecSummary | undefined {
    return this.history
      .operations('write-manifest', 'edit-api-server')
      .findLast((operation) =>
        operation.op === 'write-manifest'
          ? operation.pod === this.name && operation.version === (this.version ?? operation.version)
          : this.name === apiServerName,
      )?.spec;
  }
}

const exempt = "Exempt podlife's namespaces, which have the label podlife/run, to run this check.";

export function isTerminal(phase: string): boolean {
  return phase === 'Succeeded' || phase === 'Failed';
}

export function stoppedOrLatest(lives: Life[]): Life | undefined {
  return (
    lives.find(({ term }) => term !== undefined) ??
    lives.findLast(({ start, stopAsked: asked = Infinity }) => start <= asked) ??
    lives.at(-1)
  );
}

/** A pod by the name that the scenario gave it. The check is skipped if admission has changed how it behaves. */
export function podOf(history: History, name = 'pod', version?: string): PodHistory {
  const ran = [...history.operations('write-manifest'), ...history.processes];
  // An applied pod keeps its name.
  const named = history.seen('Pod', name).length > 0 ? name : history.name(name);
  const full = ran.find(({ pod, node }) => history.short(pod, node) === name)?.pod ?? named;
  return new PodHistory(history, full, { version }).asAsked();
}
