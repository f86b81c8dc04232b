// What would keep a drain from ending, other than a budget: it waits until each pod has gone.
import { groups } from 'd3-array';
import type { KubeObject, Pod } from '../../kube/objects.js';
import { withoutRefusedSteps } from '../admission/guard.js';
import { blockersOf } from '../admission/refusals.js';
import { type Examined, entriesOf } from '../cluster/entries.js';
import type { Change, Entry } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { nodeDown } from '../node/pod-node.js';
import { pastGraceMs } from '../objects.js';
import { killSlackMs } from '../pod/grace.js';
import { examinePod } from '../pod/pod.js';
import { counted, firstFew, nameOf } from '../wording.js';
import type { DrainPods } from './classify.js';

export async function otherBlockers(inquiry: Inquiry, node: string, classified: DrainPods): Promise<Entry[]> {
  const waitedFor = [...classified.evicted, ...classified.deleted];
  const down = waitedFor.length > 0 ? await nodeDown(inquiry, node, `Node ${node}`) : undefined;
  const guarded = (entry: Entry): Promise<Entry> => withoutRefusedSteps(inquiry, entry);
  const refusals = await Promise.all((await refusedRequests(inquiry, classified)).map(guarded));
  if (!down) return [...(await overdue(inquiry, classified.deleted)), ...refusals];
  const says = `An evicted pod stays until its kubelet reports it stopped, so the drain may wait without end for ${counted(waitedFor.length, 'pod')}.`;
  return [await guarded({ ...down, because: [{ says }], objects: waitedFor }), ...refusals];
}

async function overdue(inquiry: Inquiry, deleted: Pod[]): Promise<Entry[]> {
  const late = deleted.filter((pod) => pastGraceMs(pod, inquiry.now) > killSlackMs);
  const examine = async (object: Pod): Promise<Examined> => ({
    object,
    link: await withoutRefusedSteps(inquiry, await examinePod(inquiry, object)),
  });
  const examined = await inquiry.fromApiAlone(() => Promise.all(late.map(examine)));
  return entriesOf(inquiry, examined);
}

/** One entry for each webhook or policy that is known to refuse a request which the drain depends on. */
async function refusedRequests(inquiry: Inquiry, { evicted, finished, replaced }: DrainPods): Promise<Entry[]> {
  const leaving = [...evicted, ...finished];
  const requests: { pod: Pod; what: string; change: Change }[] = [
    ...leaving.map((pod) => ({ pod, what: 'evictions', change: evictionOf(pod) })),
    // An eviction's own delete bypasses admission, but the kubelet's final delete does not.
    ...evicted.map((pod) => ({ pod, what: "the kubelet's removal of a stopped pod", change: request('DELETE', pod) })),
    ...replaced.map((pod) => ({ pod, what: 'new pods, so none would be replaced', change: request('CREATE', pod) })),
  ];
  const refusals = await Promise.all(
    requests.map(async ({ pod, what, change }) => {
      const { refusing, undecided } = await blockersOf(inquiry, change, what);
      // Most clusters have webhooks on pods. One on evictions is there to refuse some.
      for (const { title } of change.subresource ? undecided : [])
        inquiry.couldNotSee(`whether the ${title} allows evictions`, 'its answer cannot be known by reading');
      return refusing.map((link) => ({ pod, link }));
    }),
  );
  return groups(refusals.flat(), ({ link }) => link.culprit).flatMap(([, alike]) => {
    const objects = [...new Set(alike.map(({ pod }) => pod))];
    const because = [{ says: `That concerns ${firstFew(objects.map(nameOf))}.` }];
    return alike[0] ? { ...alike[0].link, because, objects } : [];
  });
}

function request(operation: Change['operation'], object: KubeObject): Change {
  return { operation, object };
}

/** An objectSelector is matched against the Eviction, which has none of the pod's labels. */
function evictionOf({ apiVersion, kind, metadata: { name, namespace } }: Pod): Change {
  return { operation: 'CREATE', subresource: 'eviction', object: { apiVersion, kind, metadata: { name, namespace } } };
}
