/** The addresses in a user's manifests. One that a program puts together as it runs is not among them. */
import { isIPv4 } from 'node:net';
import type { KubeObject } from '../../kube/objects.js';
import { isSecretName, withoutSecrets } from '../../support/redact.js';
import { isMapping } from '../json-schema.js';
import { ofKind, podTemplateOf, titleOf } from './shapes.js';

export interface Home {
  objects: KubeObject[];
  /** The names that its Namespace has in the manifests. */
  namespaces: string[];
}

/** Rewrites the DNS names of the application's own Services: `db.shop`, and `db.ANY.svc` with whatever follows. */
export function redirection({ objects, namespaces }: Home, namespace: string): (text: string) => string {
  const services = ofKind(objects, 'Service').map(({ metadata }) => metadata.name);
  return (text) =>
    text.replace(
      /(?<![a-z\d-])([a-z\d-]{1,63})\.([a-z\d-]{1,63})(?=(\.svc(?![a-z\d-])|(?![\w.-])))/g,
      (whole, service: string, home: string, suffix: string) =>
        services.includes(service) && (suffix !== '' || namespaces.includes(home)) ? `${service}.${namespace}` : whole,
    );
}

const host = String.raw`[a-z\d][a-z\d-]{0,62}(?:\.[a-z\d-]{1,63}){1,10}`;
const port = String.raw`:\d{2,5}\b`;
/** A dotted word is an address if it follows a scheme, has a port, or is in the cluster's domain or all numbers. */
const address = new RegExp(
  [
    String.raw`(?<=:\/\/|:\/\/[^\s/]{1,300}@)(?:${host}|\[[\da-f:]{2,45}\])(?![^\s/]{0,300}@)(?:${port})?`,
    String.raw`(?<![\w./-])(?:${host}${port}|${host}(?<=\.svc|\.cluster\.local)|\d{1,3}(?:\.\d{1,3}){3})(?![\w.@-])`,
  ].join('|'),
  'gi',
);
const holdsHost = /(host|hosts|hostname|addr|address|server|servers|endpoint|broker|brokers|externalname)$/i;
const isHost = new RegExp(`^${host}$`, 'i');
const notOutside = /^(127\.|0\.0\.0\.0|255\.|\[::1?\]|kubernetes\.default\b)/;
/** Under these a dotted name is no address that the copy would dial. */
const undialled =
  /^(metadata|image|clusterIPs?|externalIPs|loadBalancer\w+|affinity|nodeSelector|tolerations|selector|status)$/;

/** "ADDRESS, in KIND/NAME" for each that is not the application's own. What a Secret holds is not shown. */
export function outsideAddressesOf(home: Home): string[] {
  const inside = 'podlife-inside';
  const redirect = redirection(home, inside);
  const dialling = home.objects.filter(
    (object) => podTemplateOf(object) ?? /^(ConfigMap|Secret|Service|Endpoints|EndpointSlice)$/.test(object.kind),
  );
  const lines = dialling.flatMap((object) => {
    const [secret] = ofKind([object], 'Secret');
    const decoded = Object.entries(secret?.data ?? {}).map(([name, value]) => ({
      name,
      value: Buffer.from(value, 'base64').toString(),
    }));
    const found = addressesIn('', [object, decoded]).filter(
      (each) => !notOutside.test(each) && !redirect(each).includes(inside),
    );
    return found.map((each) => `${secret ? 'an address' : withoutSecrets(each)}, in ${titleOf(object)}`);
  });
  return [...new Set(lines)];
}

function addressesIn(key: string, value: unknown): string[] {
  if (undialled.test(key)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => addressesIn(key, item));
  if (isMapping(value))
    return Object.entries(value).flatMap(([name, item]) =>
      addressesIn(name === 'value' && typeof value.name === 'string' ? value.name : name, item),
    );
  if (typeof value !== 'string' || (isSecretName(key) && !value.includes('://'))) return [];
  if (holdsHost.test(key) && isHost.test(value)) return [value];
  const matches = value.replace(/^\s{0,80}#.*/gm, '').match(address) ?? [];
  return matches.filter((each) => /[a-z[]/i.test(each) || isIPv4(each.replace(/:\d+$/, '')));
}
