import type { Kube } from '../kube/client.js';
import { type CommandSettings, commandDriver } from './command-driver.js';
import { containerDriver } from './container-driver.js';
import type { PodSettings } from './driver-pods.js';
import type { NodeDriver } from './driver.js';
import { podDriver } from './pod-driver.js';
import { type SshSettings, sshDriver } from './ssh-driver.js';

export interface DriverOptions extends PodSettings {
  kind: NodeDriver['name'];
  kube: Kube;
  /** Docker, unless told otherwise. */
  engine?: { command: string; env: Record<string, string> };
  ssh: SshSettings;
  command?: CommandSettings;
}

/** Touches neither cluster nor node until the first connection. */
export function createDriver(options: DriverOptions): NodeDriver {
  const { kind, kube, engine = { command: 'docker', env: {} }, ssh, command } = options;
  switch (kind) {
    case 'container':
      return containerDriver(engine);
    case 'ssh':
      return sshDriver(kube, ssh);
    case 'pod':
      return podDriver(kube, options);
    case 'command':
      if (!command) throw new Error('The command driver needs command.exec in the configuration file.');
      return commandDriver(kube, command);
  }
}
