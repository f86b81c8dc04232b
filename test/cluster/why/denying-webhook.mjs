// An admission webhook that denies everything. It takes its key and certificate on stdin, and prints its port.
import { createServer } from 'node:https';
import process from 'node:process';
import { json } from 'node:stream/consumers';

const server = createServer(await json(process.stdin), async (request, response) => {
  const { apiVersion, kind, request: review } = await json(request);
  const answer = { uid: review.uid, allowed: false, status: { message: 'it is under a legal hold' } };
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response: answer }));
});
server.listen(0, '127.0.0.1', () => process.stdout.write(`${server.address().port}\n`));
