import { mkdirSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { chooseKind, kindNeededFor, pinnedKind } from '../../../helpers/cluster/kind-release.js';
import { readRequest } from '../../../helpers/cluster/provider.js';
import { configFor, usersProvider } from '../../../helpers/cluster/users-provider.js';
import { newestReleaseOf } from '../../../helpers/cluster/versions.js';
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

  it('is 0.32 from Kubernetes 1.36', () => {
    for (const version of [undefined, '1.22.4', '1.35.9']) expect(kindNeededFor(version)).to.equal('0.20.0');
    for (const version of ['1.36.0', 'v1.36.0-rc.1', '1.37.0']) expect(kindNeededFor(version)).to.equal('0.32.0');
  });

  it('is pinned for every release, and cached apart from the others', () => {
    const pins = ['1.34.3', '1.37.0'].map((release) => pinnedKind(chooseKind(release).version, 'linux', 'x64'));
    expect(pins.map(({ name }) => name)).to.deep.equal(['kind-0.31.0', 'kind-0.32.0']);
  });

  it("is the user's if that is new enough", async () => {
    const { description, pending } = await providerWith('0.31.0', { kubernetesVersion: '1.35.0' });
    expect(description.join()).to.include('with your kind 0.31.0');
    expect(pending).to.deep.equal([]);
  });

  for (const options of [{ kubernetesVersion: '1.37.0' }, { image: 'mirror:5000/node:v1.37.0' }])
    it(`is not the user's older one, and says so, for ${JSON.stringify(options)}`, async () => {
      const { description, pending } = await providerWith('0.31.0', options);
      expect(description[0]).to.include('with a pinned kind 0.32.0');
      expect(description[1]).to.equal('Your kind 0.31.0 is not used, since Kubernetes 1.37.0 needs 0.32.0 or later.');
      expect(pending.join()).to.include('kind 0.32.0');
    });

  it('goes by the newest release that a tag names', () => {
    expect(newestReleaseOf(['a:v1.9.0', 'a:v1.36.1@sha256:34', 'a:v1.35.0-rc.1'])).to.equal('1.36.1');
    expect(newestReleaseOf(['mine', 'a:latest', 'a@sha256:34'])).to.equal(undefined);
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
