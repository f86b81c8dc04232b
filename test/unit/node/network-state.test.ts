import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { defaultWitnessImage } from '../../../helpers/cluster/versions.js';
import { manifestText } from '../../../helpers/kube/manifest.js';
import { teardownErrorPattern } from '../../../helpers/observers/teardown-errors.js';
import { hostPortTables } from '../../../helpers/platforms/index.js';
import { footprintOf } from '../../../helpers/rules/footprint.js';
import { useScratch } from '../cluster/fixture.js';
import { onLinux } from './local-node.js';

(onLinux ? describe : describe.skip)('a CRI-O node', () => {
  const path = useScratch();

  /** Every tool that the script asks is a mock, which prints what is given for its command line. */
  function stateWith(outputs) {
    for (const tool of ['ip', 'nft', 'iptables-save', 'ip6tables-save'])
      writeFileSync(path(tool), '#!/bin/sh\ncat "$0 $*" 2>/dev/null\n', { mode: 0o700 });
    for (const [command, output] of Object.entries(outputs)) writeFileSync(path(command), output);
    const env = { PATH: `${path()}:${process.env.PATH}` };
    return execFileSync(
      'bash',
      ['-c', manifestText('node/network-state.sh'), 'state', '', hostPortTables.rules, hostPortTables.elements],
      {
        env,
        encoding: 'utf8',
        stdio: ['ignore', 'pipe', 'pipe'],
      },
    ).split('\n');
  }

  const port = (address) => `tcp . 20001 comment "POD" : ${address} . 8080`;
  const hairpin = (address) => `${address} . ${address} comment "POD"`;
  const elements = (form, addresses) => `\t\telements = { ${addresses.map(form).join(',\n\t\t\t     ')} }`;
  const table = (...addresses) =>
    [
      'table ip crio-hostports {',
      '\tmap hostports {',
      '\t\ttype inet_proto . inet_service : ipv4_addr . inet_service',
      elements(port, addresses),
      '\t}',
      '\tset hairpins {',
      elements(hairpin, addresses),
      '\t}',
      '}\n',
    ].join('\n');

  for (const [family, address, other] of [
    ['ip', '10.0.0.5', '10.0.0.50'],
    ['ip6', 'fd00::5', 'fd00::50'],
  ]) {
    it(`shows a pod's ${family} elements as the same lines wherever they stand`, () => {
      for (const addresses of [[address], [address, other], [other, address], [other, address, other]]) {
        const state = stateWith({ [`nft list table ${family} crio-hostports`]: table(...addresses) });
        expect(footprintOf({ address }, state)).to.deep.equal([`rule ${port(address)}`, `rule ${hairpin(address)}`]);
      }
    });
  }

  it("shows its iptables chains, and none of kube-proxy's", () => {
    const own = ['-A KUBE-HOSTPORTS -j KUBE-HP-A', '-A KUBE-HP-A -j DNAT --to-destination 10.0.0.5:8080'];
    const rules = [...own, '-A KUBE-SEP-B -j DNAT --to-destination 10.0.0.5:8080', ''].join('\n');
    const state = stateWith({ 'iptables-save -t nat': rules });
    expect(footprintOf({ address: '10.0.0.5' }, state)).to.deep.equal(own.map((rule) => `rule ${rule}`));
  });

  it('shows its iptables hairpin chain', () => {
    const chain = (name, address) => [
      `-A CRIO-HOSTPORTS-MASQ -j CRIO-MASQ-${name}`,
      `-A CRIO-MASQ-${name} -s ${address}/32 -d ${address}/32 -p tcp -j MASQUERADE`,
    ];
    const rules = [...chain('A', '10.0.0.5'), ...chain('B', '10.0.0.50'), ''].join('\n');
    const state = stateWith({ 'iptables-save -t nat': rules });
    expect(footprintOf({ address: '10.0.0.5' }, state)).to.deep.equal(
      chain('A', '10.0.0.5').map((rule) => `rule ${rule}`),
    );
  });

  for (const [family, address, host] of [
    ['ip', '10.0.0.5', (text) => text],
    ['ip6', 'fd00::5', (text) => `[${text}]`],
  ] as const) {
    it(`shows portmap's ${family} rules in nftables too`, () => {
      const rulesOf = (pod) => [
        `tcp dport 20001 dnat to ${host(pod)}:8080 comment "POD"`,
        `tcp dport 20001 dnat ${family} addr . port to ${pod} . 8080 comment "POD"`,
        `${family} saddr ${pod} ${family} daddr ${pod} masquerade comment "POD"`,
      ];
      const listing = [...rulesOf(`${address}0`), ...rulesOf(address)].map((rule) => `\t\t${rule}\n`).join('');
      const state = stateWith({ [`nft list table ${family} cni_hostport`]: listing });
      expect(footprintOf({ address }, state)).to.deep.equal(rulesOf(address).map((rule) => `rule ${rule}`));
    });
  }

  it('has its teardown error recognised', () =>
    expect('network teardown failed for pod sandbox a(b): c').to.match(new RegExp(teardownErrorPattern, 'i')));

  it('is given a witness image that names its registry', () => expect(defaultWitnessImage).to.match(/^docker\.io\//));
});
