/** Operations that change a live pod, or the template of its owner. */
import { PatchStrategy } from '@kubernetes/client-node';
import type { OnObject } from '../history/operations.js';
import type { Context, Kinds } from './kind.js';
import { refOf } from './objects.js';

export const podChangeOperations: Kinds<'resize' | 'set-image' | 'add-ephemeral' | 'break-template' | 'roll-back'> = {
  resize: { apply: (operation, context, body) => patch(operation, context, body, '/resize') },
  'set-image': {
    apply: ({ container: name, image, ...pod }, context) =>
      patch(pod, context, { spec: { containers: [{ name, image }] } }),
  },
  'add-ephemeral': {
    apply: (operation, context, container) =>
      patch(operation, context, { spec: { ephemeralContainers: [container] } }, '/ephemeralcontainers'),
  },
  'break-template': { apply: patch },
  'roll-back': { apply: (operation, context) => patch(operation, context, withImage(operation.image, 'IfNotPresent')) },
};

/** The JSON patch that gives the first container of a template this image. */
export function withImage(image: string, pullPolicy: 'IfNotPresent' | 'Never'): object[] {
  const container = '/spec/template/spec/containers/0';
  return [
    { op: 'replace', path: `${container}/image`, value: image },
    { op: 'replace', path: `${container}/imagePullPolicy`, value: pullPolicy },
  ];
}

async function patch(object: OnObject, { target: { kube } }: Context, body: object, subresource = ''): Promise<object> {
  const contentType = Array.isArray(body) ? PatchStrategy.JsonPatch : PatchStrategy.StrategicMergePatch;
  await kube.request(`${await kube.pathOf(refOf(object))}${subresource}`, { method: 'PATCH', body, contentType });
  return {};
}
