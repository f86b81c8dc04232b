import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { afterEach, beforeEach, describe, it } from 'mocha';

// Without an await mocha would load this file as CommonJS, which cannot find the manifests.
const { nodeScript } = await import('../../../helpers/operations/faults/node-script.js');

describe('faults of the allocator, on a stand-in for it', () => {
  let folder: string;
  const at = (...path: string[]) => join(folder, ...path);
  const allocator = () => `#!/bin/bash
lease=${at('leases')}/$CNI_CONTAINERID
if [ $CNI_COMMAND = ADD ]; then echo $CNI_CONTAINERID >$lease; else rm -f $lease; fi
`;

  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'fault-'));
    for (const name of ['bin', 'leases']) mkdirSync(at(name));
    writeFileSync(at('bin/host-local'), allocator(), { mode: 0o755 });
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  const inject = (fault: string) => {
    mkdirSync(at(fault));
    writeFileSync(at(fault, 'fault'), nodeScript(fault, { cni_bin: at('bin'), leases: at('leases') }));
    execFileSync('bash', ['-e', at(fault, 'fault'), 'inject']);
    return () => execFileSync('bash', ['-e', at(fault, 'fault'), 'undo']);
  };
  const call = (command: string, sandbox: string) =>
    execFileSync(at('bin/host-local'), {
      env: { ...process.env, CNI_COMMAND: command, CNI_CONTAINERID: sandbox, CNI_ARGS: 'K8S_POD_NAME=web' },
    });

  it('frees what was leaked when it is undone, and no lease that is in use', () => {
    const undo = inject('leaked-address');
    call('ADD', 'dead');
    call('ADD', 'live');
    call('DEL', 'dead');
    expect(readdirSync(at('leases'))).to.eql(['dead', 'live']);
    undo();
    expect(readdirSync(at('leases'))).to.eql(['live']);
  });

  it('forgets no lease from before the fault', () => {
    call('ADD', 'older');
    inject('forgotten-leases');
    call('ADD', 'first');
    call('ADD', 'second');
    expect(readdirSync(at('leases'))).to.eql(['older', 'second']);
  });

  it('puts back a program that two faults wrapped', () => {
    for (const undo of [inject('leaked-address'), inject('second-del')].reverse()) undo();
    expect(readFileSync(at('bin/host-local'), 'utf8')).to.equal(allocator());
    expect(readdirSync(at('bin'))).to.eql(['host-local']);
  });
});
