import { type Command, InvalidArgumentError } from 'commander';

export type Flags = Record<string, unknown> & { config?: string };

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function positiveInteger(typed: string): number {
  if (!/^[1-9]\d*$/.test(typed.trim())) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(typed);
}

const mostMinutes = 24 * 60;

export function minutesFrom(least: number): (typed: string) => number {
  return (typed) => {
    const minutes = /^\d*\.?\d+$/.test(typed.trim()) ? Number(typed) : NaN;
    if (minutes >= least && minutes <= mostMinutes) return minutes;
    throw new InvalidArgumentError(`Give a number of minutes, from ${least} to ${mostMinutes}.`);
  };
}

export function withConfig(command: Command): Command {
  return command.optionsGroup('Options:').option('--config <file>', 'a YAML file of settings; flags win over it');
}

export function withOnlyAndSkip(command: Command, heading = 'Which checks:'): Command {
  return command
    .optionsGroup(heading)
    .option('--only <glob>', 'only checks whose ids match (repeatable)', collect)
    .option('--skip <glob>', 'leave out checks whose ids match (repeatable)', collect);
}

export function withSelection(command: Command): Command {
  return withOnlyAndSkip(command).option(
    '--suite <file>',
    'add the scenarios of your own TypeScript or JavaScript file (repeatable)',
    collect,
  );
}

export function withNewCluster(command: Command): Command {
  return command
    .optionsGroup('A new kind cluster:')
    .option('--kubernetes-version <version>', 'its release, 1.22 or later (default: 1.34.3)')
    .option('--image <image>', 'its node image')
    .option('--kind-config <file>', 'its kind configuration')
    .option('--setup <command>', 'a shell command to run once it exists, with KUBECONFIG set')
    .option('--engine <engine>', 'docker, podman or private (default: the first that works)')
    .option(
      '--runtime <runtime>',
      "the private engine's: containerd-1 (default) or containerd-2, with systemd cgroups",
    );
}

export function withContext(command: Command): Command {
  return command
    .optionsGroup('An existing cluster:')
    .option('--context <name>', 'its context; the current one is never used unasked')
    .option('--kubeconfig <file>', 'in place of KUBECONFIG and ~/.kube/config')
    .option('--node-driver <driver>', 'container, ssh, pod, command or none (default: container for kind, else none)')
    .option('--nodes <selector>', 'a label selector for the nodes to use');
}

export function withDisruption(command: Command): Command {
  return command
    .option('--allow-disruption [kinds]', 'files, cordon, restart, reboot, control-plane, with commas between')
    .option('--drain', 'drain a node before restarting or rebooting it');
}

export function withCsiImage(command: Command): Command {
  return command
    .optionsGroup('Options:')
    .option('--csi-image <image>', "a Node.js image that the nodes can pull, for podlife's CSI driver");
}

export function withWitnessImage(command: Command): Command {
  return command.optionsGroup('Options:').option('--witness-image <image>', 'a busybox image that the nodes can pull');
}

export function withWorkload(command: Command): Command {
  return command
    .optionsGroup('Your own application:')
    .option(
      '--workload <path>',
      'test these manifests: a file, a folder, or - for standard input (repeatable)',
      collect,
    )
    .option('--leave-out <glob>', 'leave KIND or KIND/NAME out of their copy (repeatable)', collect)
    .option(
      '--allow-egress <target>',
      'let the copy reach a namespace, an address range, or all (repeatable; default: only itself, DNS and the API)',
      collect,
    );
}
