export const docs = (page: string): string => `https://kubernetes.io/docs/${page}`;
export const kubernetes = (issue: number): string => `https://github.com/kubernetes/kubernetes/issues/${issue}`;
export const containerd = (issue: number): string => `https://github.com/containerd/containerd/issues/${issue}`;
export const kep = (folder: string): string => `https://github.com/kubernetes/enhancements/tree/master/keps/${folder}`;
export const cniSpec = (section: string): string =>
  `https://github.com/containernetworking/cni/blob/main/SPEC.md#${section}`;
export const criSpec = 'https://github.com/kubernetes/cri-api/blob/master/pkg/apis/runtime/v1/api.proto';
export const podLifecycle = (section: string): string => docs(`concepts/workloads/pods/pod-lifecycle/#${section}`);
export const nodeRestarts = (section: string): string => docs(`reference/node/what-happens-on-restart/#${section}`);
export const csiSpec = (section: string): string =>
  `https://github.com/container-storage-interface/spec/blob/master/spec.md#${section}`;
