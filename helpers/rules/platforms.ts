/** What rules must know of particular network plugins and runtimes. */

/**
 * CNI binaries that only pass calls on, to a plugin whose own calls podlife does not record. Multus's shim answers every
 * DEL with success, and Multus itself passes on no DEL once it has forgotten the pod.
 */
export const delegatingPlugins = ['multus', 'multus-shim'];

/** How a host-port rule names its pod: portmap's IPv4 and IPv6, then CRI-O's nftables maps and its hairpin set. */
export const hostPortRuleForms = [' ADDRESS:', '[ADDRESS]:', ' : ADDRESS . ', ' ADDRESS . ADDRESS '];

/** The iptables chains that belong to one pod: portmap's and CRI-O's. */
export const hostPortChainPrefixes = ['CNI-DN-', 'KUBE-HP-'];
