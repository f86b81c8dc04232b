import { randomBytes, randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { expect } from 'chai';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, it } from 'mocha';
import { NodeAccess } from '../../../helpers/node/node-access.js';
import { processChannel } from '../../../helpers/node/process-channel.js';
import { Scratch } from '../../../helpers/node/scratch.js';
import { ConnectionLost, Session } from '../../../helpers/node/session.js';
import { failureOf } from '../../support/failure.js';
import { localNode, onLinux, procFile, until } from './local-node.js';

(onLinux ? describe : describe.skip)('a session with a real bash', () => {
  let node, folder, file, lines;

  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'podlife-session-'));
    [node, file, lines] = [localNode(), join(folder, 'a file'), []];
    node.on('line', (line) => lines.push(line));
  });

  afterEach(() => {
    node.close();
    rmSync(folder, { recursive: true });
  });

  const killShell = async () => process.kill(Number(await node.run(['eval', 'echo $$'])), 'SIGKILL');

  it('keeps output, errors and exit codes apart', async () => {
    expect(await node.attempt(['sh', '-c', 'printf out; printf err >&2; exit 7'])).to.deep.equal({
      code: 7,
      stdout: 'out',
      stderr: 'err',
    });
    expect((await node.attempt(['no-such-program'])).code).to.equal(127);
    expect((await node.attempt(['sh', '-c', 'kill -9 $$'])).code).to.equal(137);
    expect((await failureOf(node.run(['sh', '-c', 'echo why >&2; exit 2']))).message).to.equal(
      'sh exited with 2 on local: why',
    );
  });

  it('runs commands at the same time', async () => {
    await node.run(['mkfifo', file]);
    const [read] = await Promise.all([node.run(['cat', file]), node.run(['tee', file], { input: 'met' })]);
    expect(read).to.equal('met');
  });

  it('does not mix long outputs', async () => {
    const letters = [...'abcdefgh'];
    const outputs = await Promise.all(
      letters.map((letter) => node.run(['sh', '-c', `head -c 500000 /dev/zero | tr '\\0' ${letter}`])),
    );
    expect(letters.filter((letter, index) => outputs[index] === letter.repeat(500_000))).to.deep.equal(letters);
  });

  it('carries any bytes in, and any text out', async () => {
    const input = randomBytes(500_000);
    await node.run(['dd', `of=${file}`], { input });
    expect(readFileSync(file).equals(input)).to.equal(true);
    const text = 'é\0\r\nexit:0:0\n😀'.repeat(1000);
    expect((await node.run(['cat'], { input: text })) === text).to.equal(true);
  });

  it('gives a command no input but its own, read or not', async () => {
    expect(
      await Promise.all([node.run(['cat']), node.run(['echo', 'next'], { input: 'x'.repeat(100_000) })]),
    ).to.deep.equal(['', 'next\n']);
  });

  it('passes any arguments as they are', async () => {
    const unit = fc.constantFrom(..."''\"\\$`!(){}*?;&|<>#~= \t\r\n\x01\x7fa-é😀");
    const property = fc.asyncProperty(fc.array(fc.string({ unit }), { minLength: 1 }), async (words) => {
      expect((await node.run(['printf', '%s\\0', ...words])).split('\0').slice(0, -1)).to.deep.equal(words);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
    expect((await failureOf(node.run(['echo', 'a\0b']))).message).to.contain('NUL');
  });

  it('ends a command that outlives its deadline, with its children', async () => {
    const error = await failureOf(node.run(['sh', '-c', 'sleep 600 & echo $! >"$0"; wait', file], { timeoutMs: 1000 }));
    expect(error.message).to.equal('sh did not finish on local in 1 s.');
    await until('the child to end', () => procFile(Number(readFileSync(file, 'utf8')), 'cmdline') === '');
  });

  it('follows a file across a reconnection, giving each line once and whole', async () => {
    writeFileSync(file, Buffer.concat([Buffer.from('é\ra\n\n'), Buffer.from([0, 0xff, 10]), Buffer.from('half')]));
    await node.follow(file);
    await until('the first lines', () => lines.length === 2);
    await killShell();
    await until('the drop', () => !node.connected);
    appendFileSync(file, ' and half\nlast\n');
    await until('the last line', () => lines.includes('last'));
    expect(lines).to.deep.equal(['é\ra', '\uFFFD', 'half and half', 'last']);
  });

  it('fails what was under way when the connection drops, lets it finish, and connects again', async () => {
    const running = failureOf(
      node.run(['sh', '-c', 'until [ -e "$0" ] || [ ! -d "$1" ]; do sleep 0.05; done; rm "$0"', file, folder]),
    );
    await node.run(['true']);
    (await node.connect()).end('cut');
    expect(await running).to.be.instanceOf(ConnectionLost);
    await node.writeFile(file, '');
    await until('the command to finish', () => !existsSync(file));
  });

  it('leaves nothing running once closed', async () => {
    const mark = randomUUID();
    const marked = () => readdirSync('/proc').filter((pid) => procFile(pid, 'environ').includes(mark));
    node = new NodeAccess('local', { connect: async () => processChannel('bash', [], { MARK: mark }) });
    writeFileSync(file, '');
    await node.follow(file);
    const running = failureOf(node.run(['sleep', '600']));
    await until('sleep', () => marked().some((pid) => procFile(pid, 'comm') === 'sleep\n'));
    node.close();
    await running;
    await until('every process to end', () => marked().length === 0);
    expect((await failureOf(node.run(['true']))).message).to.contain('is closed');
  });

  it("undoes a journal's changes newest first, and keeps one that cannot be undone", async () => {
    const scratch = Object.assign(new Scratch(node, 'run'), { path: join(folder, 'podlife', 'run') });
    const note = (word) => ['sh', '-c', 'echo "$1" >>"$0"', file, word];
    await scratch.create();
    await scratch.journal('the\nfirst', note("it's 1"));
    await (await scratch.journal('dropped', note('2'))).forget();
    const stuck = await scratch.journal('stuck', ['false']);
    await scratch.journal('last', note('4'));
    expect(await scratch.changes()).to.deep.equal(['last', 'stuck', 'the first']);
    await failureOf(scratch.remove());
    expect([readFileSync(file, 'utf8'), await scratch.changes()]).to.deep.equal(["4\nit's 1\n", ['stuck']]);
    await stuck.forget();
    await scratch.remove();
    expect(existsSync(join(folder, 'podlife'))).to.equal(false);
  });
});

