import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { format, resolveConfig } from 'prettier';
import { settingsJsonSchema } from '../../../helpers/config/json-schema.js';

describe('manifests/podlife.schema.json', () => {
  it('matches the settings; UPDATE=1 rewrites it', async () => {
    const file = new URL('../../../manifests/podlife.schema.json', import.meta.url);
    const current = JSON.stringify(settingsJsonSchema);
    if (process.env.UPDATE === '1')
      writeFileSync(file, await format(current, { ...(await resolveConfig(file)), parser: 'json' }));
    expect(JSON.parse(readFileSync(file, 'utf8'))).to.deep.equal(JSON.parse(current));
  });
});
