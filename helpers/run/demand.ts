import type { NeededImage } from '../cluster/load-images.js';
import type { Demand } from '../cluster/provider.js';
import type { Application } from '../config/manifests/application.js';
import { containersOf, podSpecsOf } from '../config/manifests/shapes.js';
import { hasClaimForManyNodes } from '../fixtures/application/storage.js';
import type { Need } from '../scenario/scenario.js';
import type { Selected } from '../scenario/select.js';

/** With fewer scenarios that each need a node, a fourth worker costs more time to make and reboot than it saves. */
const worthFourWorkers = 12;

/** What these scenarios will ask of podlife's own cluster. */
export function demandOf(selection: Selected[], application?: Application): Demand {
  const traits = selection.map(({ scenario }) => scenario.traits);
  const isNeeded = (need: Need): boolean => traits.some(({ needs }) => needs.includes(need));
  const needingNode = traits.filter(({ exclusive }) => exclusive === 'node');
  return {
    pods: Math.max(1, ...traits.map(({ pods }) => pods)),
    spareWorkers: !application && needingNode.length >= worthFourWorkers ? 2 : 1,
    // A workload's traffic client runs on it too.
    needsCsiImage: isNeeded('csi') || isNeeded('manifests'),
    workloadImages: application && isNeeded('manifests') ? imagesOf(application) : [],
    ...(application &&
      isNeeded('manifests') && { needsZones: true, needsSharedFolder: hasClaimForManyNodes(application.objects) }),
  };
}

function imagesOf({ objects, dataClients }: Application): NeededImage[] {
  const clients = Object.values(dataClients).map((client) => ({
    image: client?.image,
    imagePullPolicy: 'IfNotPresent',
  }));
  return [...objects.flatMap(podSpecsOf).flatMap(containersOf), ...clients].flatMap(
    ({ image, imagePullPolicy }): NeededImage[] => {
      if (!image || image === 'podlife-witness') return [];
      return [{ name: image, pullPolicy: pullPolicyOf(image, imagePullPolicy) }];
    },
  );
}

/** With the API server's default. What a digest names cannot change, so it is never pulled again. */
function pullPolicyOf(image: string, written: string | undefined): NeededImage['pullPolicy'] {
  if (written === 'Never') return 'Never';
  if (image.includes('@')) return 'IfNotPresent';
  const isLatest = (/:([^:/]+)$/.exec(image)?.[1] ?? 'latest') === 'latest';
  return written === 'Always' || (written === undefined && isLatest) ? 'Always' : 'IfNotPresent';
}