describe('a session with a failing connection', () => {
  function opened(silenceMs?) {
    const [output, lines] = [new PassThrough(), []];
    const ended = new Promise((resolve) => output.on('end', () => setImmediate(resolve, 'cut')));
    const channel = { input: new PassThrough().resume(), output, ended, close: () => undefined };
    const session = new Session(
      'far',
      channel,
      { tick() {}, ended() {}, line: ({ text }) => lines.push(text) },
      silenceMs,
    );
    output.write('Welcome: to a login banner\nexit:0:0\n');
    return { session, output, lines };
  }

  it('believes no line that was cut short', async () => {
    const { session, output, lines } = opened();
    const running = failureOf(session.run(['false'], {}));
    output.end('line:0:0:whole\nexit:1:');
    expect((await running).message).to.equal('No connection to far: cut');
    expect(lines).to.deep.equal(['whole']);
  });

  it('takes silence for a dead connection', async () => {
    const { session } = opened(100);
    expect((await failureOf(session.run(['true'], {}))).message).to.contain('silent for 0.1 s');
  });

  it('says that the program is missing, or what it complained of', async () => {
    const through = (...words) =>
      new NodeAccess('far', { connect: async () => processChannel(words[0], words.slice(1)) }).run(['true']);
    expect((await failureOf(through('no-such-program'))).message).to.contain('no-such-program is not installed');
    expect((await failureOf(through('sh', '-c', 'echo denied >&2; exit 255'))).message).to.equal(
      'No connection to far: denied',
    );
  });
});

(onLinux ? describe : describe.skip)("a run's journal on a node", () => {
  it('does not list a change that was never made, whose entry a paused node wrote late', async () => {
    const [node, folder] = [localNode(), mkdtempSync(join(tmpdir(), 'podlife-journal-'))];
    try {
      const scratch = Object.assign(new Scratch(node, 'abcde'), { path: folder });
      await scratch.journal('a change', ['true']);
      const write = node.writeFile.bind(node);
      node.writeFile = (...args) => write(...args).then(() => Promise.reject(new ConnectionLost('silent')));
      await failureOf(scratch.journal('one that was given up', ['true']));
      expect(await scratch.changes()).to.deep.equal(['a change']);
    } finally {
      node.close();
      rmSync(folder, { recursive: true });
    }
  });
});
