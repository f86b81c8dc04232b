import validRange from 'semver/ranges/valid.js';
import { z } from 'zod';
import { type Disruption, disruptions } from '../history/operations.js';

export { type Disruption, disruptions };

const text = z.string().min(1);
const list = z.array(text);
const path = z.string().regex(/^\//, 'must be an absolute path on the node');
const seconds = z.number().positive().max(3600);
const command = z.array(text).min(1);
const range = text.refine((value) => validRange(value) !== null, 'must be a version range, such as ">=1.33 <1.35"');

function compiles(pattern: string): boolean {
  try {
    return new RegExp(pattern) instanceof RegExp;
  } catch {
    return false;
  }
}

const addressRange = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);
export const isAddressRange = (target: string): boolean => addressRange.safeParse(target).success;
const egressTarget = text.refine(
  (target) => isAddressRange(target) || /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(target),
  'must be a namespace, an address range such as 10.2.0.0/16, or all',
);

export const knownIssueSchema = z.strictObject({
  check: text.describe('The id of the check.'),
  kubernetes: range.optional().describe("The API server's releases that are affected, as a semver range."),
  kubelet: range.optional().describe("The kubelet's releases that are affected, as a semver range."),
  runtime: text
    .refine(
      (value) => /^[a-z][\w-]*( |$)/.test(value) && validRange(value.replace(/^\S+/, '')) !== null,
      'must be a name, then optionally a range, such as "containerd <2.2"',
    )
    .optional()
    .describe('The runtime affected: its name, then optionally a semver range.'),
  symptom: text
    .refine(compiles, 'must be a regular expression')
    .describe("A regular expression that the failure's message must match."),
  intermittent: z.boolean().optional().describe('It is a race, so a pass is not remarked on.'),
  reason: text.describe('Why it is accepted.'),
  link: z.url({ protocol: /^https?$/ }).optional(),
});

const toleration = z.strictObject({
  key: z.string().optional(),
  operator: z.enum(['Exists', 'Equal']).optional(),
  value: z.string().optional(),
  effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']).optional(),
  tolerationSeconds: z.int().optional(),
});

const keyRef = z.strictObject({ name: text, key: text }).optional();
const dataClient = z
  .strictObject({
    workload: z
      .string()
      .regex(/^\w+\/[^\s/]+$/, 'must be KIND/NAME, such as StatefulSet/db')
      .describe('KIND/NAME of the workload that keeps the data.'),
    recipe: z.enum(['postgresql', 'redis', 'etcd']).optional().describe('Supplies the commands.'),
    image: text.optional().describe("Has sh, sleep and timeout. By default the workload's own."),
    write: text
      .optional()
      .describe('A shell command that stores $ID, and exits with 0 only once that is acknowledged.'),
    list: text.optional().describe('A shell command that prints every stored id, and fails if it cannot.'),
    env: z
      .array(
        z.strictObject({
          name: text,
          value: z.string().optional(),
          valueFrom: z.strictObject({ secretKeyRef: keyRef, configMapKeyRef: keyRef }).optional(),
        }),
      )
      .default([])
      .describe('As for a container.'),
  })
  .refine(({ recipe, write, list: lists }) => recipe ?? (write && lists), 'needs a recipe, or both write and list');

