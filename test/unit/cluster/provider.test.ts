import { expect } from 'chai';
import { describe, it } from 'mocha';
import { checkMemory } from '../../../helpers/cluster/limits.js';
import { obstacles } from '../../../helpers/cluster/private/machine.js';
import { privateProvider } from '../../../helpers/cluster/private/private-provider.js';
import { chooseEngine, readRequest } from '../../../helpers/cluster/provider.js';
import { Refusal } from '../../../helpers/support/exit.js';
import { refusalOf } from './fixture.js';

describe('choosing an engine', () => {
  const running =
    (...kinds) =>
    async (kind) =>
      kinds.includes(kind) ? { engine: { kind }, facts: {} } : { whyUnavailable: `${kind} is down` };

  it('takes Docker, then Podman, then the private one, and says why', async () => {
    expect((await chooseEngine({}, running('docker', 'podman'))).engine.kind).to.equal('docker');
    expect((await chooseEngine({}, running('podman'))).engine.kind).to.equal('podman');
    expect(await chooseEngine({}, running())).to.deep.equal({
      engine: undefined,
      why: 'docker is down and podman is down',
    });
  });

  it('never replaces the engine that was asked for', async () => {
    expect((await chooseEngine({ engine: 'private' }, running('docker'))).engine).to.equal(undefined);
    expect((await chooseEngine({ engine: 'podman' }, running('docker', 'podman'))).engine.kind).to.equal('podman');
    expect(await refusalOf(chooseEngine({ engine: 'podman' }, running('docker')))).to.include('podman is down');
  });

  it('takes the private one for --runtime, and refuses that flag with another', async () => {
    expect((await chooseEngine({ runtime: 'containerd-2' }, running('docker'))).engine).to.equal(undefined);
    expect(await refusalOf(readRequest({ runtime: 'containerd-2', engine: 'docker' }))).to.include('private engine');
  });

  it('refuses at once a release that the runtime cannot serve', async () => {
    const refusal = async (options) => refusalOf(privateProvider(await readRequest(options), ''));
    expect(await refusal({ runtime: 'containerd-2', kubernetesVersion: '1.22.4' })).to.include('CRI v1alpha2');
    expect(await refusal({ kubernetesVersion: '1.36.0' })).to.include('Use --runtime containerd-2');
  });

  it('refuses two ways to name the release, and an image that reads as a flag', async () => {
    expect(await refusalOf(readRequest({ image: 'a', kubernetesVersion: '1.34.3' }))).to.include('Give one');
    expect(await refusalOf(readRequest({ image: '--all-tags' }))).to.include('not the name of an image');
  });
});

describe("the private engine's needs", () => {
  const fit = {
    osRelease: 'ID=debian\nVERSION_ID="12"\n',
    isRoot: true,
    isPrivileged: true,
    hasMicromamba: true,
    cacheIsOnOverlay: false,
  };

  it('are met by root on Debian 12, and need micromamba only to download', () => {
    expect(obstacles(fit, true)).to.deep.equal([]);
    expect(obstacles({ ...fit, hasMicromamba: false }, false)).to.deep.equal([]);
  });

  it('are all named at once', () => {
    const ubuntu = { osRelease: 'ID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"', cacheIsOnOverlay: true };
    expect(obstacles(ubuntu, true).join()).to.match(/Debian 12.*root.*micromamba.*PODLIFE_CACHE/);
    expect(obstacles({ ...fit, osRelease: 'ID=debian\nVERSION_ID="11"' }, true)).to.deep.equal(['Debian 12 or later']);
    expect(obstacles({ ...fit, isPrivileged: false }, true).join()).to.include('--privileged');
  });
});

describe("an engine's limits", () => {
  const gib = 1024 ** 3;

  it('refuses too little memory and warns of little', () => {
    expect(() => checkMemory(gib, 3)).to.throw(Refusal, '1.0 GiB of memory, and 3 nodes need 1.5 GiB');
    expect(checkMemory(2 * gib, 3)).to.have.length(1);
    expect(checkMemory(4 * gib, 3)).to.deep.equal([]);
  });
});
