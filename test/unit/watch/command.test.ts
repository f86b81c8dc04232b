// What podlife does to its command, and when it fails itself. The cluster is an empty one that never changes.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { readResults } from '../../../helpers/history/results-file.js';
import { notYet, waitFor } from '../../../helpers/kube/wait.js';
import { podlife, temporaryFolder } from '../../support/cli.js';
import { mockApi } from '../../support/mock-api.js';

const kinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'EndpointSlice', 'Lease'];
const resources = kinds.map((kind) => ({ kind, name: `${kind.toLowerCase()}s`, namespaced: true }));

describe('podlife watch', () => {
  let [api, folder, forbidden] = [];
  const at = (name) => join(folder, name);
  const appears = (name) => waitFor({ what: name, limitMs: 50_000 }, () => existsSync(at(name)) || notYet('no file'));
  /** It runs until the file `end` is made. */
  const patient = (first = ':') => [
    ...['--', 'sh', '-c', `cd "$0"; ${first}; touch began; until [ -e end ]; do sleep 0.1; done; touch ended`],
    folder,
  ];
  const watch = (args, options = {}) =>
    podlife(['watch', '--context', 'mock', '--kubeconfig', at('kubeconfig'), '--out', at('run'), ...args], options);

  beforeEach(async () => {
    [folder, forbidden] = [temporaryFolder(), undefined];
    api = await mockApi(({ path, query, reply, response }) => {
      if (path === forbidden) reply(403, { message: 'forbidden' });
      else if (path === '/api/v1/namespaces/absent') reply(404);
      else if (query.watch) response.writeHead(200).flushHeaders();
      else reply(200, { gitVersion: 'v1.34.3', resources, metadata: { resourceVersion: '1' }, items: [] });
    });
    const clusters = [{ name: 'mock', cluster: { server: api.url } }];
    const contexts = [{ name: 'mock', context: { cluster: 'mock', user: 'me' } }];
    writeFileSync(at('kubeconfig'), JSON.stringify({ clusters, contexts, users: [{ name: 'me', user: {} }] }));
  });
  afterEach(() => api.close());

  it('leaves the command its input, its output and Ctrl-C, only reads, and keeps no argument', async () => {
    const script = 'read line; echo "got $line" hunter2; trap "echo interrupted; touch end" INT';
    const running = watch(patient(script), { input: 'yes\n', detached: true });
    await appears('began');
    process.kill(-running.pid, 'SIGINT');
    const { stdout, exitCode } = await running;
    expect(stdout)
      .to.match(/^got yes hunter2\ninterrupted\n/)
      .and.include('Nothing happened that a check could judge.');
    expect(exitCode).to.equal(3);
    expect(new Set(api.calls.map(({ method }) => method))).to.deep.equal(new Set(['GET']));
    expect(readFileSync(at('run/records/watch/cluster.1.1.jsonl'), 'utf8'))
      .to.include('"sh"')
      .and.not.include('hunter2');
  });

  it('leaves the command running when it is killed, and a record that judge opens', async () => {
    const running = watch(patient(), { stdio: 'ignore', all: false });
    await appears('began');
    running.kill('SIGKILL');
    await running;
    writeFileSync(at('end'), '');
    await appears('ended');
    writeFileSync(at('run/records/watch/cluster.1.1.jsonl'), '{"type":"ti', { flag: 'a' });
    const { exitCode, all } = await podlife(['judge', at('run')]);
    expect(exitCode, all).to.equal(130);
    expect(existsSync(at('run/report.html'))).to.equal(true);
  });

  it('outlasts its API server and its run folder', async () => {
    const running = watch(patient('rm -r run; touch run'));
    await appears('began');
    let said = '';
    running.stderr.on('data', (text) => (said += text));
    const says = (words) => waitFor({ what: words, limitMs: 30_000 }, () => said.includes(words) || notYet(said));
    await api.close();
    await says('The API does not answer');
    writeFileSync(at('end'), '');
    await says('Waiting for the API to answer');
    running.kill('SIGINT');
    const { exitCode, all } = await running;
    expect(existsSync(at('ended'))).to.equal(true);
    expect(all).to.include('Cannot write');
    expect(exitCode).to.equal(3);
  });

  it('passes TERM on, and says how the command ended', async () => {
    const running = watch(['-n', 'shop', '-n', 'blog', ...patient()]);
    await appears('began');
    running.kill('SIGTERM');
    expect((await running).all)
      .to.include('The command was ended by SIGTERM.')
      .and.not.include('Warning');
    expect(readResults(at('run')).watch.command).to.include({ program: 'sh' });
  });

  for (const [args, words, denied] of [
    [['--', './absent.sh'], 'Cannot run "./absent.sh": it was not found'],
    [['-n', 'absent', '--', 'true'], 'no namespace "absent"'],
    [['--', 'true'], 'The role podlife-watch', '/api/v1/pods'],
    [['true'], 'Put -- before the command'],
  ])
    it(`refuses, and leaves nothing: ${words}`, async () => {
      forbidden = denied;
      const { exitCode, all } = await watch(args);
      expect(all).to.include(words);
      expect([exitCode, existsSync(at('run'))]).to.deep.equal([2, false]);
    });
});
