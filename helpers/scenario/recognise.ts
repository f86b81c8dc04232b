/** Tells a hunt's findings that upstream knows from those that are new. */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import type { KnownIssue, RunHeader } from '../history/results.js';
import { appliesTo, describeFix, isRuntime, knownIssueAmong, shippedKnownIssues, versionsOn } from './known-issues.js';
import type { Scenario } from './scenario.js';

const entrySchema = z.strictObject({
  signatures: z.array(z.string()).min(1),
  check: z.string().optional(),
  /** The runtime whose releases `fixed` names. Without it they are the kubelet's. */
  runtime: z.string().optional(),
  fixed: z.strictObject({ in: z.array(z.string()).min(1), link: z.url() }).optional(),
});

export interface Recognition {
  status: 'new' | 'fixed' | 'known';
  upstream?: { reason: string; link?: string; check?: string };
}

export type Recognise = (signature: string, node: string | undefined) => Recognition;

export function shippedSignatures(): z.output<typeof entrySchema>[] {
  return entrySchema
    .array()
    .parse(parse(readFileSync(new URL(import.meta.resolve('#manifests/signatures.yaml')), 'utf8')));
}

export function recogniser(
  scenarios: Scenario[],
  { cluster, startedAt, judging }: Pick<RunHeader, 'cluster' | 'startedAt' | 'judging'>,
): Recognise {
  const [entries, shipped] = [shippedSignatures(), shippedKnownIssues()];
  const checks = scenarios.flatMap((scenario) => scenario.checks);
  return (signature, node) => {
    const versions = versionsOn(cluster, node);
    const { check, runtime, fixed: ownFix } = entries.find(({ signatures }) => signatures.includes(signature)) ?? {};
    const breach = { id: `hunt.${signature.replace(/\..*/, '')}`, message: signature };
    const known: KnownIssue | undefined =
      knownIssueAmong([...shipped, ...judging.knownIssues], breach, versions, startedAt) ??
      shipped.find((issue) => issue.check === check && appliesTo(issue, versions));
    if (known) return { status: 'known', upstream: { reason: known.reason, link: known.link, check } };
    const fixed = ownFix ?? checks.find(({ id }) => id === check)?.fixed;
    if (runtime !== undefined && !isRuntime(versions.runtime, runtime)) return { status: 'new' };
    const reason = describeFix({ fixed }, runtime === undefined ? versions.kubelet : versions.runtime, runtime);
    return reason === undefined
      ? { status: 'new' }
      : { status: 'fixed', upstream: { reason, link: fixed?.link, check } };
  };
}
