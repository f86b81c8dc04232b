/** Finds the secrets in a user's object, so that they can be taken out of what its containers and the cluster say. */
import { unescape } from 'node:querystring';
import { assignmentsIn, credentialsIn, isSecretName, keepSecret } from '../../history/redact.js';
import type { KubeObject } from '../../kube/objects.js';
import { isMapping } from '../json-schema.js';
import { ofKind } from './shapes.js';

/** These hold names, which the reports need. */
const naming = [
  'name',
  'namespace',
  'labels',
  'image',
  'selector',
  'uid',
  'managedFields',
  'ownerReferences',
  'status',
];
/** Stands for a secret, or says where one is. */
const reference = /^(\$[{(A-Z_]|\{\{|%|<|\/[a-z\d_./-]*$)/;
/** In a Secret, what is shorter than this is a setting, unless its name says otherwise. */
const [shortestValue, shortestField] = [4, 8];

export function keepSecretsOf(object: KubeObject): void {
  // A definition has a schema and prose, and much of both.
  if (object.kind === 'CustomResourceDefinition') return;
  const { data = {}, stringData = {} } = ofKind([object], 'Secret')[0] ?? {};
  const decoded = Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]);
  keepSecret(Object.values(data).filter(({ length }) => length >= shortestField));
  for (const [key = '', value = ''] of [...decoded, ...Object.entries(stringData)]) {
    const parts = [value, ...value.split('\n')].map((part) => part.trim());
    const fields = assignmentsIn(value).map((field) => field.value);
    keepSecret(parts.filter(({ length }) => length >= shortestValue));
    keepSecret(fields.filter(({ length }) => length >= shortestField));
    visit(key, value);
  }
  visit('', object);
}

function visit(key: string, value: unknown): void {
  if (naming.includes(key)) return;
  if (typeof value === 'string') keepSecret(secretsIn(key, value));
  else if (Array.isArray(value))
    // In a command, a flag names the word after it.
    value.forEach((item, index) => visit(/^--?[\w.-]+$/.exec(String(value[index - 1]))?.[0] ?? '', item));
  else if (isMapping(value))
    for (const [name, item] of Object.entries(value))
      visit(name === 'value' && typeof value.name === 'string' ? value.name : name, item);
}

function secretsIn(name: string, text: string): string[] {
  const named = [{ name, value: text.trim() }, ...assignmentsIn(text)].flatMap((each) =>
    isSecretName(each.name) && !each.value.startsWith('-') ? each.value : [],
  );
  const words = text.split(/[\s"'`=,;()[\]{}]+/).map((word) => word.replace(/^-p/, ''));
  const credentials = credentialsIn(text).flatMap((each) => [each, unescape(each)]);
  return [...named, ...credentials, ...words.filter(looksGenerated)].filter((secret) => !reference.test(secret));
}

/** Names in Kubernetes are in lower case, and have dashes if they are long. */
function looksGenerated(word: string): boolean {
  const hasMixedCase = /^[^.:/]{8,256}$/.test(word) && /[a-z]/.test(word) && /[A-Z]/.test(word);
  return /\d/.test(word) && (hasMixedCase || /^[a-z\d]{24,256}$/i.test(word));
}
