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

export function redactingReplacer(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? redact(value) : value;
}

/** A replacer for whole objects. A user's own may hold a secret in its data or its environment. */
export function hideValues(key: string, value: unknown): unknown {
  return ['value', 'data', 'stringData', 'binaryData'].includes(key) ? '[left out]' : value;
}
