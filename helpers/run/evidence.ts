import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Attempt } from '../fixtures/attempt.js';
import { readCniConfig } from '../node/cni-config.js';
import type { Host } from '../node/hosts.js';
import { messageOf } from '../support/exit.js';
import { hideValuesAndCommands } from '../support/hide-values.js';
import { makeFolder } from '../support/make-folder.js';
import { withoutSecrets } from '../support/redact.js';
import { otherPodsNamed } from './named-pods.js';
import { excerptOf } from './node-log-excerpt.js';

const logLines = 20_000;

/** Saves what explains a failure, before the clean-up removes it. What cannot be had is said in its file. */
export async function saveEvidence(attempt: Attempt, folder: string, failure: string): Promise<void> {
  const { testbed, history, observer } = attempt;
  const { target, hosts, observers } = testbed;
  const { prefix, at: since } = history.begin;
  makeFolder(folder);
  const save = async (name: string, read: () => string | Promise<string>): Promise<void> => {
    const text = await Promise.resolve()
      .then(read)
      .catch((error: unknown) => `Could not be read: ${messageOf(error)}\n`);
    writeFileSync(join(folder, name), withoutSecrets(text));
  };

  const events = async (): Promise<string> => {
    const namespaces = [target.namespace, ...observer.objects('Namespace').map(({ object }) => object.metadata.name)];
    const rows: string[] = [];
    for (const namespace of namespaces) {
      await target.kube.scan(
        'Event',
        { namespace },
        ({ involvedObject: { kind = '', name = '' }, lastTimestamp, eventTime, type, reason, message }) => {
          if (name.startsWith(prefix) || namespace.startsWith(prefix))
            rows.push([lastTimestamp ?? eventTime, type, reason, `${kind}/${name}`, message].join('  '));
        },
      );
    }
    // Those of a namespace that has been deleted are only in the record.
    const recorded = new Map(history.snapshots('events').map(({ subject, shows }) => [subject, shows]));
    const lost = [...recorded].filter(([pod]) => !rows.some((row) => row.includes(`  Pod/${pod}  `)));
    const earlier = lost.flatMap(([pod, shows]) =>
      shows.map(({ reason, message }) => `${reason}  Pod/${pod}  ${message}`),
    );
    return `${[...earlier, ...rows.sort()].join('\n')}\n`;
  };

  const run = { namespace: target.namespace, podUids: observers.api.podUids };
  const secondsOn = (node: string, at: number): number => Math.floor((at - observers.clocks.of(node).offset) / 1000);
  const onNode = async (node: string): Promise<void> => {
    const log = (unit: 'kubeletUnit' | 'runtimeUnit') => async (): Promise<string> => {
      const { access, layout } = await hosts.inspect(node);
      const args = [layout[unit] ?? 'kubelet', `${secondsOn(node, since)}`, `${logLines}`, prefix];
      return excerptOf(await access.script('log-for-attempt', args), run);
    };
    await save(`${node}.kubelet.log`, log('kubeletUnit'));
    await save(`${node}.runtime.log`, log('runtimeUnit'));
    await save(`${node}.cni.txt`, async () => {
      const { access, layout } = await hosts.inspect(node);
      const config = await readCniConfig(access, layout.cniConfig);
      return config ? `${config.file}\n${config.text}` : `No configuration in ${layout.cniConfig}.\n`;
    });
  };

  const named = otherPodsNamed(failure, { ...run, prefix });
  const aboutNamed = ({ access, layout }: Host): Promise<void> =>
    save(`${access.name}.named-pods.log`, async () => {
      const from = secondsOn(access.name, observers.startedAt);
      const args = [layout.kubeletUnit ?? 'kubelet', `${from}`, `${logLines}`, named.join('\n')];
      return excerptOf(await access.script('log-about', args), run);
    });

  // Secrets are not watched, so none is among these.
  const objects = observer
    .objects()
    .map(
      ({ object, gone }) =>
        `---\n${gone ? '# Gone. This is its last state.\n' : ''}${stringify(object, hideValuesAndCommands)}`,
    );
  const logs = history
    .snapshots('log')
    .map(({ subject, shows: { pod, container, text } }) => `==> ${pod} ${container} ${subject}\n${text}\n`);
  const used = [...history.processes, ...history.seen('Pod').map(({ state }) => state)];
  const nodes = new Set([attempt.node, ...used.flatMap(({ node }) => node ?? [])]);
  await Promise.all([
    save('objects.yaml', () => objects.join('')),
    save('events.txt', events),
    ...(logs.length > 0 ? [save('logs.txt', () => logs.join('\n'))] : []),
    ...(hosts.driver ? [...nodes].map(onNode) : []),
    ...(named.length > 0 ? hosts.opened.map(aboutNamed) : []),
  ]);
}