/** The flags of `run`, by the same names in camel case, then what only a file can hold. */
export const settingsSchema = z.strictObject({
  kubernetesVersion: text.optional().describe('The release of a new kind cluster.'),
  image: text.optional().describe('The node image of a new kind cluster.'),
  kindConfig: text.optional().describe('A kind configuration file.'),
  setup: text.optional().describe('A shell command to run once a new cluster exists, with KUBECONFIG set.'),
  engine: z.enum(['docker', 'podman', 'private']).optional(),
  runtime: z.enum(['containerd-1', 'containerd-2']).optional().describe("The runtime of the private engine's nodes."),
  load: list.default([]).describe('Images for its nodes: names in your Docker or Podman, or archives.'),
  keep: z.boolean().default(false).describe('Leave the new cluster running.'),

  context: text.optional().describe('Test this existing cluster.'),
  inCluster: z
    .boolean()
    .default(false)
    .describe("Test the cluster that podlife runs in, as its pod's service account."),
  kubeconfig: text.optional(),
  nodeDriver: z.enum(['container', 'ssh', 'pod', 'command', 'none']).optional(),
  allowDisruption: z
    .union([z.boolean(), z.array(z.enum(disruptions))], `must be true, false or a list of ${disruptions.join(', ')}`)
    .default(false),
  nodes: text.optional().describe('A label selector for the nodes to use and disrupt.'),
  drain: z.boolean().default(false).describe('Drain a node before restarting or rebooting it.'),
  dryRun: z.boolean().default(false),

  quick: z.boolean().default(false).describe('Run only a few checks and the invariants, for a pull request.'),
  only: list.default([]).describe('Globs on check ids.'),
  skip: list.default([]).describe('Globs on check ids.'),
  require: list.default([]).describe('Checks that must not be skipped.'),
  suite: list.default([]).describe('Files with your own scenarios.'),
  workload: list.default([]).describe('Your own manifests: files, folders, or - for standard input.'),
  leaveOut: list.default([]).describe('Globs on KIND or KIND/NAME, for objects of those manifests.'),
  allowEgress: z
    .array(egressTarget)
    .default([])
    .describe('What a copy of those manifests may reach beside itself: namespaces, address ranges, or all.'),
  out: text.optional().describe('The run folder.'),
  keepRuns: z
    .int()
    .min(1)
    .optional()
    .describe('Remove the oldest run folders in podlife-runs, so that this many stay.'),
  summary: text.optional().describe('A file to append a Markdown summary of the run to.'),
  baseline: text.optional().describe('An earlier run folder to compare with.'),
  witnessImage: text.optional().describe('A busybox image.'),
  csiImage: text.optional().describe("A Node.js image, for podlife's CSI driver."),
  storageClass: text.optional(),
  repeat: z.int().min(1).max(1000).default(1),
  concurrency: z.int().min(1).default(64).describe('The most scenarios at once.'),
  shard: z
    .string()
    .regex(/^[1-9]\d*\/[1-9]\d*$/, { error: 'must be I/N, such as 1/3', abort: true })
    .refine((shard) => Number(shard.split('/')[0]) <= Number(shard.split('/')[1]), 'I must not be more than N')
    .optional(),
  seed: z
    .int()
    .min(0)
    .max(2 ** 31 - 1)
    .optional(),
  strict: z.boolean().default(false).describe('Count known issues as failures.'),

  ports: z
    .array(
      z.strictObject({
        service: text,
        port: z.int().min(1).max(65_535).optional().describe("The Service's port. Without it, all of them."),
        protocol: z.enum(['http', 'https', 'tcp', 'none']).optional(),
        path: z
          .string()
          .regex(/^\/[!-~]*$/, 'must begin with / and have no space')
          .optional(),
      }),
    )
    .default([])
    .describe('How to send requests to the Services of your own manifests.'),
  dataClients: z
    .array(dataClient)
    .default([])
    .describe('How to write to a workload of your own manifests and read back from it, for its keeps-data check.'),
  budgets: z
    .strictObject({
      start: seconds.default(120).describe('For a pod to start, image pull and volume included.'),
      removal: seconds.default(75).describe('For an object or an address to go once its process has.'),
      boot: seconds.default(300).describe('For a node to go down, and again to come back.'),
      recovery: seconds.default(120).describe('For pods and their network to work again after a disruption.'),
    })
    .prefault({})
    .describe('Seconds that the cluster is given for what Kubernetes promises no deadline for.'),
  pods: z
    .strictObject({
      pullSecrets: z
        .array(z.string().regex(/^[^/]+\/[^/]+$/, 'must be NAMESPACE/NAME'))
        .default([])
        .describe("Secrets to copy into podlife's namespaces."),
      tolerations: z.array(toleration).default([]),
      nodeSelector: z.record(text, z.string()).default({}),
    })
    .prefault({}),
  paths: z
    .strictObject({
      kubeletRoot: path.optional(),
      staticPods: path.optional(),
      runtimeSocket: path.optional(),
      cniConfig: path.optional().describe('The folder of CNI configuration files.'),
      cniBin: z.array(path).min(1).optional().describe('The folders of CNI binaries.'),
    })
    .default({})
    .describe('Overrides what podlife discovers on each node.'),
  ssh: z
    .strictObject({
      host: text
        .default('{address}')
        .describe("What to connect to. {node} is the node's name and {address} its internal address."),
      user: text.optional(),
      options: list.default([]).describe('More arguments for ssh.'),
      sudo: z.boolean().default(true).describe('Use sudo, unless the login is root.'),
    })
    .prefault({}),
  command: z
    .strictObject({
      exec: command.describe('Gives a root shell on {node}: "bash" is appended, and stdin must reach it.'),
      reboot: command.optional().describe('Reboots {node} cleanly.'),
      reset: command.optional().describe('Cuts the power of {node} and starts it again.'),
    })
    .optional(),
  knownIssues: z
    .array(
      knownIssueSchema.extend({
        expires: z.iso.date('must be a date, as YYYY-MM-DD').describe('The last day on which it applies.'),
      }),
    )
    .default([]),
});

export type Settings = z.output<typeof settingsSchema>;
export type DataClientSettings = Settings['dataClients'][number];
