/** What rules must know of particular network plugins and runtimes. */

/**
 * CNI binaries that only pass calls on, to a plugin whose own calls podlife does not record. Multus's shim answers every
 * DEL with success, and Multus itself passes on no DEL once it has forgotten the pod.
 */
export const delegatingPlugins = ['multus', 'multus-shim'];
