import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { fullName } from '../../../helpers/cluster/image-name.js';
import { snapshotterIn } from '../../../helpers/cluster/node-images.js';
import { usualDemand } from '../../../helpers/cluster/provider.js';
import { failedPullsOf, throwIfPullFailed } from '../../../helpers/fixtures/failed-pull.js';
import { demandOf } from '../../../helpers/run/demand.js';
import { loadCatalogue } from '../../../suites/catalogue.js';

const withContainers = (kind, images) => {
  const containers = images.map((each, index) => ({ name: `c${index}`, ...each }));
  return { apiVersion: 'apps/v1', kind, metadata: { name: 'a' }, spec: { template: { spec: { containers } } } };
};

describe("an image's full name", () => {
  const names = {
    busybox: 'docker.io/library/busybox:latest',
    'kindest/node:v1.34.3': 'docker.io/kindest/node:v1.34.3',
    'index.docker.io/node:22': 'docker.io/library/node:22',
    'localhost/a': 'localhost/a:latest',
    'mirror:5000/a/b': 'mirror:5000/a/b:latest',
    'my.app:1': 'docker.io/library/my.app:1',
    '[::1]:5000/a:1': '[::1]:5000/a:1',
    'r.io/a:1@sha256:9d': 'r.io/a@sha256:9d',
  };
  it('is the one that a runtime looks up', () => {
    expect(Object.keys(names).map(fullName)).to.deep.equal(Object.values(names));
  });

  it('is its own full name', () => {
    const image = fc.stringMatching(/^([a-z]{1,3}(\.io|:50)?\/){0,2}[a-z]{1,3}(:[a-z0-9.]{1,3})?(@sha256:[0-9]{2})?$/);
    fc.assert(
      fc.property(image, (name) => fullName(fullName(name)) === fullName(name)),
      { seed: 1 },
    );
  });
});

describe("a node's snapshotter", () => {
  it('is read from the configuration of containerd 1 and 2', () => {
    expect(snapshotterIn('  snapshotter = ""\n  snapshotter = "fuse-overlayfs"')).to.equal('fuse-overlayfs');
    expect(snapshotterIn("version = 4\n    snapshotter = 'native'\n  snapshotter = 'erofs'")).to.equal('native');
  });
});

describe('what a selection demands of a cluster', () => {
  const selected = (needs, pods = 1) => ({ scenario: { traits: { needs, pods } } });
  const objects = [
    withContainers('Deployment', [
      { image: 'a' },
      { image: 'b:1' },
      { image: 'c:1', imagePullPolicy: 'Always' },
      { image: 'd@sha256:9d', imagePullPolicy: 'Always' },
      { image: 'e', imagePullPolicy: 'Never' },
      { image: 'podlife-witness' },
    ]),
  ];

  it('has no image that its checks do not run', () => {
    const demand = demandOf([selected([], 4), selected(['cni'], 2)], { objects });
    expect(demand).to.deep.equal({ pods: 4, spareWorkers: 1, needsCsiImage: false, workloadImages: [] });
    expect(demandOf([selected(['csi'])]).needsCsiImage).to.equal(true);
  });

  it("has a workload's images, each with the policy that the API server would give it", () => {
    const { needsCsiImage, workloadImages } = demandOf([selected(['manifests'])], {
      objects,
      dataClients: { db: { image: 'client:1' } },
    });
    expect(needsCsiImage).to.equal(true);
    expect(workloadImages.map(({ name, pullPolicy }) => `${name} ${pullPolicy}`)).to.deep.equal([
      'a Always',
      'b:1 IfNotPresent',
      'c:1 Always',
      'd@sha256:9d IfNotPresent',
      'e Never',
      'client:1 IfNotPresent',
    ]);
  });

  it('is never more, of the built-in scenarios, than a shared cluster is made for', async () => {
    const scenarios = await loadCatalogue();
    expect(demandOf(scenarios.map((scenario) => ({ scenario }))).pods).to.be.within(2, usualDemand.pods);
  });

  it('is a fourth worker only for a run in which many scenarios need a node', async () => {
    const selection = (await loadCatalogue()).map((scenario) => ({ scenario }));
    const ofArea = selection.filter(({ scenario }) => scenario.area === 'volume');
    expect([selection, ofArea].map((each) => demandOf(each).spareWorkers)).to.deep.equal([2, 1]);
  });
});

describe('a failed pull', () => {
  const images = { failures: new Map([['node:22', 'docker cannot pull node:22.\n  toomanyrequests']]) };
  const stuck = 'Pending, not ready, driver is ErrImagePull: no such host';

  it('is an error, not a skip, and names the image, the cause and the fix', () => {
    const pull = (target, state) => () =>
      throwIfPullFailed({ target: { csiImage: 'node:22', ...target } }, 'csiImage', state);
    expect(pull({}, stuck))
      .to.throw(/node:22.*no such host\n.*pods\.pullSecrets.*--csi-image/)
      .with.property('name', 'Error');
    expect(pull({ images }, stuck)).to.throw(/toomanyrequests\nLog your engine in.*--csi-image/);
    expect(pull({ images }, 'Pending, not ready, driver is ContainerCreating')).not.to.throw();
  });

  it('is told of the workload whose image it is, and of no other', () => {
    const told = (image) => failedPullsOf({ target: { images } }, withContainers('Deployment', [{ image }])).join('\n');
    expect(told('node:22')).to.match(/toomanyrequests\n.*--load/);
    expect(told('other')).to.equal('');
  });
});
