/** What differs by runtime, network plugin or distribution, as data. Each entry names the source that it was read from. */

/** Runtimes, by the name of their process, with the arguments and keys that give their CNI folders. */
export const runtimes = {
  crio: { printConfig: ['config'], cniConfig: ['network_dir'], cniBin: ['plugin_dirs'] },
  containerd: { printConfig: ['config', 'dump'], cniConfig: ['conf_dir'], cniBin: ['bin_dir', 'bin_dirs'] },
};

/** For what a node's daemons do not say. */
export const defaultPaths = {
  kubeletRoot: '/var/lib/kubelet',
  runtimeSocket: '/run/containerd/containerd.sock',
  cniConfig: '/etc/cni/net.d',
  cniBin: '/opt/cni/bin',
  leases: '/var/lib/cni/networks',
};

/** What kubelets and runtimes say when a network teardown or an unmount fails, as `grep -Ei` and JavaScript both read it. */
export const teardownErrorWordings = [
  'failed to (destroy network|remove network namespace)',
  'failed to [\\\\"]*tear ?down',
  'teardown ?network ?error',
  // CRI-O, server/sandbox_network.go
  'teardown failed',
  'error (deleting|removing|while removing).* network',
  'Unmount(Volume\\.(TearDown|NewUnmounter)|Device(\\.NewDeviceUnmounter)?) failed',
];

/**
 * CNI binaries that only pass calls on, to a plugin whose own calls podlife does not record. Multus's shim answers every
 * DEL with success (pkg/server/api/shim.go), and Multus itself passes on no DEL once both its cache and the pod are gone
 * (pkg/multus/multus.go).
 */
export const delegatingPlugins = ['multus', 'multus-shim'];

/** Where nftables has host ports: as portmap's rules, and as the elements of CRI-O's maps and set. */
export const hostPortTables = { rules: 'cni_hostport', elements: 'crio-hostports' };

/** How a host-port rule names its pod. From portmap, and from CRI-O's internal/hostport. */
export const hostPortRuleForms = [
  // A DNAT, in either backend
  ' ADDRESS:',
  '[ADDRESS]:',
  // portmap's nftables backend: its DNAT as first released, and its hairpin
  ' to ADDRESS . ',
  ' daddr ADDRESS masquerade',
  // CRI-O's nftables maps and hairpin set
  ' : ADDRESS . ',
  ' ADDRESS . ADDRESS ',
  // CRI-O's iptables hairpin
  ' -s ADDRESS/32 -d ADDRESS/32 ',
  ' -s ADDRESS/128 -d ADDRESS/128 ',
];

/** The iptables chains that belong to one pod: portmap's, and CRI-O's two. */
export const hostPortChainPrefixes = ['CNI-DN-', 'KUBE-HP-', 'CRIO-MASQ-'];

/**
 * Why a runtime breaks a guarantee, where no open upstream bug makes that a known issue. The verdict stays `fail`.
 * `runtime` is as in a known issue.
 */
export const runtimeCauses = [
  {
    runtime: 'cri-o ~1.32.8 || >=1.33.4',
    symptoms: {
      'teardown.del-retried': /[1-9]\d* of \d+ sandboxes with no DEL that succeeded/,
      'teardown.failed-add': /the runtime never sent another DEL/,
    } as Partial<Record<string, RegExp>>,
    cause:
      "CRI-O marks a sandbox's network as stopped after one failed DEL, and sends no other (networkStop, in server/sandbox_network.go).",
  },
];

/** A distribution whose kubelet is part of another process, which hides its arguments. Relative paths are in its data folder. */
export const k3s = {
  processes: ['k3s-server', 'k3s-agent', 'k3s'],
  /** It unpacks itself into its data folder (cmd/k3s/main.go). */
  dataFolderInProgram: /^(\/.+)\/data\/[^/]+\/bin\/[^/]+$/,
  dataFolder: '/var/lib/rancher/k3s',
  // pkg/agent/config/config.go and config_linux.go
  kubeletConfigs: 'agent/etc/kubelet.conf.d',
  staticPods: 'agent/pod-manifests',
  runtimeConfig: 'agent/etc/containerd/config.toml',
  runtimeSocket: '/run/k3s/containerd/containerd.sock',
};

/** The allocator of a plugin whose configuration names none. From flannel_linux.go, in flannel's CNI plugin. */
export const impliedAllocators: Partial<Record<string, string>> = { flannel: 'host-local' };

/**
 * OpenShift admits a pod under an SCC that its creator or its service account may use, and a controller may use none
 * that allows a host path (sccadmission, in apiserver-library-go). Of those that it ships, a witness needs `privileged`
 * to have a host path, its own SELinux type and a seccomp profile together (cluster-kube-apiserver-operator's manifests).
 */
export const openShift = { apiGroup: 'security.openshift.io', sccRole: 'system:openshift:scc:privileged' };
