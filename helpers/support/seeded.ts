import { createHash } from 'node:crypto';

/** Numbers in [0, 1) that depend on nothing but `key`, so that other scenarios or rounds cannot shift them. */
export function seeded(key: string): () => number {
  let count = 0;
  return () => createHash('sha256').update(`${key}/${count++}`).digest().readUInt32BE() / 2 ** 32;
}
