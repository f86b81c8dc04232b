import type { Seen } from '../history/entries.js';
import type { Blind, History } from '../history/history.js';
import type { ContainerState, ContainerSummary, SpecSummary } from '../history/states.js';
import { type Time, formatSeconds, seconds, touching } from '../support/duration.js';
import { premise, skipUnless } from '../support/premise.js';
import type { Life } from './life.js';
import { livesOf, stopAsked, unheard } from './lives.js';
import { addedContainers, rewrittenParts } from './rewrites.js';

/**
 * What a history holds of one pod, or of one version of a static pod. Where that is not enough for an answer, a method
 * makes the check inconclusive.
 */
export class PodHistory {
  constructor(
    readonly history: History,
    readonly name: string,
    readonly version?: string,
  ) {}

  /** Those that the API showed, mirror pods aside. */
  static all(history: History): PodHistory[] {
    const names = history.seen('Pod').flatMap(({ name, state }) => (state.mirror ? [] : name));
    return [...new Set(names)].map((name) => new PodHistory(history, name));
  }

  /** Those, and each version of each static pod. */
  static withStatic(history: History): PodHistory[] {
    const versions = history.done('write-manifest').map(({ pod, version }) => new PodHistory(history, pod, version));
    return [...PodHistory.all(history), ...versions];
  }

  get lane(): string {
    if (this.version === undefined) return this.history.short(this.name);
    return `${this.history.short(this.name, this.node)} (${this.version})`;
  }

  get node(): string | undefined {
    const manifest = this.history.operations('write-manifest').find(({ pod }) => pod === this.name);
    return manifest?.node ?? this.seen.at(-1)?.state.node ?? this.heard[0]?.node;
  }

  get uid(): string | undefined {
    return this.seen.at(-1)?.uid;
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
    return this.history.seen('Pod', this.name);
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
    return stopAsked(this.history, this.name, this.version);
  }

  /** When it went from the API. */
  get gone(): Time | undefined {
    const gone = this.seen.find((seen) => seen.gone);
    return gone && this.history.timeOf(gone.at);
  }

  /** The lives that were heard of, whether or not some were missed. Without a version, those of all versions. */
  get heard(): Life[] {
    return livesOf(this.history, this.name).filter(({ version }) => version === (this.version ?? version));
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

  private askedSpec(): SpecSummary | undefined {
    const owner = this.seen[0]?.state.owner ?? this.name;
    const created = this.history.operations('create').find(({ name, asked }) => name === owner && asked);
    return created?.asked ?? this.manifestSpec();
  }

  private storedSpec(): SpecSummary | undefined {
    return this.manifestSpec() ?? this.history.all('spec').findLast(({ pod }) => pod === this.name)?.spec;
  }

  private manifestSpec(): SpecSummary | undefined {
    return this.history
      .operations('write-manifest', 'edit-api-server')
      .findLast((operation) =>
        operation.op === 'write-manifest'
          ? operation.pod === this.name && operation.version === (this.version ?? operation.version)
          : this.name === 'kube-apiserver',
      )?.spec;
  }
}

const exempt = "Exempt podlife's namespaces, which have the label podlife/run, to run this check.";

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
  return new PodHistory(history, full, version).asAsked();
}
