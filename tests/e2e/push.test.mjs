// `record --push`, against receivers on loopback. OTLP bodies are decoded with protoc.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';
import { startTarget } from './attach_harness.mjs';
import { Recording, assertAtLeast, binary, eventually, fileWith, host, node, program, run, scratch, succeed } from './harness.mjs';
import { REQUEST, decodeProfiles, encodeResponse, field, testWithSchema } from './otlp.mjs';

const SECRET = 'k9-very-secret';
const cleanEnvironment = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^OTEL_|^NODE_TEST|_proxy$/i.test(name)));

/** `answer(response, number)` may leave a request unanswered. */
async function receiver(context, answer = (response) => response.end(), tls = undefined) {
  const requests = [];
  const server = (tls ? https : http).createServer(tls ?? {}, async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    requests.push({ url: new URL(request.url, 'http://receiver'), headers: request.headers, body, time: performance.now() });
    answer(response, requests.length);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close().closeAllConnections());
  return { requests, server, url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}` };
}

/** Records server.cjs, and pushes to `url`. finish() ends the program, which must exit with 0. */
function pushing(context, url, { flags = [], env = {}, folder = scratch() } = {}) {
  const output = path.join(folder, 'api.jitscope');
  const child = spawn(binary, ['record', '-o', output, '--push', url, ...flags, '--', node, program('server.cjs')], { env: { ...cleanEnvironment, ...env } });
  const closed = once(child, 'close');
  context.after(() => child.kill());
  const list = (where) => (fs.existsSync(where) ? fs.readdirSync(where).filter((name) => name[0] !== '.').sort().map((name) => path.join(where, name)) : []);
  let answers = 0;
  const result = {
    child, closed, folder, stdout: '', stderr: '',
    files: () => list(folder).filter((name) => name.endsWith('.jitscope')),
    queued: () => list(`${output}.queue`),
    async work(name, ms) {
      child.stdin.write(`${name} ${ms}\n`);
      answers++;
      await eventually(() => result.stdout.split('done').length > answers);
    },
    async workUntil(condition) {
      for (const deadline = Date.now() + 120_000; !condition(); await result.work('busy', 30)) assert.ok(Date.now() < deadline, `never true: ${condition}`);
    },
    async finish() {
      child.stdin.end();
      assert.equal((await closed)[0], 0, result.stderr);
      const count = (pattern) => Number(pattern.exec(result.stderr)?.[1] ?? 0);
      return { sent: count(/pushed (\d+) profile/), dropped: count(/; dropped (\d+)/), left: count(/; left (\d+) in/) };
    },
  };
  child.stdout.on('data', (text) => (result.stdout += text));
  child.stderr.on('data', (text) => (result.stderr += text));
  return result;
}

const totalsOf = (files) => files.map((file) => new Recording(file).top().total).filter(Boolean);
const cpuOf = ({ body }) => decodeProfiles(body, REQUEST)[0].profiles.cpu;

testWithSchema('each rotation and the last file arrive as OTLP, with the labels and the settings of the environment', async (context) => {
  const { url, requests } = await receiver(context);
  const env = {
    OTEL_EXPORTER_OTLP_HEADERS: 'x-general=1',
    OTEL_EXPORTER_OTLP_PROFILES_HEADERS: `Authorization=Bearer%20${SECRET}== , x-tenant = a+b%2Cc,`,
    OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
    OTEL_RESOURCE_ATTRIBUTES: 'service.name=overruled,zone=overruled,host.name=web%201',
    OTEL_SERVICE_NAME: 'api',
  };
  const service = pushing(context, url, { flags: ['--rotate', '300ms', '--label', 'zone=east'], env });
  await service.workUntil(() => requests.length >= 2);
  await service.work('last', 50);
  assert.deepEqual(await service.finish(), { sent: requests.length, dropped: 0, left: 0 });
  const profiles = requests.map(({ url: { pathname }, headers, body }) => {
    assert.deepEqual([pathname, headers['content-type'], headers['content-encoding']], ['/v1development/profiles', 'application/x-protobuf', 'gzip']);
    assert.deepEqual([headers.authorization, headers['x-tenant'], headers['x-general']], [`Bearer ${SECRET}==`, 'a+b,c', undefined]);
    const [resource] = decodeProfiles(zlib.gunzipSync(body), REQUEST);
    assert.deepEqual(resource.attributes, { 'service.name': 'api', zone: 'east', 'host.name': 'web 1' });
    return resource.profiles.cpu;
  });
  assert.deepEqual(profiles.map((profile) => profile.total), totalsOf(service.files()));
  assert.ok(profiles.some((profile) => profile.samples.some(({ stack }) => stack.at(-1).name === 'last')));
  assert.deepEqual(fs.readdirSync(service.folder).filter((name) => !name.endsWith('.jitscope')), []);
});

test("Pyroscope's ingest API gets pprof, and a name that its grammar allows", async (context) => {
  const { url, requests } = await receiver(context);
  const began = Math.floor(Date.now() / 1000);
  const service = pushing(context, `${url}/tenant/ingest?extra=1`, { flags: ['--hz', '250', '--label', 'service=my api', '--label', 'k8s.pod={a,b}&ü'] });
  await service.work('busy', 100);
  assert.deepEqual(await service.finish(), { sent: 1, dropped: 0, left: 0 });
  const [{ url: target, body }] = requests;
  const { from, until, ...query } = Object.fromEntries(target.searchParams);
  assert.equal(target.pathname, '/tenant/ingest');
  assert.deepEqual(query, { extra: '1', name: 'my_api{service=my api,k8s_pod=_a_b_&ü}', format: 'pprof', sampleRate: '250', spyName: 'jitscope' });
  assert.ok(began <= from && from < until && until <= Date.now() / 1000 + 1);
  assert.equal(new Recording(fileWith(body)).top().row('busy').self, new Recording(service.files()[0]).top().row('busy').self);
});

testWithSchema('each window is pushed, and the paused time is not', async (context) => {
  const { url, requests } = await receiver(context);
  const service = pushing(context, url, { flags: ['--paused'] });
  for (const name of ['first', 'second']) {
    await service.work('between', 20);
    succeed([binary, 'start', `${service.child.pid}`]);
    await service.work(name, 100);
    succeed([binary, 'stop', `${service.child.pid}`]);
  }
  await eventually(() => requests.length === 2);
  assert.deepEqual(await service.finish(), { sent: 2, dropped: 0, left: 0 });
  assert.deepEqual(requests.map((request) => cpuOf(request).total), totalsOf(service.files()).reverse());
  assert.deepEqual(decodeProfiles(requests[0].body, REQUEST)[0].attributes, { 'service.name': `unknown_service:${path.basename(node)}` });
});

testWithSchema('a sidecar pushes the profiles of a process that it attached to, and the last at SIGTERM', async (context) => {
  const { url, requests } = await receiver(context);
  const target = await startTarget(context, [host('attach_target'), 'split', 'answer']);
  const cwd = scratch();
  const sidecar = spawn(binary, ['record', '--pid', `${target.pid}`, '--trust-seccomp', '--rotate', '300ms', '--push', url], { cwd, env: cleanEnvironment, stdio: 'ignore' });
  const closed = once(sidecar, 'close');
  await eventually(() => requests.length >= 2 || sidecar.exitCode !== null);
  sidecar.kill();
  assert.equal((await closed)[0], 0);
  const profiles = requests.map(cpuOf);
  assert.deepEqual(profiles.map((profile) => profile.total), totalsOf(fs.readdirSync(cwd).sort().map((name) => path.join(cwd, name))));
  assert.ok(profiles.some((profile) => profile.samples.some(({ stack }) => stack.at(-1).name === 'sixty')));
});

test('429, 502, 503, 504, a hang-up and a timeout are retried with the same body, and Retry-After is obeyed', async (context) => {
  const failures = {
    seconds: (response) => response.writeHead(429, { 'Retry-After': '2' }).end(),
    date: (response) => response.writeHead(503, { 'Retry-After': new Date(Date.now() + 4000).toUTCString() }).end(),
    502: (response) => response.writeHead(502).end(),
    504: (response) => response.writeHead(504).end(),
    hangUp: (response) => response.socket.destroy(),
    timeout: () => {},
  };
  await Promise.all(Object.entries(failures).map(async ([name, fail]) => {
    const { url, requests } = await receiver(context, (response, number) => (number === 1 ? fail(response) : response.end()));
    const service = pushing(context, url, { flags: ['--paused'], env: { OTEL_EXPORTER_OTLP_TIMEOUT: name === 'timeout' ? '1500' : '0' } });
    const control = async (action) => assert.equal((await once(spawn(binary, [action, `${service.child.pid}`]), 'close'))[0], 0);
    await service.work('early', 1);
    await control('start');
    await service.work('busy', 30);
    await control('stop');
    await eventually(() => requests.length >= 2);
    assert.deepEqual(await service.finish(), { sent: 1, dropped: 0, left: 0 }, name);
    assert.deepEqual(requests[1].body, requests[0].body);
    assertAtLeast(requests[1].time - requests[0].time, name === 'seconds' || name === 'date' ? 2000 : 500, `the wait after ${name}`);
    assert.match(service.stderr, /cannot push to http:.*profiles wait in/);
  }));
});

testWithSchema('a refusal is counted and not retried, and its message never shows a header', async (context) => {
  const elsewhere = await receiver(context);
  const partial = encodeResponse(`partial_success { rejected_profiles: 1 error_message: "too old for ${SECRET}" }`);
  const refusals = [
    [(response) => response.writeHead(400, { 'Content-Type': 'application/x-protobuf' }).end(field(2, `bad \x1b[2J Bearer ${SECRET}`)), /status 400: bad \\u001b\[2J \*\*\* \*\*\*$/m],
    [(response) => response.writeHead(500).end(`no room for ${SECRET}\n`), /status 500: no room for \*\*\*$/m],
    [(response) => response.writeHead(401).end(btoa(SECRET)), /status 401; check OTEL_EXPORTER_OTLP_HEADERS$/m],
    [(response) => response.writeHead(307, { Location: elsewhere.url }).end(), /status 307, a redirect/],
    [(response) => response.end(partial), /rejected all or a part: too old for \*\*\*/],
    [(response) => response.end(Buffer.alloc(5 << 20)), /larger than 4 MiB/],
  ];
  for (const [refuse, message] of refusals) {
    const { url, requests } = await receiver(context, refuse);
    const service = pushing(context, `${url}/?key=${SECRET}`, { env: { OTEL_EXPORTER_OTLP_HEADERS: `Authorization=Bearer ${SECRET}` } });
    assert.deepEqual(await service.finish(), { sent: 0, dropped: 1, left: 0 }, service.stderr);
    assert.equal(requests.length, 1);
    assert.match(service.stderr, message);
    assert.ok(!service.stderr.includes(SECRET));
  }
  assert.deepEqual(elsewhere.requests, []);
});

testWithSchema('the queue outlasts a dead server, --keep and a killed recorder, and holds no header', async (context) => {
  const { url, requests, server } = await receiver(context);
  const { port } = server.address();
  await once(server.close(), 'close');
  const env = { OTEL_EXPORTER_OTLP_HEADERS: `x-key=${SECRET}` };
  const first = pushing(context, url, { flags: ['--rotate', '100ms', '--keep', '1'], env });
  await first.workUntil(() => first.queued().length >= 4);
  first.child.kill('SIGKILL');
  first.child.stdin.end();
  await first.closed;
  const queued = first.queued();
  assert.ok(first.files().length <= 1);
  assert.equal(fs.statSync(path.dirname(queued[0])).mode & 0o777, 0o700);
  for (const file of queued) assert.ok(!fs.readFileSync(file).includes(SECRET) && fs.readFileSync(file).includes('thread.name'));
  fs.truncateSync(queued[1], 100);

  await once(server.listen(port, '127.0.0.1'), 'listening');
  const second = pushing(context, url, { folder: first.folder, env });
  await eventually(() => requests.length === queued.length - 1);
  assert.deepEqual(await second.finish(), { sent: queued.length, dropped: 1, left: 0 });
  assert.match(second.stderr, /is damaged or gone/);
  const times = requests.map((request) => cpuOf(request).time);
  assert.ok(times.every((time, i) => i === 0 || time > times[i - 1]));
  assert.deepEqual(second.queued(), []);
});

test('a server that never answers costs no sample, a full queue drops and counts, and the exit does not wait for the server', async (context) => {
  const { url, requests } = await receiver(context, () => {});
  const service = pushing(context, `${url}/ingest`, { flags: ['--rotate', '100ms', '--push-queue', '64'], env: { OTEL_EXPORTER_OTLP_TIMEOUT: '0' } });
  await service.workUntil(() => service.stderr.includes('is full'));
  const { sent, dropped, left } = await service.finish();
  assert.deepEqual([requests.length, sent, left, dropped + left], [1, 0, service.queued().length, totalsOf(service.files()).length]);
  assert.ok(dropped > 0 && left > 0);
  assert.ok(service.queued().reduce((sum, file) => sum + fs.statSync(file).size, 0) <= 64 << 10);
  assert.equal(service.stderr.match(/is full/g).length, 1);
  assert.doesNotMatch(service.stderr, /lost/);
});

test('TLS trusts only the given authority, and presents a client certificate', async (context) => {
  const folder = scratch();
  const file = (name) => path.join(folder, name);
  const make = (name, ...more) => succeed(['openssl', 'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj', `/CN=${name}`, '-keyout', file(`${name}.key`), '-out', file(`${name}.pem`), ...more]);
  const signed = ['-CA', file('ca.pem'), '-CAkey', file('ca.key')];
  make('ca');
  make('server', ...signed, '-addext', 'subjectAltName=IP:127.0.0.1');
  make('client', ...signed);
  const tls = (name) => ({ key: fs.readFileSync(file(`${name}.key`)), cert: fs.readFileSync(file(`${name}.pem`)), ca: fs.readFileSync(file('ca.pem')), requestCert: true });
  const [right, misnamed] = [await receiver(context, undefined, tls('server')), await receiver(context, undefined, tls('client'))];
  const authority = { OTEL_EXPORTER_OTLP_CERTIFICATE: file('ca.pem') };
  const client = { OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: file('client.pem'), OTEL_EXPORTER_OTLP_CLIENT_KEY: file('client.key') };
  for (const [{ url }, env] of [[right, client], [right, authority], [misnamed, { ...authority, ...client }]]) {
    assert.deepEqual(await pushing(context, url, { env }).finish(), { sent: 0, dropped: 0, left: 1 });
  }
  assert.deepEqual([right.requests, misnamed.requests], [[], []]);
  assert.deepEqual(await pushing(context, right.url, { env: { ...authority, ...client } }).finish(), { sent: 1, dropped: 0, left: 0 });
});

test('bad settings fail before the command starts, and repeat no secret', async (context) => {
  const { url, requests } = await receiver(context);
  const noCurl = scratch();
  fs.writeFileSync(path.join(noCurl, 'libcurl.so.4'), '');
  const cases = [
    [url.replace('http', 'ftp'), {}, /starts with http:\/\/ or https:\/\//],
    [url.replace('http://', ''), {}, /starts with http:\/\/ or https:\/\//],
    [url.replace('//', `//me:${SECRET}@`), {}, /has a user or a password/],
    [url, { OTEL_EXPORTER_OTLP_HEADERS: `a=1,Authorization: ${SECRET}` }, /entry 2 of OTEL_EXPORTER_OTLP_HEADERS is not KEY=VALUE/],
    [url, { OTEL_EXPORTER_OTLP_HEADERS: `Authorization: ${SECRET}==` }, /a name that no header can have/],
    [url, { OTEL_EXPORTER_OTLP_HEADERS: `a=${SECRET}%0D%0Ab: 1` }, /line break/],
    [url, { OTEL_EXPORTER_OTLP_TIMEOUT: '10s' }, /not a number of milliseconds/],
    [url, { OTEL_EXPORTER_OTLP_COMPRESSION: 'zstd' }, /only gzip and none/],
    [url, { OTEL_EXPORTER_OTLP_CLIENT_KEY: SECRET }, /cannot read the file that OTEL_EXPORTER_OTLP_CLIENT_KEY names/],
    [url, { LD_LIBRARY_PATH: noCurl }, /--push needs libcurl/],
    [url, {}, /\/dev\/null is no file/, '/dev/null'],
  ];
  for (const [target, env, message, output = 'out.jitscope'] of cases) {
    const cwd = scratch();
    const { status, stderr } = run([binary, 'record', '-o', output, '--push', target, '--', 'touch', 'started'], { cwd, env });
    assert.match(stderr, message);
    assert.deepEqual([status, stderr.includes(SECRET), fs.readdirSync(cwd)], [125, false, []]);
  }
  assert.deepEqual(requests, []);
  succeed([binary, 'record', '-o', new Recording().file, '--', node, '-e', '0'], { env: { LD_LIBRARY_PATH: noCurl } });
});
