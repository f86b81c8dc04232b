import { mkdirSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { chooseKind, kindForPrivateNode, pinnedKind } from '../../../helpers/cluster/kind-release.js';
import { readRequest } from '../../../helpers/cluster/provider.js';
import { configFor, usersProvider } from '../../../helpers/cluster/users-provider.js';
import { releasesOf } from '../../../helpers/cluster/versions.js';
import { useScratch } from './fixture.js';

describe('the kind for a release', () => {
  const path = useScratch();

  async function providerWith(kind, options) {
    mkdirSync(path('bin'), { recursive: true });
    writeFileSync(path('bin', 'kind'), `#!/bin/sh\necho kind v${kind} go1.25.5 linux/amd64\n`, { mode: 0o755 });
    process.env.PATH = path('bin');
    const facts = { version: '26', memoryBytes: 2 ** 34, kernel: 'another' };
    return usersProvider(await readRequest(options), { engine: { kind: 'docker' }, facts, why: 'it is running' });
  }

  it('is the one that its node image was published with, pinned for each platform and cached apart', () => {
    const published = {
      '0.31.0': ['1.22.17', '1.33.7', '1.34.3', '1.35.0'],
      '0.32.0': ['1.33.12', '1.34.8', '1.35.5', '1.36.1'],
      '0.33.0': ['1.34.11', '1.35.8', '1.36.4', '1.37.0', '1.38.0'],
    };
    for (const [kind, releases] of Object.entries(published)) {
      for (const release of releases) expect(chooseKind([release]).version, release).to.equal(kind);
      const pins = ['linux', 'darwin'].flatMap((os) => ['x64', 'arm64'].map((arch) => pinnedKind(kind, os, arch)));
      expect(new Set(pins.map(({ recipe }) => recipe)).size).to.equal(4);
      for (const { name, recipe } of pins) expect(`${name} ${recipe}`).to.match(RegExp(`^kind-${kind} [0-9a-f]{64}$`));
    }
  });

  it('serves every node, also where the older release has the newer containerd', () => {
    const users = { path: 'kind', version: '0.31.0' };
    expect(chooseKind(['1.35.0', '1.34.8'], users)).to.deep.equal({
      version: '0.32.0',
      passedOver: 'Your kind 0.31.0 is not used, since the node image of 1.34.8 needs 0.32.0 or later.',
    });
    expect(chooseKind(['1.37.0'], { ...users, version: '0.32.0' }).path).to.equal('kind');
  });

  it("goes by kubeadm alone on the private engine, whose containerd is not kindest/node's", () => {
    expect(['1.34.8', '1.35.9', '1.36.0'].map(kindForPrivateNode)).to.deep.equal(['0.31.0', '0.31.0', '0.32.0']);
  });

  it("is the user's if that is new enough", async () => {
    const { description, pending } = await providerWith('0.31.0', { kubernetesVersion: '1.35.0' });
    expect(description.join()).to.include('with your kind 0.31.0');
    expect(pending).to.deep.equal([]);
  });

  for (const options of [{ kubernetesVersion: '1.37.0' }, { image: 'mirror:5000/node:v1.37.0' }])
    it(`is not the user's older one, and says so, for ${JSON.stringify(options)}`, async () => {
      const { description, pending } = await providerWith('0.31.0', options);
      expect(description[0]).to.include('with a pinned kind 0.33.0');
      expect(description[1]).to.equal(
        'Your kind 0.31.0 is not used, since the node image of 1.37.0 needs 0.32.0 or later.',
      );
      expect(pending.join()).to.include('kind 0.33.0');
    });

  it('goes by the releases that the tags name', () => {
    expect(releasesOf(['a:v1.9.0', 'a:v1.36.1@sha256:34', 'a:v1.35.0-rc.1'])).to.deep.equal([
      '1.36.1',
      '1.35.0',
      '1.9.0',
    ]);
    expect(releasesOf(['mine', 'a:latest', 'a@sha256:34'])).to.deep.equal([]);
  });
});

describe('a kubelet on cgroup v1', () => {
  const patches = (version, usersConfig) => configFor({ version, usersConfig }).kubeadmConfigPatches;

  it('is allowed to start from 1.35, unless a later patch says otherwise', () => {
    expect(patches('1.34.3').join()).not.to.include('failCgroupV1');
    const ours = patches('1.35.0', { kubeadmConfigPatches: ['theirs'] });
    expect(ours[0]).to.include('failCgroupV1: false');
    expect(ours.at(-1)).to.equal('theirs');
  });
});
