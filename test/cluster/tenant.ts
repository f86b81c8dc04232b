// Stands for the other users of the test cluster, beside whom podlife runs a copy.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { readResults } from '../../helpers/history/results-file.js';
import { isControlPlane, isReady } from '../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { podlife, temporaryFolder } from '../support/cli.js';
import { object, template } from '../support/manifests.js';
import { configured, testCluster } from '../support/test-cluster.js';

export const until = (what, look, limitMs = 120_000) =>
  waitFor({ what, limitMs, everyMs: 300 }, async () => (await look()) || notYet('not so'));

export async function openTenant() {
  const { kube, engine, witnessImage } = testCluster();
  const made = [];
  const create = async (each) => {
    made.unshift(await kube.create(JSON.parse(JSON.stringify(each).replaceAll('podlife-witness', witnessImage))));
    return made[0];
  };
  const namespace = `tenant-${Math.random().toString(36).slice(2, 7)}`;
  await create(object('Namespace', namespace));
  await until('its service account', () => kube.get('ServiceAccount', 'default', namespace));
  const workers = (await kube.list('Node')).filter((node) => !isControlPlane(node));
  return {
    kube,
    namespace,
    workers,
    create: (each) => create({ ...each, metadata: { ...each.metadata, namespace } }),
    async pod(name, more) {
      const { metadata, spec } = template(name, more);
      const pod = await create(object('Pod', name, { metadata: { ...metadata, namespace }, spec }));
      return until(`${name} to be ready`, () => kube.read(pod).then((now) => isReady(now) && now));
    },
    logOf: async (pod) => text(await kube.transport.open(`${await kube.pathOf(pod)}/log`, {})),
    onNode: async (node, script) =>
      (await execa(engine.command, ['exec', node, 'bash', '-c', script], { env: engine.env })).stdout,
    async close() {
      for (const each of made) await kube.delete(each);
    },
  };
}

/** `podlife run --workload` on these objects. `written` is all that it printed and wrote. */
export async function runWorkload(objects, settings) {
  const folder = temporaryFolder();
  const [manifests, summary] = [join(folder, 'app.json'), join(folder, 'summary.md')];
  writeFileSync(manifests, JSON.stringify(objects));
  const { config, out } = configured({ csiImage: testCluster().csiImage, workload: manifests, summary, ...settings });
  const { exitCode, all } = await podlife(['run', '--config', config]);
  if (exitCode === 2) return { exitCode, all };
  const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const texts = [summary, ...files.map(({ parentPath, name }) => join(parentPath, name))].map((file) =>
    readFileSync(file, 'utf8'),
  );
  const check = (id) => readResults(out).checks.find((each) => each.id === `workload.${id}`);
  return { exitCode, all, check, written: [all, ...texts].join('\n') };
}
