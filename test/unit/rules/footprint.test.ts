import { expect } from 'chai';
import { describe, it } from 'mocha';
import { footprintOf } from '../../../helpers/rules/footprint.js';

describe("a pod's footprint", () => {
  const own = [
    'lease 10.0.0.5 of abc',
    'interface 7 veth1 into cni-1',
    'route 10.0.0.5 dev veth1',
    'netns cni-1',
    'rule -A CNI-HOSTPORT-DNAT -p tcp -m multiport --dports 20001 -j CNI-DN-1',
    'rule -A CNI-DN-1 -p tcp --dport 20001 -j DNAT --to-destination 10.0.0.5:8080',
  ];
  const others = [
    'lease 10.0.0.50 of def',
    'interface 70 veth10 into cni-10',
    'route 10.0.0.0/24 dev cni0',
    'netns cni-10',
    'rule -A CNI-DN-10 -j DNAT --to-destination 10.0.0.50:8080',
  ];

  it('is its own lease, interface, route, netns and rules', () => {
    expect(footprintOf({ address: '10.0.0.5', peerLink: 7 }, [...others, ...own])).to.deep.equal(own);
  });

  it('is empty if nothing on the node can be traced to it', () =>
    expect(footprintOf({}, [...others, ...own])).to.deep.equal([]));
});
