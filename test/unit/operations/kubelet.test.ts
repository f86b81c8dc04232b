import { expect } from 'chai';
import { withSettings } from '../../../helpers/operations/kubelet.js';

describe("a kubelet's changed configuration", () => {
  it('keeps the types that the kubelet would have read', () => {
    const changed = withSettings('rotateCertificates: yes\nclusterDomain: "no"\nmaxPods: 110\n', { maxPods: 9 });
    expect(changed).to.equal('rotateCertificates: true\nclusterDomain: "no"\nmaxPods: 9\n');
  });
});
