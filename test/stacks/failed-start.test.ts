import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { before, describe, it } from 'mocha';
import { runPodlife } from './rig/run.js';
import { docker, newFolder } from './rig/workshop.js';

describe('a cluster whose API server does not start', () => {
  let message, logs, name;
  const read = (file) => readFileSync(join(logs, file), 'utf8');
  const files = () => readdirSync(logs, { recursive: true }).filter((file) => statSync(join(logs, file)).isFile());

  before(async () => {
    const patch = 'kind: ClusterConfiguration\napiServer: {timeoutForControlPlane: 20s, extraArgs: {no-such-flag: x}}';
    const config = {
      kind: 'Cluster',
      apiVersion: 'kind.x-k8s.io/v1alpha4',
      nodes: [{ role: 'control-plane' }, { role: 'worker' }],
      kubeadmConfigPatches: [patch],
    };
    const kindConfig = join(newFolder('failed-start'), 'kind.yaml');
    writeFileSync(kindConfig, JSON.stringify(config));
    // The rig rejects only on exit 2.
    message = await runPodlife('failed-start', {}, { engine: 'private', kindConfig }).then(
      () => expect.fail('it started'),
      (error) => error.message,
    );
    [, logs, name] = /Its logs are in (.*\/(podlife-\w+)-logs),/.exec(message) ?? expect.fail(message);
  });

  it("leaves kubeadm's output, the kubelet's log and the API server's own complaint", () => {
    expect(read('kind-create.log')).to.include('[kubelet-start]');
    expect(read(`${name}-control-plane/kubelet.log`)).to.include('kube-apiserver');
    const ofApiServer = files().filter((file) => file.includes('kube-apiserver'));
    expect(ofApiServer.map(read).join()).to.include('unknown flag: --no-such-flag');
  });

  it('leaves no key and no token in them', () => {
    for (const file of files()) expect(read(file), file).not.to.match(/PRIVATE KEY|client-key-data|0123456789abcdef/);
  });

  it('is removed', async () => {
    expect(await docker('ps', '--all', '--quiet', '--filter', `name=${name}`)).to.equal('');
  });
});
