import { once } from 'node:events';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:http2';
import { createConnection } from 'node:net';
import { tmpdir } from 'node:os';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { expect } from 'chai';
import { execa } from 'execa';
import { bundled } from '../../../helpers/kube/bundle.js';
import { notYet, waitFor } from '../../../helpers/kube/wait.js';
import { scriptCommand } from '../../../helpers/node/node-access.js';
import { entriesOf, parseLine } from '../../../helpers/observers/witness-line.js';

const field = (number, ...parts) =>
  new BinaryWriter()
    .tag(number, WireType.LengthDelimited)
    .bytes(Buffer.concat(parts.map((part) => Buffer.from(part))))
    .finish();
const framed = (message) => Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]);
const sandboxConfig = (pod) => field(1, field(1, pod));

describe('the CRI proxy', () => {
  let folder, socket, runtime, proxy, reached;

  const script = (action) =>
    execa('bash', scriptCommand('cri-proxy', [action, socket, `${folder}/proxy.cjs`]).slice(1));
  const logged = () =>
    readFileSync(`${folder}/log`, 'utf8')
      .split('\n')
      .filter(Boolean)
      .flatMap((line) => entriesOf(parseLine(line), 'worker', { toOwn: (at) => at }));

  /** A runtime that gives each sandbox the id `sandbox`. */
  function serve() {
    runtime = createServer().on('stream', (stream, headers) => {
      reached.push(headers[':path'].split('/').at(-1));
      stream.resume().respond({ ':status': 200 }, { waitForTrailers: true });
      stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' }));
      stream.end(framed(field(1, 'sandbox')));
    });
    return once(runtime.listen(socket), 'listening');
  }

  async function start(...faults) {
    writeFileSync(`${folder}/proxy.cjs`, await bundled('cri/proxy.ts'));
    const env = { SOCKET: socket, LOG: `${folder}/log`, FAULTS: JSON.stringify(faults) };
    proxy = execa(process.execPath, [`${folder}/proxy.cjs`], { env, reject: false });
    await waitFor({ what: 'the proxy', limitMs: 10_000 }, async () => (await script('check')).stdout || notYet('no'));
  }

  async function ask(call, message, agent = 'grpc-go/1.72') {
    const session = connect('http://localhost', { createConnection: () => createConnection(socket) });
    const path = `/runtime.v1.RuntimeService/${call}`;
    const stream = session.request({ ':method': 'POST', ':path': path, 'user-agent': agent }).end(framed(message));
    const answer = { body: '' };
    for (const event of ['response', 'trailers'])
      stream.on(event, (headers) => (answer.status = headers['grpc-status']));
    await once(
      stream.on('data', (chunk) => (answer.body += chunk.subarray(7))),
      'close',
    );
    session.close();
    return answer;
  }
  const runSandbox = (pod, agent) => ask('RunPodSandbox', field(1, sandboxConfig(pod)), agent);

  beforeEach(async () => {
    folder = mkdtempSync(`${tmpdir()}/podlife-cri-`);
    [socket, reached] = [`${folder}/cri.sock`, []];
    writeFileSync(`${folder}/log`, '');
    await serve();
  });

  afterEach(async () => {
    proxy.kill();
    await proxy;
    runtime.close();
    rmSync(folder, { recursive: true });
  });

  it("fails only the kubelet's chosen call about the chosen pod, before the runtime sees it", async () => {
    await start({ pod: 'p01', call: 'RunPodSandbox', does: 'fail', seconds: 60 });
    expect(await runSandbox('p01-abc')).to.deep.equal({ status: '14', body: '' });
    expect(reached).to.deep.equal([]);
    for (const answer of [
      await runSandbox('p02'),
      await runSandbox('p01', 'curl/8'),
      await ask('Version', field(1, '')),
    ])
      expect(answer).to.deep.equal({ status: '0', body: 'sandbox' });
    expect(logged().map(({ type, pod, call, does }) => [type, pod, call, does])).to.deep.equal([
      ['cri', 'p01-abc', 'RunPodSandbox', 'fail'],
    ]);
  });

  it('knows a pod by the id of its sandbox, and loses the answer of the nth call once the runtime has done it', async () => {
    await start({ pod: 'p01', call: 'StopPodSandbox', does: 'time-out', seconds: 60, nth: 2 });
    await runSandbox('p01');
    const stop = async () => (await ask('StopPodSandbox', field(1, 'sandbox'))).status;
    expect([await stop(), await stop()]).to.deep.equal(['0', '4']);
    expect(reached).to.deep.equal(['RunPodSandbox', 'StopPodSandbox', 'StopPodSandbox']);
  });

  it('holds a pull, and then answers it with no registry', async () => {
    await start({ pod: 'p01', call: 'PullImage', does: 'delay', seconds: 0.3 });
    const request = Buffer.concat([field(1, field(1, 'busybox')), field(3, sandboxConfig('p01'))]);
    expect(await ask('PullImage', request)).to.deep.equal({ status: '0', body: 'busybox' });
    expect(logged()[0].heldMs).to.be.within(1, 300);
    expect(reached).to.deep.equal([]);
  });

  for (const signal of ['SIGTERM', 'SIGKILL'])
    it(`leaves the runtime its socket after ${signal}`, async () => {
      await start({ pod: 'p01', call: 'RunPodSandbox', does: 'fail', seconds: 60 });
      proxy.kill(signal);
      await proxy;
      if (signal === 'SIGKILL') await script('restore');
      expect((await runSandbox('p01')).status).to.equal('0');
    });

  it('has a guard that gives the socket back once the proxy is killed, and not before', async () => {
    await start({ pod: 'p01', call: 'RunPodSandbox', does: 'fail', seconds: 60 });
    const guard = script('guard');
    expect((await runSandbox('p01')).status).to.equal('14');
    proxy.kill('SIGKILL');
    await guard;
    expect((await runSandbox('p01')).status).to.equal('0');
  });

  it('gives the socket back if the node removed its program while it was starting', async () => {
    await start({ pod: 'p01', call: 'RunPodSandbox', does: 'fail', seconds: 60 });
    rmSync(`${folder}/proxy.cjs`);
    expect((await proxy).exitCode).to.equal(0);
    expect((await runSandbox('p01')).status).to.equal('0');
  });

  it('ends, and leaves alone the socket of a runtime that has started since', async () => {
    await start({ pod: 'p01', call: 'RunPodSandbox', does: 'fail', seconds: 60 });
    runtime.close();
    await serve();
    expect((await proxy).exitCode).to.equal(0);
    await script('restore');
    expect((await runSandbox('p01')).status).to.equal('0');
    expect(readdirSync(folder).filter((name) => name.includes('sock'))).to.deep.equal(['cri.sock']);
  });
});
