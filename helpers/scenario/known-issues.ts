import { readFileSync } from 'node:fs';
import semver from 'semver';
import { parse } from 'yaml';
import { knownIssueSchema } from '../config/schema.js';
import type { ClusterFacts, KnownIssue } from '../history/results.js';
import { runtimeCauses } from '../platforms/index.js';
import type { Check } from './scenario.js';

export function shippedKnownIssues(): KnownIssue[] {
  const file = new URL(import.meta.resolve('#manifests/known-issues.yaml'));
  return knownIssueSchema.array().parse(parse(readFileSync(file, 'utf8')));
}

/** Drops a vendor's suffix, which semver would take for a pre-release: v1.30.3-eks-a18cd3a is 1.30.3. */
function inRange(version: string, range: string): boolean {
  const release = semver.coerce(version);
  return release !== null && semver.satisfies(release, range);
}

/** The API server's, and those of one node. */
export type Versions = Pick<ClusterFacts, 'kubernetesVersion' | 'runtime'> & { kubelet: string };

export function appliesTo(
  { kubernetes = '', kubelet, runtime }: Pick<KnownIssue, 'kubernetes' | 'kubelet' | 'runtime'>,
  cluster: Versions,
): boolean {
  if (!inRange(cluster.kubernetesVersion, kubernetes)) return false;
  if (kubelet !== undefined && !inRange(cluster.kubelet, kubelet)) return false;
  return runtime === undefined || isRuntime(cluster.runtime, runtime);
}

/** Whether `containerd://1.7.24` is, say, `containerd <2`. */
export function isRuntime(actual: string, wanted: string): boolean {
  const [name, ...range] = wanted.split(' ');
  const [actualName, version = ''] = actual.split('://');
  return name === actualName && inRange(version, range.join(' '));
}

/** The entry that describes this breach, and that had not expired when the run started. */
export function knownIssueAmong(
  issues: KnownIssue[],
  { id, message }: { id: string; message: string },
  versions: Versions,
  startedAt: string,
): KnownIssue | undefined {
  return issues.find(
    (issue) =>
      issue.check === id &&
      appliesTo(issue, versions) &&
      !hasExpired(issue, startedAt) &&
      new RegExp(issue.symptom).test(message),
  );
}

/** Nodes of one cluster can run different kubelets and runtimes. */
export function versionsOn({ kubernetesVersion, runtime, nodes }: ClusterFacts, name: string | undefined): Versions {
  const node = nodes.find((each) => each.name === name);
  return { kubernetesVersion, kubelet: node?.kubeletVersion ?? kubernetesVersion, runtime: node?.runtime ?? runtime };
}

/** What in this runtime is known to cause a failure with this message. */
export function causeOf({ id }: Pick<Check, 'id'>, message: string, cluster: Versions): string | undefined {
  return runtimeCauses.find((each) => each.symptoms[id]?.test(message) && appliesTo(each, cluster))?.cause;
}

/** By the day of the run, so that judging a saved run gives what the run gave. */
export function hasExpired({ expires }: KnownIssue, startedAt: string): boolean {
  return expires !== undefined && expires < startedAt.slice(0, 10);
}

/** Says where upstream fixed the bug, if this version has the bug. It is the kubelet's, unless `of` names a runtime. */
export function describeFix({ fixed }: Pick<Check, 'fixed'>, version: string, of?: string): string | undefined {
  if (!fixed || (fixed.since && inRange(version, `<${fixed.since}`))) return undefined;
  const mended = fixed.in.map((release, index) => (index === fixed.in.length - 1 ? `>=${release}` : `~${release}`));
  if (inRange(version, mended.join(' || '))) return undefined;
  const name = fixed.link.replace(/^https:\/\/github\.com\/(.+)\/(?:issues|pull)\/(\d+)$/, '$1#$2');
  return `Fixed in ${of ? `${of} ` : ''}${new Intl.ListFormat('en-GB').format(fixed.in)}: ${name}`;
}
