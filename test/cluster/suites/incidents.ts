// Ordinary incidents, stated with only what the package exports. The test runs a copy from outside any npm project.
import { expect, podOf, scenario } from 'podlife';

export const patched = scenario('give a witness a variable and a hook', {}, async ({ witness }) => {
  const lifecycle = { preStop: { exec: { command: ['sleep', '3'] } } };
  const pod = await witness.start({ graceSeconds: 20, patch: { containers: [{ name: 'main', lifecycle }] } });
  await pod.delete();
  await pod.lifeOnceDead();
}).check('incident.patch', 'The patched hook delays TERM.', (_, history) => {
  const pod = podOf(history);
  expect(pod.life()).to.have.receivedTermAfter({ at: pod.stopAsked.earliest + 3000, name: 'the hook' });
  expect(pod.states().map(({ state }) => state.phase)).to.include('Running');
});

export const applied = scenario('release a finalizer', {}, async ({ apply }) => {
  const metadata = { name: 'held', finalizers: ['example.com/hold'] };
  const [map] = await apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
  await map.delete();
  const wasHeld = Boolean((await map.read())?.metadata.deletionTimestamp);
  await map.patch('release it', { metadata: { finalizers: null } });
  return { wasHeld, gone: await map.gone() };
}).check('incident.apply', 'It goes once released.', ({ wasHeld, gone }) => {
  expect(wasHeld).to.equal(true);
  expect(gone).to.have.happened();
});

export const drained = scenario(
  'drain a node',
  { disrupts: ['cordon'], exclusive: 'node' },
  async ({ witness, node }) => {
    await witness.start();
    return (await node.drain()).drained;
  },
).check('incident.drain', 'Its pod leaves.', (drain) => expect(drain).to.have.happened());

export const changed = scenario('change a node', { needs: ['node-access'], disrupts: ['files'] }, async ({ node }) => {
  await node.change('a file', ['touch', '/run/incident'], ['rm', '-f', '/run/incident']);
  return node.run(['ls', '/run/incident']);
}).check('incident.change', 'The change is made.', (listed) => void expect(listed).to.contain('/run/incident'));

export const mistyped = scenario('mistype a key', {}, ({ witness }) => witness.start({ graceSecs: 5 })).check(
  'incident.mistyped',
  'Never judged.',
  () => expect.fail(),
);
