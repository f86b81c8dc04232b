// Why the API refuses a controller's new pods.
import type { Kube } from '../../kube/client.js';
import type { Kinds, KubeObject } from '../../kube/objects.js';
import { quotedRefusals } from '../admission/refusals.js';
import type { Link } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { patching } from '../wording.js';

const units: Record<string, number> = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
  Ei: 2 ** 60,
};

/** `missing` is how many pods the controller still has to make. */
export async function refusedCreation(
  inquiry: Inquiry,
  message: string,
  namespace: string,
  missing: number,
): Promise<Link[]> {
  const refusals = await quotedRefusals(inquiry, message, 'its new pods', namespace);
  if (refusals.length > 0) return refusals;
  const [, name, requested] = /exceeded quota: ([^,]+), requested: (\S+), used/.exec(message) ?? [];
  if (!name || !requested) {
    const next = {
      advice: 'Correct the pod template, or provide what that error says is missing. The controller keeps trying.',
    };
    return [{ says: `The API refuses its new pods: ${message}`, cause: 'failed-create', next }];
  }

  const quota = await inquiry.get('ResourceQuota', name, namespace);
  const says = `The ResourceQuota ${name} keeps it from making pods: ${message}`;
  const advice = `Free some of the quota ${name}, or ask for less`;
  const culprit = `${namespace}/${name}`;
  if (quota === undefined) return [{ says, cause: 'quota', culprit, next: { advice: `${advice}, or raise it.` } }];
  const hard = quota ? limitsToFit(quota, requested, missing) : {};
  if (quota && Object.keys(hard).length > 0)
    return [
      {
        says,
        cause: 'quota',
        culprit,
        next: { advice: `${advice}. Or raise it to what is needed:`, ...patching(quota, { spec: { hard } }) },
      },
    ];
  const next = {
    advice: "Wait for the controller's next try. After many refusals that can take a quarter of an hour.",
  };
  return [
    { says: `The ResourceQuota ${name} refused its pods at the last try, but has room now.`, cause: 'retry', next },
  ];
}

/** The limits that are too low, raised. `requested` is one pod's, as in "pods=1,requests.cpu=500m". */
function limitsToFit(
  { spec, status }: Kinds['ResourceQuota'],
  requested: string,
  pods: number,
): Record<string, string> {
  const raised = requested.split(',').flatMap((request): [string, string][] => {
    const [resource = '', each = ''] = request.split('=');
    const limit = spec?.hard?.[resource];
    const unit = unitOf(each);
    const inUnits = (quantity: string): number => (digitsOf(quantity) * sizeOf(unitOf(quantity))) / sizeOf(unit);
    const needed = inUnits(status?.used?.[resource] ?? '0') + digitsOf(each) * pods;
    return limit !== undefined && needed > inUnits(limit) ? [[resource, `${Math.ceil(needed)}${unit}`]] : [];
  });
  return Object.fromEntries(raised);
}

function digitsOf(quantity: string): number {
  return Number(/^[\d.]+/.exec(quantity)?.[0]);
}

/** A unit may also be absent, or an exponent such as `e3`. */
function sizeOf(unit: string): number {
  return units[unit] ?? Number(`1${unit}`);
}

function unitOf(quantity: string): string {
  return quantity.replace(/^[\d.]+/, '');
}

export interface FailedCreate {
  message: string;
  /** Admission refuses the pod itself, so the controller's next try will fare no better. */
  isFinal: boolean;
}

/** The API's latest reason for refusing the pods of a Deployment or DaemonSet. Only an event has it for both. */
export async function failedCreate(
  kube: Kube,
  { metadata: { name, namespace } }: KubeObject,
): Promise<FailedCreate | undefined> {
  const isOwn = ({ involvedObject: { kind, name: about = '' } }: Kinds['Event']): boolean =>
    (kind === 'ReplicaSet' ? about.replace(/-[^-]+$/, '') : about) === name;
  const events = await kube.list('Event', { namespace, fieldSelector: 'reason=FailedCreate' });
  const message = events
    .filter(isOwn)
    .sort((a, b) => (a.lastTimestamp ?? '').localeCompare(b.lastTimestamp ?? ''))
    .at(-1)?.message;
  if (message === undefined) return undefined;
  // A quota has room again when other pods go.
  const isFinal =
    /is forbidden|denied (the )?request/.test(message) && !/exceeded quota|status unknown for quota/.test(message);
  return { message, isFinal };
}
