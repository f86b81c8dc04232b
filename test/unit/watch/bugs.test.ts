// Real watches of public bug reports, each reproduced on 1.34.3. No rule knows one of them by name.
import { join } from 'node:path';
import { expect } from 'chai';
import { readResults } from '../../../helpers/history/results-file.js';
import { judgeWatchAgain } from '../../../helpers/watch/saved-watch.js';
import { root } from '../../support/cli.js';
import { catalogue } from '../rules/judging.js';

/** By sample, what each invariant that it breaks says. */
const bugs = {
  'affinity-restart': { 'no-unasked-stop': /rejected \S+\/p, .* NodeAffinity[^]*\/polite, .* had just restarted/ },
  'kubelet-upgrade': { 'no-unasked-stop': /definition changed.* upgraded, from v1.30.3 to v1.34.3/ },
  'pull-blocks-delete': { 'pod-goes': /pull of the image/ },
  'hung-shim': { 'pod-goes': /shim, process \d+ on \S+, had been stopped/, 'no-late-kill': /lived too long/ },
  'udp-service': { 'traffic-follows': /a UDP flow in conntrack on \S+-control-plane led to/ },
  'shutdown-endpoints': { 'traffic-follows': /ready endpoints .* in its node's shutdown/ },
  'soft-eviction-ready': { 'traffic-follows': /ready endpoints .* for an eviction/ },
  'resize-oom': { 'node-agrees': /limit of 128Mi, and the pod's cgroup on \S+ had 24Mi/, 'node-released': /^known / },
  'termination-logs': { 'node-released': /^known [^]* 5 termination logs/ },
};

describe('a watch of a public bug', () => {
  const judged = (name) => {
    const folder = join(root, 'test/samples/watch-bugs', name);
    return judgeWatchAgain(folder, readResults(folder), catalogue);
  };

  for (const [name, expected] of Object.entries(bugs))
    it(`names ${name}, and breaks no other invariant`, async () => {
      const { checks, errors } = await judged(name);
      const broken = checks.filter(
        ({ id, verdict }) => id.startsWith('invariant.') && ['fail', 'known'].includes(verdict),
      );
      expect(broken.map(({ id }) => id.slice('invariant.'.length))).to.have.members(Object.keys(expected));
      for (const { id, verdict, message } of broken)
        expect(`${verdict} ${message}`).to.match(expected[id.slice('invariant.'.length)]);
      expect(errors).to.deep.equal([]);
    });

  it('does not blame the application for a TERM that a hung shim held back', async () => {
    const { checks } = await judged('hung-shim');
    expect(checks.find(({ id }) => id === 'watch.stops-on-term').verdict).to.equal('inconclusive');
  });
});
