import { expect } from 'chai';
import { describe, it } from 'mocha';
import { timeOf } from '../../../helpers/model/life.js';
import { getsTerm, goesAt, killed, killedAfterTerm, starts, statesOf } from './alterations.js';
import { apiServerEnds } from './areas/static.js';
import { expectOutcome, judgeAltered } from './sample.js';

function hide(network, ...kinds) {
  network.things = network.things.filter((thing) => !kinds.includes(thing.split(' ')[0]));
}

describe('a check whose guarantee was not seen to hold', () => {
  it('termination.prestop-budget fails with no TERM, and KILL at 10.6 s of 12', () => {
    const outcome = judgeAltered('termination.prestop-budget', (draft) => {
      const life = draft.life();
      getsTerm(draft, life);
      killed(draft, life, timeOf(life, 'prestop-start') + 10_600);
    });
    expectOutcome(outcome, 'fail', /killed without getting TERM/);
  });

  it('termination.shortened-grace fails if the process is killed after 50 ms', () => {
    const outcome = judgeAltered('termination.shortened-grace', (draft) => {
      getsTerm(draft, draft.life(), draft.history.done('delete')[1].earliest - 10);
      killedAfterTerm(draft, draft.life(), 50);
    });
    expectOutcome(outcome, 'fail', /killed early/);
  });

  it('static.apiserver-graceful fails if the API server crashes with code 2 after 100 ms', () => {
    const outcome = judgeAltered('static.apiserver-graceful', (draft) => apiServerEnds(draft, 100, 2));
    expectOutcome(outcome, 'fail', /crashed with code 2, 0.1 s after the edit/);
  });

  it('static.apiserver-graceful passes if the runtime forgot the exit, and the last look was just short of the period', () => {
    const outcome = judgeAltered('static.apiserver-graceful', (draft) => {
      apiServerEnds(draft, 29_943, 137);
      draft.remove({ event: 'exit-code' });
    });
    expectOutcome(outcome, 'pass', /./);
  });

  describe('static.api-down, when the edit works only once the API is back', () => {
    const backAfter = (ms) => (draft) => {
      const [next, back] = [draft.pod('pod', 'new').life(), draft.history.done('write-manifest').at(-1).at + ms];
      draft.set({ type: 'undone', id: draft.answers({ op: 'block-api' })[0].id }, { at: back });
      draft.remove({ who: 'main@new', event: (event) => event !== 'start' });
      starts(draft, next, back + 2000);
      draft.lastsUntil(back + 5000);
    };

    it('fails if the node was cut off for the whole limit', () => {
      expectOutcome(judgeAltered('static.api-down', backAfter(31_000)), 'fail', /could not reach the API/);
    });

    it('is inconclusive if it was not', () => {
      expectOutcome(judgeAltered('static.api-down', backAfter(5000)), 'inconclusive', /again too soon/);
    });
  });

  for (const [leases, says] of [
    ['unreadable', /Here they are unreadable/],
    ['wiped at boot', /Here they are wiped at boot/],
    ['kept', /none of a live pod was found/],
  ])
    it(`reboot.no-leaks is skipped if it finds no leases, and they are ${leases}`, () => {
      const outcome = judgeAltered('reboot.no-leaks', (draft) => {
        for (const { network } of draft.looks('holdings')) hide(Object.assign(network, { leases }), 'lease');
      });
      expectOutcome(outcome, 'skipped', says);
    });

  it('teardown.no-leaks lists leases and host-port rules that it cannot read as not checked', () => {
    const outcome = judgeAltered('teardown.no-leaks', (draft) => {
      for (const network of draft.looks('network'))
        hide(Object.assign(network, { leases: 'unreadable' }), 'lease', 'rule');
    });
    expectOutcome(outcome, 'pass');
    expect(outcome.notChecked.map((part) => part.split(':')[0])).to.eql(['Leases', 'Host-port rules']);
  });

  it('startup.delete-race is inconclusive if every swept delete came before its pod had a node', () => {
    const outcome = judgeAltered('startup.delete-race', (draft) => {
      const swept = { kind: 'Pod', name: (name) => name?.includes('swept') };
      for (const { state } of draft.all({ type: 'object', ...swept, deleting: (deleting) => !deleting }))
        delete state.node;
    });
    expectOutcome(outcome, 'inconclusive', /No swept delete came while its pod was starting/);
  });

  it('startup.delete-race is inconclusive if every swept delete came once its pod was running', () => {
    const outcome = judgeAltered('startup.delete-race', (draft) => {
      for (let index = 0; index < 6; index++) {
        const [first] = statesOf(draft, 'Pod', `swept-${index}`);
        first.at -= 1000;
        Object.assign(first.state, { node: draft.begin.node, containers: [{ name: 'main', is: 'running' }] });
      }
    });
    expectOutcome(outcome, 'inconclusive', /No swept delete came while its pod was starting/);
  });

  describe('startup.namespace-race, with a pod that is stuck for 123 s', () => {
    function stuck(draft) {
      const { at } = draft.pod('swept-0').stopAsked;
      goesAt(draft, 'Pod', 'swept-0', at + 123_000);
      goesAt(draft, 'Namespace', 'doomed', at + 128_000);
    }

    it('fails', () => {
      expectOutcome(judgeAltered('startup.namespace-race', stuck), 'fail', /swept-0 to go. It took 123.0 s/);
    });

    it('is inconclusive under overload', () => {
      const outcome = judgeAltered('startup.namespace-race', (draft) => {
        stuck(draft);
        draft.add({ type: 'overload', node: draft.begin.node, from: draft.begin.at, to: draft.end.at });
      });
      expectOutcome(outcome, 'inconclusive', /overloaded .* which read 123.0 s/);
    });
  });
});
