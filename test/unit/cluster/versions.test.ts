import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { defaultKubernetesVersion, kindestNode, parseVersion } from '../../../helpers/cluster/versions.js';
import { Refusal } from '../../../helpers/support/exit.js';

describe('Kubernetes versions', () => {
  it('reads a release with or without its v, and refuses one below 1.22', () => {
    const release = fc.tuple(fc.constantFrom('', 'v', ' V'), fc.nat(60), fc.nat(30));
    const property = fc.property(release, ([prefix, minor, patch]) => {
      const read = () => parseVersion(`${prefix}1.${minor}.${patch}`);
      if (minor >= 22) expect(read()).to.equal(`1.${minor}.${patch}`);
      else expect(read).to.throw(Refusal, 'too old');
    });
    fc.assert(property, { seed: 1 });
  });

  for (const typed of ['', '1.34', 'latest', '1.34.x', '1.034.3', '1.34.3-rc.1', '2.0.0', '../1.34.3', '1.34.3 a']) {
    it(`refuses "${typed}"`, () => expect(() => parseVersion(typed)).to.throw(Refusal, 'all three numbers'));
  }

  it('pins the default node image by digest, and an unlisted one by tag', () => {
    expect(kindestNode(defaultKubernetesVersion)).to.match(/^kindest\/node:v1\.34\.3@sha256:[0-9a-f]{64}$/);
    expect(kindestNode('1.29.2')).to.equal('kindest/node:v1.29.2');
  });
});
