/** Turns what an attempt made into objects that need nothing of podlife's. */
import { stringify } from 'yaml';
import { containersOf } from '../../config/manifests/shapes.js';
import type { History } from '../../history/history.js';
import type { Container, KubeObject, PodSpec } from '../../kube/objects.js';
import { hideValues, hideValuesAndCommands } from '../../support/hide-values.js';

/** The script puts its own values in their place. */
export const placeholders = { node: 'NODE_NAME', image: 'BUSYBOX_IMAGE' };
export const ownNamespace = 'repro';
export const logFolder = '/var/lib/repro/lives';

type Template = { metadata?: { labels?: Record<string, string> }; spec?: PodSpec };

/** Takes the run's names out of a text. */
export function plainNames({ begin: { prefix, node } }: Pick<History, 'begin'>, text: string): string {
  const namespace = prefix.replace(/-\d+-$/, '');
  const runId = namespace.split('-').at(-1) ?? '';
  const renamed = text
    .replaceAll(prefix, '')
    .replaceAll(namespace, ownNamespace)
    .replaceAll(`/podlife/${runId}/`, '/repro/');
  return node
    ? renamed.replace(new RegExp(`${node.replaceAll('.', '\\.')}(?![\\w.-])`, 'g'), placeholders.node)
    : renamed;
}

/** As YAML. Nothing for a volume of podlife's CSI driver, whose claim is left to the default class. */
export function plainObject(history: History, made: KubeObject, csiVolumes: string[]): string | undefined {
  const object = JSON.parse(JSON.stringify(made)) as KubeObject & { spec?: Record<string, unknown> };
  const { kind, metadata, spec } = object;
  if (kind === 'PersistentVolume' && csiVolumes.includes(metadata.name)) return undefined;
  if (kind === 'PersistentVolumeClaim' && csiVolumes.includes(metadata.name))
    object.spec = { ...spec, storageClassName: undefined, volumeName: undefined };
  const template = (kind === 'Pod' ? object : spec?.template) as Template | undefined;
  const containers = containersOf(template?.spec);
  const hide = containers.length > 0 && containers.every(isWitness) ? hideValues : hideValuesAndCommands;
  if (template?.spec) simplify(template.spec, history.short(metadata.name), history.begin.node);
  for (const each of [object, template]) delete each?.metadata?.labels?.['podlife/run'];
  const hidden = stringify(
    object,
    (key: string, value: unknown) => (isEmpty(value) && key !== 'emptyDir' ? undefined : hide(key, value)),
    {
      lineWidth: 0,
    },
  );
  return plainNames(history, hidden);
}

/** As JSON, a witness that was added to this pod. */
export function plainContainer(history: History, made: Container, pod: string): string {
  const container = structuredClone(made);
  simplifyWitness(container, history.short(pod));
  return JSON.stringify(container);
}

function isWitness({ command }: Container): boolean {
  return command?.includes('podlife-witness') ?? false;
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

function simplify(spec: PodSpec, pod: string, node?: string): void {
  const terms = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const onOwnNode = terms?.length === 1 && terms[0]?.matchFields?.[0]?.values?.[0] === node;
  delete spec.affinity?.nodeAffinity;
  spec.nodeSelector = {
    ...(onOwnNode && { 'kubernetes.io/hostname': placeholders.node }),
    ...(spec.nodeSelector?.['podlife/labelled-by'] && { 'podlife/labelled-by': 'repro' }),
  };
  // The run's own class, which no step makes.
  if (/^podlife-[a-z0-9]+$/.test(spec.priorityClassName ?? '')) delete spec.priorityClassName;
  spec.tolerations = spec.tolerations?.filter(({ effect }) => effect === 'NoExecute');
  const witnesses = containersOf(spec).filter(isWitness);
  if (witnesses.length === 0) return;
  for (const container of witnesses) simplifyWitness(container, pod);
  const others = spec.volumes?.filter(({ name }) => name !== 'witness') ?? [];
  spec.volumes = [{ name: 'lives', hostPath: { path: logFolder, type: 'DirectoryOrCreate' } }, ...others];
  Object.assign(spec, { securityContext: undefined, dnsConfig: undefined, enableServiceLinks: undefined });
}

/** A few lines of shell that behave as the witness was told to, and log the same events. */
function simplifyWitness(container: Container, pod: string): void {
  const env = new Map(container.env?.map(({ name, value }) => [name, value]));
  const say = `say() { echo "$(date +%T) ${pod}/${env.get('WHO') ?? container.name} $1" >>/lives/log; }`;
  const inSeconds = (name: string): number | undefined => (env.has(name) ? Number(env.get(name)) / 1000 : undefined);
  const [termSeconds, runSeconds] = [inSeconds('TERM_MS'), inSeconds('RUN_MS')];
  const hook = (name: string, seconds: string): string => `say ${name}-start; sleep ${seconds}; say ${name}-end`;
  const exhaust =
    env.get('EXHAUSTS') === 'memory'
      ? 'say exhaust; hog=x; for _ in $(seq 24); do hog=$hog$hog; done; hog='
      : 'say exhaust; dd if=/dev/zero of=/scratch/fill bs=1M count=3';
  const onTerm = [
    'say term',
    env.get('EXHAUSTS_AFTER') === 'term' && exhaust,
    env.has('UNREADY_SECONDS') && `{ sleep ${env.get('UNREADY_SECONDS') ?? ''} && rm /tmp/ready & }`,
    termSeconds !== undefined && `idle ${termSeconds}; leave`,
  ];
  const lines = [
    say,
    `leave() { say exit; exit ${env.get('EXIT_CODE') ?? 0}; }`,
    'idle() { sleep "$1" & while kill -0 $! 2>/dev/null; do wait $!; done; }',
    `trap '${onTerm.filter(Boolean).join('; ')}' TERM`,
    env.has('SERVES') && `touch /tmp/who${env.get('READY') === 'never' ? '' : ' /tmp/ready'}; httpd -p 8080 -h /tmp`,
    container.lifecycle?.preStop?.httpGet &&
      `mkdir /tmp/cgi-bin; cat >/tmp/cgi-bin/answer <<'CGI'\n#!/bin/sh\n${say}\n${hook('prestop', '${QUERY_STRING#*=}')}; echo\nCGI\nchmod +x /tmp/cgi-bin/answer`,
    env.has('FILLS_MB') && `dd if=/dev/zero of=/work/fill bs=1M count=${env.get('FILLS_MB') ?? ''}`,
    'say start',
    `while sleep 1; do say alive${container.volumeMounts?.some(({ name }) => name === 'projected') ? '; say "note=$(cat /projected/note)"' : ''}; done &`,
    env.get('EXHAUSTS_AFTER') === 'start' && `idle 1; ${exhaust}`,
    `idle ${runSeconds ?? 86_400}; leave`,
  ];
  for (const handler of [container.lifecycle?.preStop, container.lifecycle?.postStart]) {
    const [name = '', seconds = ''] = handler?.exec?.command?.slice(-2) ?? [];
    if (handler?.exec) handler.exec.command = ['sh', '-c', `${say}\n${hook(name, seconds)}\n`];
  }
  const mounts = container.volumeMounts?.filter(({ name }) => name !== 'witness') ?? [];
  Object.assign(container, {
    image: placeholders.image,
    command: ['sh', '-c', `${lines.filter(Boolean).join('\n')}\n`],
    volumeMounts: [{ name: 'lives', mountPath: '/lives' }, ...mounts],
    resources: container.resources?.limits && container.resources,
    env: undefined,
    securityContext: undefined,
  });
}
