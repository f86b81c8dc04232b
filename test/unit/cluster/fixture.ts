import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach } from 'mocha';
import { expect } from 'chai';
import { Refusal } from '../../../helpers/support/exit.js';

/** Gives each test of the enclosing suite an empty folder, which is also podlife's cache, and restores the environment. */
export function useScratch() {
  let folder = '';
  let saved = {};
  beforeEach(() => {
    saved = { ...process.env };
    folder = mkdtempSync(join(tmpdir(), 'podlife-test-'));
    process.env.PODLIFE_CACHE = join(folder, 'cache');
  });
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in saved)) delete process.env[name];
    Object.assign(process.env, saved);
    rmSync(folder, { recursive: true, force: true });
  });
  return (...parts) => join(folder, ...parts);
}

export function jobIn(folder, signal = new AbortController().signal) {
  const said = [];
  const progress = { say: (line) => said.push(line), step: (_label, work) => work(), confirm: async () => true };
  return { folder, signal, progress, said };
}

export function failureOf(promise) {
  return promise.then(
    () => expect.fail('it succeeded'),
    (error) => error,
  );
}

export async function refusalOf(promise) {
  const error = await failureOf(promise);
  expect(error).to.be.instanceOf(Refusal);
  return error.message;
}
