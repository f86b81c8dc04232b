import { expect } from 'chai';
import { describe, it } from 'mocha';
import { placeElsewhere } from '../../../helpers/diagnose/drain/scheduling/placement.js';
import { object } from './fake-cluster.js';
import { app, replica, shop, silent, worker } from './fleet.js';

/** Why each pod of n1 that finds no node does not. n1 is in the zone a. */
function objections(pods, others = [worker('n2')]): string[] {
  const isMoved = ({ spec }) => spec.nodeName === 'n1';
  const cluster = {
    nodes: [worker('n1', { labels: { zone: 'a' } }), ...others],
    namespaces: [shop, object('Namespace', 'far', { metadata: { labels: { team: 'x' } } })],
    pods: pods.filter((pod) => !isMoved(pod)),
  };
  const movers = pods.filter(isMoved).map((pod) => ({ pod, volumes: [] }));
  return placeElsewhere(movers, 'n1', cluster).map((each) => each.objections.join(', '));
}

const web = (spec = {}, main = {}, name = 'web-1') => replica(name, 'n1', { spec, main });
const required = (terms: unknown) => ({ requiredDuringSchedulingIgnoredDuringExecution: terms });

describe('placing the pods of a drained node', () => {
  it('has nowhere to go on a cluster of one node', () => {
    expect(objections([web()], [])).to.deep.equal(['']);
    expect(objections([web()])).to.deep.equal([]);
  });

  it('passes over nodes that are down or cordoned', () => {
    const nodes = [worker('n2', { status: silent }), worker('n3', { spec: { unschedulable: true } })];
    expect(objections([web()], nodes)).to.deep.equal(['not ready, cordoned']);
    expect(objections([web({ tolerations: [{ operator: 'Exists' }] })], nodes)).to.deep.equal([]);
  });

  it('goes by taints', () => {
    const tainted = (effect: string) => [worker('n2', { spec: { taints: [{ key: 'gpu', value: 'a', effect }] } })];
    const tolerating = (toleration: object) => objections([web({ tolerations: [toleration] })], tainted('NoSchedule'));
    expect(tolerating({ key: 'gpu', value: 'b' })).to.deep.equal(['untolerated taint gpu']);
    expect(tolerating({ key: 'gpu', value: 'a', effect: 'NoExecute' })).to.have.length(1);
    expect(tolerating({ key: 'gpu', value: 'a' })).to.deep.equal([]);
    expect(objections([web()], tainted('PreferNoSchedule'))).to.deep.equal([]);
  });

  it('goes by node selectors and required affinity', () => {
    const nodes = [worker('n2', { labels: { cores: '8' } })];
    const wanting = (...nodeSelectorTerms: object[]) =>
      objections([web({ affinity: { nodeAffinity: required({ nodeSelectorTerms }) } })], nodes);
    const cores = (operator: string, value: string) => ({
      matchExpressions: [{ key: 'cores', operator, values: [value] }],
    });
    const named = (name: string) => ({ matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }] });
    expect(objections([web({ nodeSelector: { cores: '4' } })], nodes)).to.deep.equal([
      'not matched by its node selector or affinity',
    ]);
    expect(objections([web({ nodeSelector: { cores: '8' } })], nodes)).to.deep.equal([]);
    expect(wanting(cores('Gt', '8'), cores('Lt', '8'), named('n1'), {})).to.have.length(1);
    expect(wanting(named('n1'), cores('Lt', '10'))).to.deep.equal([]);
    expect(wanting(named('n2'))).to.deep.equal([]);
  });

  const asks = (requests: object, more = {}) => ({ resources: { requests }, ...more });

  it('goes by what is free, to the last millicore', () => {
    const neighbour = replica('db-1', 'n2', { main: asks({ cpu: '1900m', memory: '3Gi' }) });
    expect(objections([neighbour, web({}, asks({ cpu: '100m', memory: '1024Mi' }))])).to.deep.equal([]);
    expect(objections([neighbour, web({}, asks({ cpu: '101m' }))])).to.deep.equal(['too little free cpu']);
    expect(objections([neighbour, web({}, asks({ memory: '1025Mi' }))])).to.deep.equal(['too little free memory']);
    expect(objections([web({}, asks({ 'a.test/gpu': '1' }))])).to.deep.equal(['too little free a.test/gpu']);
    expect(objections([neighbour, web()], [worker('n2', { allocatable: { pods: '1' } })])).to.deep.equal([
      'too many pods',
    ]);
  });

  it('adds sidecars and overhead to the containers, but not init containers', () => {
    const main = asks({ cpu: '1500m' });
    const sidecar = asks({ cpu: '1' }, { restartPolicy: 'Always' });
    expect(objections([web({ initContainers: [asks({ cpu: '2' })] }, main)])).to.deep.equal([]);
    expect(objections([web({ initContainers: [sidecar] }, main)])).to.have.length(1);
    expect(objections([web({ initContainers: [main, sidecar] })])).to.deep.equal([]);
    expect(objections([web({ initContainers: [sidecar, main] })])).to.have.length(1);
    expect(objections([web({ overhead: { cpu: '1' } }, main)])).to.have.length(1);
    expect(objections([web(asks({ cpu: '3' }), main)])).to.have.length(1);
  });

  it('counts the room that the other evicted pods take', () => {
    const pods = ['web-1', 'web-2'].map((name) => web({}, asks({ cpu: '1500m' }), name));
    expect(objections(pods)).to.deep.equal(['too little free cpu']);
    expect(objections(pods, [worker('n2'), worker('n3')])).to.deep.equal([]);
  });

  it('leaves the only node that fits a pod to that pod', () => {
    const pods = [web({}, asks({ cpu: '2' })), web({ nodeSelector: { host: 'n2' } }, asks({ cpu: '1' }), 'db-1')];
    expect(objections(pods, [worker('n2'), worker('n3')])).to.deep.equal([]);
  });

  it('goes by host ports', () => {
    const port = (more = {}) => ({ ports: [{ hostPort: 80, ...more }] });
    const beside = (own: object) =>
      objections([replica('db-1', 'n2', { main: port({ hostIP: '10.0.0.1' }) }), web({}, port(own))]);
    expect(beside({})).to.deep.equal(['host port 80 is taken']);
    expect(beside({ protocol: 'UDP' })).to.deep.equal([]);
    expect(beside({ hostIP: '10.0.0.2' })).to.deep.equal([]);
  });

  const term = (name: string, more = {}) => required([{ labelSelector: app(name), topologyKey: 'host', ...more }]);

  it('goes by anti-affinity, both ways and by namespace', () => {
    const shuns = (name: string, more = {}) => ({ affinity: { podAntiAffinity: term(name, more) } });
    const far = replica('db-1', 'n2', { metadata: { namespace: 'far' } });
    expect(objections([web(shuns('db')), replica('db-1', 'n2')])).to.deep.equal(['pod anti-affinity by host']);
    expect(objections([web(), replica('db-1', 'n2', { spec: shuns('web') })])).to.have.length(1);
    expect(objections([web(shuns('db')), far])).to.deep.equal([]);
    expect(objections([web(shuns('db', { namespaces: ['far'] })), far])).to.have.length(1);
    expect(objections([web(shuns('db', { namespaceSelector: { matchLabels: { team: 'x' } } })), far])).to.have.length(
      1,
    );
    expect(objections([web(shuns('db', { topologyKey: 'rack' })), replica('db-1', 'n2')])).to.deep.equal([]);
  });

  it('goes by affinity, also to a pod that moves too', () => {
    const wants = (name: string) => web({ affinity: { podAffinity: term(name) } });
    expect(objections([wants('db')])).to.deep.equal(['no pod there meets its pod affinity']);
    expect(objections([wants('db'), replica('db-1', 'n2')])).to.deep.equal([]);
    expect(objections([wants('db'), replica('db-1', 'n1')])).to.deep.equal([]);
    expect(objections([wants('web')])).to.deep.equal([]);
  });

  it('counts the drained node as a domain to spread over, unless taints are honoured', () => {
    const spread = (more = {}, nodes = [worker('n2', { labels: { zone: 'b' } })]) => {
      const constraint = {
        maxSkew: 1,
        topologyKey: 'zone',
        whenUnsatisfiable: 'DoNotSchedule',
        labelSelector: app('web'),
      };
      return objections(
        [web({ topologySpreadConstraints: [{ ...constraint, ...more }] }), replica('web-2', 'n2')],
        nodes,
      );
    };
    expect(spread()).to.deep.equal(['its spread by zone would exceed maxSkew']);
    expect(spread({ nodeTaintsPolicy: 'Honor' })).to.deep.equal([]);
    expect(spread({ nodeTaintsPolicy: 'Honor', minDomains: 2 })).to.have.length(1);
    expect(spread({ maxSkew: 2 })).to.deep.equal([]);
    expect(spread({ whenUnsatisfiable: 'ScheduleAnyway' })).to.deep.equal([]);
    expect(spread({}, [worker('n2')])).to.deep.equal(['no label zone to spread by']);
  });
});
