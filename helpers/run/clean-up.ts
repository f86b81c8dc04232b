import { max } from 'd3-array';
import type { Attempt } from '../fixtures/attempt.js';
import { type KubeObject, describeObject, isMirror, removableFinalizers } from '../kube/objects.js';
import { notYet, unlessAborted, waitFor } from '../kube/wait.js';
import { livesOf } from '../model/lives.js';
import { onObject, refOf } from '../operations/objects.js';
import { seconds } from '../support/duration.js';
import { messageOf } from '../support/exit.js';

/** An application's grace period can be hours, which a clean-up does not wait for. */
const mostPeriodSeconds = 120;

/** Undoes all that an attempt did. Every step is tried, and the failures are returned. */
export async function cleanUp(attempt: Attempt): Promise<string[]> {
  const { first, last } = await attempt.operator.cleanUpSteps();
  const failures: string[] = [];
  for (const step of [...first, () => removeObjects(attempt), ...last])
    await step().catch((error: unknown) => failures.push(messageOf(error)));
  return failures;
}

/**
 * An interrupted run deletes a throwaway cluster whole, so it does not wait there for pods to serve out their periods.
 * On a cluster that has broken down, the run's tear-down undoes what it can.
 */
export async function cleanUpAsNeeded(
  attempt: Attempt,
  interrupt: AbortSignal,
  breakdown: AbortSignal,
): Promise<string[]> {
  const needless = attempt.testbed.target.throwaway ? interrupt : breakdown;
  if (needless.aborted) return [];
  return (await unlessAborted(cleanUp(attempt), needless)) ?? [];
}

async function removeObjects({ testbed, history, operator, observer }: Attempt): Promise<void> {
  // A pod is not given its full grace period.
  const remove = (object: KubeObject): Promise<unknown> =>
    operator.performAnyway({ op: 'delete', ...onObject(object), graceSeconds: object.kind === 'Pod' ? 1 : undefined });
  const isGone = ({ kind, metadata }: KubeObject): boolean =>
    observer
      .objects()
      .some(({ object, gone }) => gone && object.kind === kind && object.metadata.name === metadata.name);
  const made = history
    .operations('create')
    .flatMap((operation) => (operation.outcome === 'refused' ? [] : refOf(operation)));
  await Promise.all(made.filter((object) => !isGone(object)).map(remove));

  // A controller's pods are hurried along too. A mirror pod goes when its manifest has.
  const hurried = new Set(made.map(({ kind, metadata }) => `${kind} ${metadata.name}`));
  // The kubelet does not shorten a stop that it has begun.
  const stopping = observer.objects('Pod').filter(({ gone }) => !gone);
  const longestPeriodMs = seconds(
    max(stopping, ({ object }) => Math.min(object.spec?.terminationGracePeriodSeconds ?? 0, mostPeriodSeconds)) ?? 0,
  );
  const wait = {
    what: "the scenario's objects to go",
    limitMs: longestPeriodMs + history.budgetMs('removal'),
    everyMs: 200,
    signal: testbed.signal,
  };
  await waitFor(wait, async () => {
    const left = observer
      .objects()
      .flatMap(({ object, gone }) => (gone || object.kind === 'EndpointSlice' ? [] : object));
    const pods = observer
      .objects('Pod')
      .filter(({ object, gone }) => !gone && !isMirror(object) && !hurried.has(`Pod ${object.metadata.name}`));
    for (const { object } of pods) hurried.add(`Pod ${object.metadata.name}`);
    await Promise.all(pods.map(({ object }) => remove(object)));
    // They have the finalizers of their template.
    for (const { object } of pods)
      for (const finalizer of removableFinalizers(object)) await testbed.target.kube.removeFinalizer(object, finalizer);
    if (left.length > 0) return notYet(left.map(describeObject).join(', '));

    // A static or force-deleted pod runs on after the API has stopped showing it.
    const own = livesOf(history).filter(({ pod }) => pod.startsWith(history.begin.prefix));
    await observer.probe(own);
    const running = testbed.hosts.driver ? own.filter(({ death }) => death === undefined) : [];
    return running.length === 0 || notYet(`the processes of ${running.map(({ lane }) => lane).join(', ')}`);
  });
}
