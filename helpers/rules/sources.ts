/** Links to what was promised. */
export const docs = (page: string): string => `https://kubernetes.io/docs/${page}`;
export const podLifecycle = (section: string): string => docs(`concepts/workloads/pods/pod-lifecycle/#${section}`);
export const kubernetes = (issue: number): string => `https://github.com/kubernetes/kubernetes/issues/${issue}`;
