// While an image is pulled the kubelet does nothing else for its pod, and leaves the status as it was.
import { type Pod, statusesOf } from '../../kube/objects.js';
import { type Event, containerOf, eventTime } from '../events.js';
import type { Link } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { formatDuration } from '../wording.js';

export interface Pull {
  container: string;
  image: string;
  ageMs: number;
}

/** A pull that is refused fails sooner than this. */
const refusalMs = 5000;

/** One that has begun, and of whose end the kubelet has said nothing. `events` are newest first. */
export function pullUnderWay(pod: Pod, events: Event[], now: number): Pull | undefined {
  const pulls = statusesOf(pod).flatMap(({ name: container, image, state }) => {
    const own = events.filter((event) => containerOf(event) === container);
    const began = own.find(({ reason }) => reason === 'Pulling');
    if (!state?.waiting || !began) return [];
    const ends = own.filter(({ reason = '' }) => ['Pulled', 'Failed', 'BackOff', 'Created'].includes(reason));
    const ageMs = now - eventTime(began);
    const isOver = ends.some((event) => eventTime(event) >= eventTime(began));
    return isOver || (ends.length > 0 && ageMs < refusalMs) ? [] : { container, image, ageMs };
  });
  return pulls[0];
}

function describe({ container, image, ageMs }: Pull): string {
  return `The pull of ${image}, for the container ${container}, began ${formatDuration(ageMs)} ago and has not ended.`;
}

export function waitsForPull(pull: Pull, node: string): Link {
  const advice = `Wait. If that is too long for its size, see how fast ${node} reaches the registry, and whether another pull is ahead of it there.`;
  return { says: describe(pull), cause: 'image-pull', culprit: pull.image, next: { advice } };
}

export async function heldByPull(inquiry: Inquiry, pull: Pull, node: string): Promise<Link> {
  const unit = await inquiry.withNode(node, "the runtime's service", ({ layout }) =>
    Promise.resolve(layout.runtimeUnit),
  );
  const advice =
    "It goes when the pull ends. A restart of the node's runtime ends every pull there now, and leaves containers running.";
  return {
    says: `${describe(pull)} The kubelet does not interrupt that for a deletion.`,
    cause: 'image-pull',
    culprit: pull.image,
    next: { advice, onNode: unit === undefined ? undefined : { node, command: ['systemctl', 'restart', unit] } },
  };
}
