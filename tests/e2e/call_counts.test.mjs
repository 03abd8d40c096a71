// --counts-only gives the counts of --calls on every runtime, and no report shows a time for them.
import assert from 'node:assert/strict';
import test from 'node:test';
import { inBrowser, inOne, testInBrowser } from './browser.mjs';
import { assembly, binary, fileWith, gjs, host, node, program, record, recordServer, run, succeed, testEachDart, testEachMono, testEachNode, testWith } from './harness.mjs';

const countsOnly = ['--calls', '--counts-only'];
const onNode = [node, program('calls/threads.cjs')];
const countsOf = (recording) => recording.json('calls').rows.map(({ name, line, calls }) => `${name}:${line} ${calls}`).sort();
const callsOf = (recording, name) => recording.json('calls').rows.find((row) => row.name.split('.').at(-1) === name)?.calls;

function assertSameCounts(command) {
  const [timed, counted] = [['--calls'], countsOnly].map((flags) => record(command, { flags }));
  assert.equal(counted.stdout, '3006916\n');
  assert.doesNotMatch(counted.stderr, /warning/);
  assert.deepEqual(['tiny', 'fib', 'waiter', 'numbers'].map((name) => callsOf(counted, name)), [3_000_000, 21_891, 2, 10]);
  assert.deepEqual(countsOf(counted), countsOf(timed));
}

testEachNode('counts are exact', (each) => assertSameCounts([each, onNode[1]]));
testWith(gjs, 'gjs', 'counts are exact on gjs', () => assertSameCounts([gjs, '-m', program('gjs/calls.js')]));
testEachMono('counts are exact', (mono) => assertSameCounts([mono, assembly('Calls')]));
testEachDart('counts are exact', (dart) => assertSameCounts([dart, program('dart/calls.dart')]));

test('entry sites and jitscope_enter are counted in a host of the C API', () => {
  const command = [host('example/tiny_jit'), program('small.tiny')];
  const [timed, counted] = [['--calls'], countsOnly].map((flags) => countsOf(record(command, { flags })));
  assert.notDeepEqual(timed, []);
  assert.deepEqual(counted, timed);
});

test('a count goes past 2^32, and survives a crash', () => {
  const script = fileWith(`
    function f() {}
    f();
    const counters = eval('$jit' + 'scopeCounts');
    counters[counters.indexOf(1)] = -3;
    for (let i = 0; i < 10; i++) f();
    process.kill(process.pid, 'SIGKILL');`, 'carry.cjs');
  assert.equal(callsOf(record([node, script], { flags: countsOnly, status: 137 }), 'f'), 2 ** 32 + 7);
});

test('more workers than there are arrays of counters are counted, at once and one after another', () => {
  const script = fileWith(`
    const { Worker, isMainThread, parentPort } = require('node:worker_threads');
    const { once } = require('node:events');
    function f() {}
    for (let i = 0; i < 1000; i++) f();
    if (!isMainThread) parentPort.once('message', () => {}).postMessage(0);
    else (async () => {
      for (const count of [12, 3, 3]) {
        const workers = Array.from({ length: count }, () => new Worker(__filename));
        await Promise.all(workers.map((worker) => once(worker, 'message')));
        await Promise.all(workers.map((worker) => (worker.postMessage(0), once(worker, 'exit'))));
        await new Promise((resolve) => setTimeout(resolve, 800));
      }
    })();`, 'workers.cjs');
  // The limit on file size shrinks the shared memory, so that it has room for only a few arrays.
  assert.equal(callsOf(record([node, script], { flags: countsOnly, prefix: ['prlimit', '--fsize=10000000'] }), 'f'), 19_000);
});

test('calls before the recording is started are not counted', async (context) => {
  const script = fileWith(`
    function f() {}
    console.log(process.pid);
    require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
      for (let i = 0; i < Number(line.split(' ')[1]); i++) f();
      console.log('done');
    });`, 'paused.cjs');
  const server = await recordServer(context, { flags: [...countsOnly, '--paused'], command: [node, script] });
  await server.work('f', 500);
  succeed([binary, 'start', server.pid]);
  await server.work('f', 70);
  await server.finish();
  assert.equal(callsOf(server, 'f'), 70);
});

test('toString gives the original text', () => {
  const text = 'async (a) => { const g = function* () { yield () => a; }; await g(); }';
  assert.equal(record([node, fileWith(`console.log(String(${text}))`, 'text.cjs')], { flags: countsOnly }).stdout, `${text}\n`);
});

test('reports show no times and no callers', () => {
  const recording = record(onNode, { flags: ['--counts-only'] });
  const { counts_only, total_ns, rows: [first] } = recording.json('calls');
  assert.deepEqual([counts_only, total_ns, first.name, first.self_ns, first.total_ns, first.callers], [true, null, 'tiny', null, null, []]);
  assert.match(recording.text('calls'), /share +calls +function +where\n.*3,000,000 +tiny/);
  assert.match(run([binary, 'calls', recording.file, '--tree']).stderr, /has no callers; record without --counts-only/);

  const other = record([node, '-e', '(function tiny() {})()'], { flags: ['--calls'] });
  const diff = [binary, 'diff', '--calls', other.file, recording.file];
  assert.doesNotMatch(succeed(diff).stdout, /self time/);
  assert.equal('new_self_ns' in JSON.parse(succeed([...diff, '--json']).stdout).rows[0], false);
  assert.match(run([...diff, '-o', `${recording.file}.svg`]).stderr, /needs their times and callers/);
  assert.match(run([binary, 'record', '--counts-only', '--calls-timeline', '--', 'true']).stderr, /excludes/);
});

testInBrowser('the page lists the most called functions', async () => {
  const recording = record(onNode, { flags: countsOnly });
  const file = `${recording.file}.html`;
  recording.text('view', '-o', file, '--no-open');
  await inBrowser(file, async (page) => {
    assert.match(await page.getByRole('region', { name: 'Most called' }).textContent(), /3,000,000tiny/);
    assert.equal(await page.getByRole('region', { name: 'Traced calls' }).count(), 0);
  }, inOne);
});
