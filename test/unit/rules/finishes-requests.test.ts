// podlife's real client against real servers on this machine, judged in the record of a real pod's delete.
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect } from 'chai';
import { execa } from 'execa';
import { before, describe, it } from 'mocha';
import { readRecord } from '../../../helpers/history/record-file.js';
import { readResults } from '../../../helpers/history/results-file.js';
import { bundled } from '../../../helpers/kube/bundle.js';
import { applyCheck } from '../../../helpers/scenario/apply.js';
import { scenariosToJudge } from '../../../suites/workloads.js';
import { Draft } from '../checks/draft.js';
import { certificate } from '../kube/certificates.js';
import { sample } from '../run/samples.js';

/** What the client reports of a server that gets TERM, with times counted from just before that. */
async function reportOn(create, onTerm) {
  const code = `const tls = ${JSON.stringify(certificate('server'))}, open = new Set(), server = ${create};
    server.on(server.updateSettings ? 'session' : 'connection', (each) => open.add(each.on('error', () => {})));
    server.listen(0, '127.0.0.1', () => console.log(server.address().port));
    let isStopping = false;
    process.on('SIGTERM', () => { isStopping = true; ${onTerm} });`;
  const server = execa(process.execPath, ['--eval', code], { reject: false, forceKillAfterDelay: false });
  try {
    const [port] = await once(server.stdout, 'data');
    const target = { host: '127.0.0.1', port: Number(String(port)), path: '/ready', termAfterMs: 0, periodMs: 1000 };
    const holder = execa(process.execPath, ['--eval', await bundled('traffic/holder.ts'), JSON.stringify([target])]);
    let deletedAt = 0;
    for await (const line of createInterface({ input: holder.stdout })) {
      const { isHolding, report } = JSON.parse(line, (key, value) =>
        /^(from|to)$|At$/.test(key) ? value - deletedAt : value,
      );
      if (report) return { ...report, stopSeenAt: 0 };
      deletedAt = Date.now();
      if (isHolding) server.kill('SIGTERM');
    }
  } finally {
    server.kill('SIGKILL');
  }
}

function judged(report, preStop = undefined) {
  const [folder, id] = [sample('workloads-sound'), 'workload.deployment-front.finishes-requests'];
  const { record } = readResults(folder).checks.find((check) => check.id === 'workload.deployment-front.stops-on-term')
    .attempts[0];
  const { begin, whole } = readRecord(join(folder, record));
  const draft = new Draft(begin, whole);
  const [{ at, operation }] = draft.all({
    type: 'sent',
    operation: { op: 'delete', name: (name) => name.startsWith('front') },
  });
  for (const { spec } of draft.all({ type: 'spec' })) spec.containers[0].preStop = preStop;
  const shifted = JSON.parse(JSON.stringify(report), (key, value) =>
    /^(from|to)$|At$/.test(key) ? value + at : value,
  );
  const [{ uid }] = draft.all({ kind: 'Pod', name: operation.name });
  draft.add({
    type: 'snapshot',
    of: 'held-requests',
    subject: uid,
    began: at,
    at,
    shows: { containers: {}, ...shifted },
  });
  const { verdict, message, notChecked } = applyCheck(scenariosToJudge([id])[0].checks[0].judge, draft.history);
  return [`${verdict}: ${message}`, ...notChecked].join('\n');
}

