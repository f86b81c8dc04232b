import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { parseCniConfig } from '../../../helpers/node/cni-config.js';
import { discoverLayout, flag, tomlStrings } from '../../../helpers/node/layout.js';

const check = (property) => fc.assert(property, { seed: 1 });
const path = fc.stringMatching(/^\/[\w ./=#[\],-]{0,20}$/);
const binKeys = ['bin_dir', 'bin_dirs', 'plugin_dirs'];
const confKeys = ['conf_dir', 'network_dir'];

describe('flag', () => {
  it('gives the last value, in either form, whatever stands around it', () => {
    const others = fc.array(fc.constantFrom('--config-dir=/d', '--kubeconfig=/k', '--v', '2', '--x=--config=/no'));
    const given = fc.array(fc.tuple(others, path, fc.boolean()));
    check(
      fc.property(given, others, (flags, rest) => {
        const args = flags.flatMap(([before, value, joined]) => [
          ...before,
          ...(joined ? [`--config=${value}`] : ['--config', value]),
        ]);
        expect(flag(['kubelet', ...args, ...rest], 'config')).to.equal(flags.at(-1)?.[1]);
      }),
    );
  });
});

describe('tomlStrings', () => {
  const dumps = {
    'containerd 1.7': `[plugins."io.containerd.grpc.v1.cri".cni]\n  bin_dir = "/a"\n  conf_dir = "/c"\n[runtimes.runc]\n  cni_conf_dir = "/no"\n`,
    'containerd 2.2': `[plugins.'io.containerd.cri.v1.runtime'.cni]\n  bin_dir = ''\n  bin_dirs = ['/a']\n  conf_dir = '/c'\n`,
    'CRI-O': `[crio.network]\n# network_dir = "/no"\nnetwork_dir = "/c"\n\n# plugin_dirs = [\n# \t"/no",\n# ]\nplugin_dirs = [\n\t"/a",\n]\n`,
  };
  for (const [runtime, dump] of Object.entries(dumps)) {
    it(`reads a dump in the form of ${runtime}'s`, () => {
      expect([tomlStrings(dump, binKeys), tomlStrings(dump, confKeys)]).to.deep.equal([['/a'], ['/c']]);
    });
  }

  it('gives back any list of paths', () => {
    check(
      fc.property(fc.array(path), fc.constantFrom('"', "'"), fc.constantFrom(' ', '\n\t'), (paths, mark, gap) => {
        const list = paths.map((each) => `${gap}${mark}${each}${mark}`).join(',');
        expect(tomlStrings(`a = ["/no"]\n  bin_dirs = [${list}${gap}]\nb = "/no"\n`, binKeys)).to.deep.equal(paths);
      }),
    );
  });
});

describe('discoverLayout', () => {
  const nodeWith = (daemons, outputs) => {
    const run = async (command) => outputs[command.join(' ')] ?? '';
    const script = async (_name, names) => (names.map((name) => daemons[name]).find(Boolean) ?? []).join('\n');
    return { run, script, attempt: async (command) => ({ stdout: await run(command) }) };
  };

  it('lets drop-ins override the file, and flags both', async () => {
    const kubelet = [
      '1',
      'kubelet.service',
      'kubelet',
      '--config',
      '/k',
      '--config-dir=/d',
      '--container-runtime-endpoint=unix:///flag',
    ];
    const node = nodeWith(
      { kubelet },
      {
        'cat /k': 'staticPodPath: /file\ncontainerRuntimeEndpoint: unix:///file\nshutdownGracePeriod: 9s',
        'find /d -name *.conf': '/d/2.conf\n/d/1.conf\n',
        'cat /d/1.conf': 'staticPodPath: /one',
        'cat /d/2.conf': '{"staticPodPath": ""}',
      },
    );
    const layout = await discoverLayout(node, { kubeletRoot: '/given', cniConfig: undefined });
    expect(layout).to.include({
      staticPods: undefined,
      runtimeSocket: '/flag',
      shutdownGracePeriod: '9s',
      kubeletRoot: '/given',
      cniConfig: '/etc/cni/net.d',
    });
  });

  it('reads the file that containerd was started with', async () => {
    const node = nodeWith(
      { containerd: ['2', '', 'containerd', '-c', '/t'] },
      { 'containerd --config /t config dump': 'conf_dir = "/c"' },
    );
    expect((await discoverLayout(node)).cniConfig).to.equal('/c');
  });

  describe('on k3s', () => {
    const daemons = {
      'k3s-agent': ['7', 'k3s-agent.service', '/usr/local/bin/k3s agent'],
      containerd: ['2', 'containerd.service', 'containerd'],
    };
    const toml = 'bin_dir = "/k3s/bin"\nconf_dir = "/k3s/net.d"';
    const other = { 'containerd config dump': 'conf_dir = "/other"' };
    const dropIn = (text) => ({
      'readlink /proc/7/exe': '/srv/k/data/0a1b/bin/k3s\n',
      'find /srv/k/agent/etc/kubelet.conf.d -name *.conf': '/00.conf\n',
      'cat /00.conf': text,
      'cat /srv/k/agent/etc/containerd/config.toml': toml,
      ...other,
    });

    it("takes its own paths and not another containerd's, and offers no daemon to restart or cut off", async () => {
      const node = nodeWith(daemons, { 'cat /var/lib/rancher/k3s/agent/etc/containerd/config.toml': toml, ...other });
      expect(await discoverLayout(node)).to.deep.include({
        runtimeSocket: '/run/k3s/containerd/containerd.sock',
        staticPods: '/var/lib/rancher/k3s/agent/pod-manifests',
        cniConfig: '/k3s/net.d',
        cniBin: ['/k3s/bin'],
        kubeletUnit: 'k3s-agent.service',
        runtimeUnit: undefined,
        kubeletKubeconfig: undefined,
      });
    });

    it("finds a moved data folder, and the kubelet's configuration in it", async () => {
      const config = 'containerRuntimeEndpoint: unix:///run/k3s/containerd/containerd.sock\nshutdownGracePeriod: 30s';
      expect(await discoverLayout(nodeWith(daemons, dropIn(config)))).to.include({
        staticPods: '/srv/k/agent/pod-manifests',
        cniConfig: '/k3s/net.d',
        shutdownGracePeriod: '30s',
      });
    });

    it('asks a runtime that is not its own', async () => {
      const node = nodeWith(daemons, dropIn('containerRuntimeEndpoint: unix:///other.sock'));
      expect(await discoverLayout(node)).to.include({ runtimeSocket: '/other.sock', cniConfig: '/other' });
    });

    it('is not considered where a kubelet runs', async () => {
      const node = nodeWith({ ...daemons, kubelet: ['1', 'kubelet.service', 'kubelet'] }, other);
      expect(await discoverLayout(node)).to.include({ cniConfig: '/other', runtimeUnit: 'containerd.service' });
    });
  });
});

describe('parseCniConfig', () => {
  it("gives any list's plugins in order, and host-local's folder", () => {
    const word = fc.stringMatching(/^[a-z-]{1,8}$/);
    const ipam = fc.record(
      { type: fc.constantFrom('host-local', 'calico-ipam'), dataDir: path },
      { requiredKeys: ['type'] },
    );
    check(
      fc.property(word, fc.array(word, { minLength: 1 }), ipam, (name, types, ipam) => {
        const plugins = types.map((type, index) => (index === 0 ? { type, ipam } : { type }));
        const parsed = parseCniConfig('f', JSON.stringify({ name, plugins }));
        expect(parsed.plugins).to.deep.equal(types);
        expect(parsed.leases).to.equal(
          ipam.type === 'host-local' ? `${ipam.dataDir ?? '/var/lib/cni/networks'}/${name}` : undefined,
        );
      }),
    );
  });

  it('reads a file with a single plugin, and takes an empty dataDir for the default', () => {
    const text = '{"name": "n", "type": "bridge", "ipam": {"type": "host-local", "dataDir": ""}}';
    expect(parseCniConfig('f', text)).to.deep.include({ plugins: ['bridge'], leases: '/var/lib/cni/networks/n' });
  });

  it("takes no later plugin's leases for the pod's, whether it is enabled or not", () => {
    const ipam = { type: 'host-local', dataDir: '/run/egress' };
    const leasesOf = (...plugins) => parseCniConfig('f', JSON.stringify({ name: 'n', plugins })).leases;
    for (const enabled of ['false', 'true'])
      expect(leasesOf({ type: 'aws-cni' }, { type: 'egress-cni', enabled, ipam })).to.equal(undefined);
    expect(leasesOf({ type: 'loopback' }, { type: 'bridge', ipam })).to.equal('/run/egress/n');
  });

  it("finds the leases of flannel, and of the plugin that Multus's own file names", () => {
    const parsed = (network) => parseCniConfig('f', JSON.stringify(network));
    const flannel = { name: 'cbr0', plugins: [{ type: 'flannel' }, { type: 'portmap' }] };
    const leases = '/var/lib/cni/networks/cbr0';
    expect(parsed(flannel).leases).to.equal(leases);
    expect(parsed({ name: 'n', type: 'flannel', ipam: { type: 'dhcp' } }).leases).to.equal(undefined);
    const multus = { type: 'multus', delegates: [flannel] };
    for (const network of [
      { name: 'm', ...multus },
      { name: 'm', plugins: [multus] },
    ])
      expect(parsed(network)).to.deep.include({ plugins: ['multus'], leases });
    for (const more of [{ clusterNetwork: '/host/10.conf' }, { delegates: 'odd' }, { delegates: [1] }])
      expect(parsed({ name: 'm', type: 'multus-shim', ...more }).leases).to.equal(undefined);
  });

  it('names a file that is no configuration, without quoting it', () => {
    for (const text of ['', 'null', '{"token": secret}', '{"plugins": 1}']) {
      expect(() => parseCniConfig('/10.conf', text)).to.throw(/^\/10\.conf is not a CNI configuration\.$/);
    }
  });
});
