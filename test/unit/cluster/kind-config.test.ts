import { writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { parse } from 'yaml';
import { imagesOf, readKindConfig, shippedConfig, withSpareWorkers } from '../../../helpers/cluster/kind-config.js';
import { hasRoomFor } from '../../../helpers/cluster/limits.js';
import { conflicts, privateConfig } from '../../../helpers/cluster/private/private-provider.js';
import { configFor } from '../../../helpers/cluster/users-provider.js';
import { refusalOf, useScratch } from './fixture.js';

const head = 'kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n';
const clean = `${head}nodes:\n  - role: control-plane\nkubeadmConfigPatches:\n  - |\n    kind: KubeletConfiguration\n    maxPods: 50\n`;
const request = (text, more = {}) => ({ version: '1.34.3', usersConfig: text && parse(text), ...more });

describe('reading --kind-config', () => {
  const path = useScratch();
  const read = (content) => {
    writeFileSync(path('kind.yaml'), content);
    return readKindConfig(path('kind.yaml'));
  };

  const sameAsClean = {
    'a byte-order mark': `\ufeff${clean}`,
    CRLF: clean.replaceAll('\n', '\r\n'),
    CR: clean.replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\ufeff${clean}`, 'utf16le'),
    'document markers around it': `---\n${clean}---\n`,
  };
  for (const [name, content] of Object.entries(sameAsClean)) {
    it(`reads a file with ${name}`, async () => expect(await read(content)).to.deep.equal(parse(clean)));
  }

  it('keeps a number that is really text as it was typed', async () => {
    const { nodes } = await read(
      `${head}nodes: [{ labels: { release: 1.30 }, extraPortMappings: [{ hostPort: 80 }] }]`,
    );
    expect(nodes).to.deep.equal([{ labels: { release: '1.30' }, extraPortMappings: [{ hostPort: 80 }] }]);
  });

  const refused = {
    'line 4 is indented with a tab': `${head}nodes:\n\t- role: worker\n`,
    'kind: Invalid input: expected "Cluster"': 'kind: Pod\napiVersion: v1\n',
    'holds 0 documents': '# nothing\n',
    'holds 2 documents': `${head}---\n${head}`,
    'nodes.0.role': `${head}nodes:\n  - role: master\n`,
    'not valid YAML': `${head}nodes: [\n`,
    'larger than 1 MiB': head + '#'.repeat(2 ** 20),
  };
  for (const [cause, content] of Object.entries(refused)) {
    it(`says "${cause}"`, async () => expect(await refusalOf(read(content))).to.include(cause));
  }

  it('names a missing file and a folder', async () => {
    expect(await refusalOf(readKindConfig(path('none.yaml')))).to.include('none.yaml: there is no such file');
    expect(await refusalOf(readKindConfig(path()))).to.include('it is a folder');
  });
});

describe('the configuration that kind gets', () => {
  it('has spare workers only where the engine has room for them', () => {
    const workers = (gibibytes, limit, isCgroupV2 = true, most = 1) => {
      const inotify = { instances: { limit, used: 10 }, watches: { limit: 524_288, used: 0 }, isCgroupV2 };
      const config = withSpareWorkers(shippedConfig('base'), most, (nodes) =>
        hasRoomFor(nodes, 9, gibibytes * 1024 ** 3, inotify),
      );
      return config.nodes.filter(({ role }) => role === 'worker').length;
    };
    expect([workers(8, 1024), workers(3, 1024), workers(8, 128), workers(8, 128, false)]).to.deep.equal([3, 2, 2, 3]);
    expect([8, 3.75, 3].map((gibibytes) => workers(gibibytes, 1024, true, 2))).to.deep.equal([4, 3, 2]);
  });

  const verbose = (config) =>
    config.kubeadmConfigPatches
      .map((patch) => parse(patch))
      .filter((patch) => patch.nodeRegistration?.kubeletExtraArgs.v === '4')
      .map((patch) => patch.kind);

  it('has a control plane, two workers, no elections and graceful shutdown by default', () => {
    for (const config of [configFor(request()), privateConfig(request())]) {
      expect(config.nodes.map(({ role }) => role)).to.deep.equal(['control-plane', 'worker', 'worker']);
      expect(config.kubeadmConfigPatches.join()).to.include('leader-elect').and.include('shutdownGracePeriod: 20s');
      expect(verbose(config)).to.deep.equal(['InitConfiguration', 'JoinConfiguration']);
    }
  });

  it("keeps the user's nodes, applies their patches last and still logs at v=4", () => {
    for (const config of [configFor(request(clean)), privateConfig(request(clean))]) {
      expect(config.nodes).to.have.length(1);
      expect(config.kubeadmConfigPatches.at(-1)).to.include('maxPods');
      expect(config.kubeadmConfigPatches.join()).not.to.include('leader-elect');
      expect(verbose(config)).to.have.length(2);
    }
  });

  it('has three nodes when the file names none, and keeps settings that podlife does not know', () => {
    const config = privateConfig(request(`${head}featureGates: { A: true }\nnetworking: { kubeProxyMode: none }`));
    expect(config.nodes).to.have.length(3);
    expect(config.featureGates).to.deep.equal({ A: true });
    expect(config.networking).to.deep.equal({ disableDefaultCNI: true, kubeProxyMode: 'none' });
  });

  it("lets a node's image win over the default, and --image over both", () => {
    const text = `${head}nodes: [{ role: control-plane, image: mine }, { role: worker }]`;
    expect(imagesOf(configFor(request(text, { version: '1.29.2' })))).to.deep.equal(['mine', 'kindest/node:v1.29.2']);
    expect(imagesOf(configFor(request(text, { image: 'flag' })))).to.deep.equal(['flag']);
  });

  it('gathers all that the private engine cannot do', () => {
    const text = `${head}nodes: [{ image: mine }, {}]\nnetworking: { ipFamily: dual, podSubnet: 10.244.0.0/16 }`;
    const found = conflicts(request(text, { image: 'x', witnessImage: 'y' }));
    expect(found).to.have.length(5);
    expect(found.join()).to.match(/--image.*no node may name.*--witness-image.*one control plane.*ipFamily/);
    expect(conflicts(request(clean, { witnessImage: 'y', setup: 'load-it' }))).to.deep.equal([]);
  });
});
