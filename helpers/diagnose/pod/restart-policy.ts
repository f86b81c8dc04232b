// What the kubelet does when a container exits. From 1.35 each container can have its own policy, and rules above that.
import type { Container, Pod } from '../../kube/objects.js';
import { containerNamed } from '../objects.js';

type Rule = NonNullable<Container['restartPolicyRules']>[number];

export function policyOf(pod: Pod, container: string): string {
  return containerNamed(pod, container)?.restartPolicy ?? pod.spec?.restartPolicy ?? 'Always';
}

export function rulesOf(pod: Pod, container: string): Rule[] {
  return containerNamed(pod, container)?.restartPolicyRules ?? [];
}

/** The first that matches decides. */
export function ruleFor(pod: Pod, container: string, exitCode: number): Rule | undefined {
  return rulesOf(pod, container).find(({ exitCodes }) => {
    const isListed = exitCodes?.values?.includes(exitCode) ?? false;
    return exitCodes?.operator === (isListed ? 'In' : 'NotIn');
  });
}

export function restartsAll(rule: Rule | undefined): boolean {
  return rule?.action === 'RestartAllContainers';
}

export function isRestartedAfter(pod: Pod, container: string, exitCode: number): boolean {
  // Each action that a rule can have restarts the container.
  if (ruleFor(pod, container, exitCode)) return true;
  const policy = policyOf(pod, container);
  return policy === 'OnFailure' ? exitCode !== 0 : policy !== 'Never';
}
