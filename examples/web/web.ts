import { expect, marksOf, premise, scenario } from 'podlife';

export default scenario(
  'update our web app, then reboot its node',
  { disrupts: ['reboot'], seconds: 45, pods: 5 },
  async ({ deploy, service, witness, node }) => {
    const web = await deploy(new URL('deployment.yaml', import.meta.url));
    const client = await witness.start({ name: 'client', load: (await service(web.selector)).url });
    await client.lifeOnce('served');
    const rollout = await web.rollOut();
    const requests = await client.lifeAfter(1);
    const reboot = await node.reboot();
    return { rollout, requests, recovered: await web.readyAgain(reboot) };
  },
)
  .check('web.rolling-update', 'A rolling update drops no request.', ({ rollout, requests }) => {
    const during = (event: string): string[] =>
      marksOf(requests, event).flatMap(({ at, detail }) => (at > rollout.from ? detail : []));
    expect(rollout).to.have.happened();
    expect(during('dropped')).to.have.none('Requests were dropped');
    premise(during('served').length > 0, 'No request was made during the update.');
  })
  .check('web.reboot', 'The app is ready again after a reboot.', ({ recovered }) =>
    expect(recovered).to.have.happened(),
  );
