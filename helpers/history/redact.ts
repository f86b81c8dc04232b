const secretKey = String.raw`[\w.-]*(?:token|password|passwd|secret[_-]?(?:access[_-]?)?key|client[_-]?secret|private[_-]?key|api[_-]?key|etcd_key|key-data)`;

const secrets: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g, '[redacted]'],
  [/\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g, '[redacted]'],
  [/\b(Bearer )[\w.~+/=-]{8,}/g, '$1[redacted]'],
  [/(:\/\/[^\s/:@]{1,128}:)[^\s/@]{1,256}@/g, '$1[redacted]@'],
  [new RegExp(String.raw`("${secretKey}"\s*:\s*")(?:[^"\\]|\\.)+`, 'gi'), '$1[redacted]'],
  [new RegExp(String.raw`((?<![\w.-])${secretKey}=)[^\s"'&,]+`, 'gi'), '$1[redacted]'],
];

/** Takes credentials out of text that came from a cluster, a node or a command. */
export function redact(text: string): string {
  return secrets.reduce((clean, [pattern, replacement]) => clean.replace(pattern, replacement), text);
}

/** Shorter values are in every text by chance. */
const shortestSecret = 4;
/** Longest first, since one may hold another. */
let knownSecrets: string[] = [];

/** From now on `withoutSecrets` takes these values out, and each of their lines. */
export function keepSecret(values: string[]): void {
  const parts = values.flatMap((value) => [value, ...value.split('\n')]).map((part) => part.trim());
  knownSecrets = [...new Set([...knownSecrets, ...parts])]
    .filter(({ length }) => length >= shortestSecret)
    .sort((a, b) => b.length - a.length);
}

export function isSecretName(name: string): boolean {
  return new RegExp(`^${secretKey}$|secret$`, 'i').test(name);
}

/** `redact`, for prose. A secret can be a word such as `true` or `postgres`, so names and structure must not go through this. */
export function withoutSecrets(text: string): string {
  return redact(knownSecrets.reduce((clean, secret) => clean.replaceAll(secret, '[redacted]'), text));
}

/** The keys of a record that hold what a cluster or a container said. */
const proseKeys = ['message', 'text', 'summary', 'failure', 'error'];

export function redactingReplacer(key: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return proseKeys.includes(key) ? withoutSecrets(value) : redact(value);
}

/** A replacer for whole objects. A user's own may hold a secret in its data or its environment. */
export function hideValues(key: string, value: unknown): unknown {
  return ['value', 'data', 'stringData', 'binaryData'].includes(key) ? '[left out]' : value;
}