describe('finishes-requests, on a server that', () => {
  const atOnce = '(request, response) => response.end()';
  const afterBody = "(request, response) => request.resume().on('end', () => response.end())";
  const http = (handler) => `require('http').createServer(${handler})`;
  const http2 = (handler) => `require('http2').createServer(${handler})`;
  const [exits, drains] = ['process.exit()', 'server.close()'];
  const goesAway = 'server.close(); open.forEach((session) => session.close())';
  const idlesOut = 'server.close(); server.closeAllConnections()';
  const rows = [
    ['answers at once, and drains', http(atOnce), drains, /^pass: On port \d+ \(HTTP\)/],
    ['answers at once, and exits', http(atOnce), exits, /^fail: .*was lost[^]*headers were incomplete/],
    ['reads the body, and exits', http(afterBody), exits, /^fail: .*was lost(?![^]*headers were incomplete)/],
    [
      'cuts its connections, and runs on',
      http(afterBody),
      `${idlesOut}; setTimeout(() => {}, 9000)`,
      /^fail: .*was lost/,
    ],
    [
      'has lost its backend',
      http("(request, response) => request.resume().on('end', () => response.writeHead(isStopping ? 502 : 200).end())"),
      drains,
      /^fail: .*\(HTTP 502\)/,
    ],
    [
      'is known to close a connection whose headers are incomplete',
      http("(request, response) => response.setHeader('Server', 'uvicorn').end()"),
      idlesOut,
      /^skipped: .*reads a body/,
    ],
    ['speaks TLS, and drains', `require('https').createServer(tls, ${atOnce})`, drains, /^pass: On port \d+ \(HTTPS\)/],
    ['sends GOAWAY, and finishes its streams', http2(afterBody), goesAway, /^pass: .*after a GOAWAY/],
    [
      'sends GOAWAY, and has no stream to finish',
      http2(atOnce),
      goesAway,
      /^pass: .*sent GOAWAY[^]*A stream under way/,
    ],
    [
      'speaks HTTP/2 over TLS, and exits',
      `require('http2').createSecureServer(tls, ${afterBody})`,
      exits,
      /^fail: .*no GOAWAY/,
    ],
    [
      'speaks no HTTP',
      "require('net').createServer((socket) => socket.end('+OK'))",
      exits,
      /^skipped: .*answered neither/,
    ],
  ];
  let reports;
  before(async function () {
    this.timeout(120_000);
    reports = await Promise.all(rows.map(([, create, onTerm]) => reportOn(create, onTerm)));
  });
  for (const [index, [title, , , says]] of rows.entries())
    it(title, () => expect(judged(reports[index])).to.match(says));
});

describe('finishes-requests, where the times leave doubt', () => {
  const request = (from, to, outcome) => ({ slow: 'json', path: '/', from, to, ...outcome });
  const [whole, cut] = [{ status: 200 }, { lost: 'connection closed' }];
  const report = (stopSeenAt, requests, refusedAt = undefined) => ({
    stopSeenAt,
    silent: [],
    ports: [{ port: 80, protocol: 'http', control: [request(-3500, -500, whole)], requests, refusedAt }],
  });
  const servesOn = [request(-200, 2800, whole), request(2300, 4500, cut)];
  const oneWorker = [request(-200, 2800, whole), request(2300, 2810, cut)];
  const rows = [
    ['passes a server that serves on after TERM, and then exits', report(200, servesOn, 4500), 'pass'],
    ['cannot tell that if the kubelet was late', report(4000, servesOn, 4500), 'inconclusive'],
    ["cannot tell that without the kubelet's event", report(undefined, servesOn, 4500), 'inconclusive'],
    ['cannot tell if TERM came after the last request', report(7000, [request(-200, 2800, whole)]), 'inconclusive'],
    ['passes a server with one worker', report(200, oneWorker, 2820), 'pass'],
    [
      'does not blame that one after a hook of unknown length',
      report(200, oneWorker, 2820),
      'skipped',
      { action: 'exec' },
    ],
    [
      'blames one that exits in the middle of a request after such a hook',
      report(200, servesOn, 4500),
      'fail',
      { action: 'exec' },
    ],
    [
      'cannot tell if the server had gone before the delete',
      report(200, [request(-200, -100, cut)], -100),
      'inconclusive',
    ],
  ];
  for (const [title, reported, verdict, preStop] of rows)
    it(title, () => expect(judged(reported, preStop)).to.match(new RegExp(`^${verdict}: (?!The check itself)`)));
});
