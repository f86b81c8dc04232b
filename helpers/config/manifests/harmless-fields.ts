/** The fields that a copy keeps on a user's cluster. Whatever is not here, such as a field of a later release, is left out. */
import type { KubeObject } from '../../kube/objects.js';
import { isMapping } from '../json-schema.js';

/** `true` keeps all that is under a key. Of a list, it speaks of each item. */
type Fields = true | { [key: string]: Fields | undefined };

const all = (...lists: string[]): Record<string, Fields> =>
  Object.fromEntries(lists.flatMap((names) => names.split(' ')).map((name) => [name, true]));

const identity = { ...all('runAsUser runAsGroup runAsNonRoot seccompProfile'), seLinuxOptions: all('level') };
const container: Fields = {
  ...all(
    'name image imagePullPolicy command args workingDir env envFrom stdin stdinOnce tty',
    'restartPolicy restartPolicyRules resizePolicy terminationMessagePath terminationMessagePolicy',
    'livenessProbe readinessProbe startupProbe lifecycle volumeDevices',
  ),
  ports: all('name containerPort protocol'),
  resources: all('requests limits'),
  volumeMounts: all('name mountPath subPath subPathExpr readOnly recursiveReadOnly'),
  securityContext: { ...identity, ...all('allowPrivilegeEscalation capabilities readOnlyRootFilesystem') },
};
/** With no `dataSource`, which would fill it with someone's data. */
const claimSpec = all('accessModes resources storageClassName volumeMode');
/** With no `namespaces`: a term binds the pods that it names too, and could keep them off a node. */
const affinityTerm = all('labelSelector topologyKey matchLabelKeys mismatchLabelKeys');
const podAffinity: Fields = {
  requiredDuringSchedulingIgnoredDuringExecution: affinityTerm,
  preferredDuringSchedulingIgnoredDuringExecution: { weight: true, podAffinityTerm: affinityTerm },
};
const podSpec: Fields = {
  ...all(
    'restartPolicy terminationGracePeriodSeconds activeDeadlineSeconds resources os runtimeClassName',
    'serviceAccountName serviceAccount automountServiceAccountToken imagePullSecrets enableServiceLinks',
    'hostname hostnameOverride subdomain setHostnameAsFQDN hostAliases dnsPolicy dnsConfig',
    'nodeSelector tolerations topologySpreadConstraints shareProcessNamespace hostUsers',
  ),
  containers: container,
  initContainers: container,
  affinity: { nodeAffinity: true, podAffinity, podAntiAffinity: podAffinity },
  // The kubelet admits only the sysctls that are the pod's own, or that the node's owner has allowed.
  securityContext: {
    ...identity,
    ...all('fsGroup fsGroupChangePolicy supplementalGroups supplementalGroupsPolicy sysctls'),
  },
  volumes: {
    ...all('name configMap secret downwardAPI emptyDir image persistentVolumeClaim'),
    projected: {
      defaultMode: true,
      sources: all('configMap secret downwardAPI serviceAccountToken clusterTrustBundle'),
    },
    ephemeral: { volumeClaimTemplate: { spec: claimSpec } },
  },
};
/** `labels.ts` sees to the metadata. */
const template: Fields = { metadata: true, spec: podSpec };
const controller = { ...all('selector minReadySeconds revisionHistoryLimit'), template };

const specs: Record<string, Fields | undefined> = {
  Pod: podSpec,
  Deployment: { ...controller, ...all('replicas strategy paused progressDeadlineSeconds') },
  ReplicaSet: { ...controller, replicas: true },
  DaemonSet: { ...controller, updateStrategy: true },
  StatefulSet: {
    ...controller,
    ...all('replicas serviceName podManagementPolicy updateStrategy ordinals persistentVolumeClaimRetentionPolicy'),
    volumeClaimTemplates: {
      ...all('apiVersion kind status'),
      metadata: all('name creationTimestamp'),
      spec: claimSpec,
    },
  },
  Job: {
    template,
    ...all(
      'parallelism completions completionMode suspend activeDeadlineSeconds ttlSecondsAfterFinished',
      'backoffLimit backoffLimitPerIndex maxFailedIndexes podFailurePolicy successPolicy podReplacementPolicy',
    ),
  },
  PersistentVolumeClaim: claimSpec,
};

/** Removes the others, and gives the paths of those that said anything. `reach.ts` has vetted the kinds that are not listed. */
export function keepHarmlessFields(object: KubeObject): string[] {
  return [...new Set(prune((object as { spec?: unknown }).spec, specs[object.kind] ?? true))];
}

function prune(value: unknown, fields: Fields): string[] {
  if (fields === true) return [];
  if (Array.isArray(value)) return value.flatMap((item) => prune(item, fields));
  return Object.entries(isMapping(value) ? value : {}).flatMap(([key, item]) => {
    const inner = Object.hasOwn(fields, key) ? fields[key] : undefined;
    if (inner) return prune(item, inner).map((path) => (/^(template|spec)$/.test(key) ? path : `${key}.${path}`));
    Reflect.deleteProperty(value as object, key);
    const isDefault = !item || item === 'default-scheduler' || ['{}', '[]'].includes(JSON.stringify(item));
    return isDefault ? [] : key;
  });
}
