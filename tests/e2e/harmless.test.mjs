// Programs that use signals, processes and V8 in ways that recording could disturb.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertNear, fileWith, host, node, program, record, run, scratch, succeed, testEachNode } from './harness.mjs';

for (const sampler of ['auto', 'timer']) {
  test(`a program that uses SIGURG gets its own signals and none of ours, and is sampled throughout, with --sampler ${sampler}`, () => {
    const recording = record([host('signal_user')], { flags: ['--sampler', sampler] });
    assert.equal(recording.stdout, succeed([host('signal_user')]).stdout);
    assert.match(recording.stdout, /ignoring: received 4, action ignore\nread interrupted: 1\n$/);
    // Six times 50 ms with the signal unblocked.
    assertAtLeast(recording.top().row('spin').total, 270e6);
  });

  test(`before Linux 5.9 no timer can fire in a system call, and the kernel's time is shown apart, with --sampler ${sampler}`, () => {
    const clocksOf = ({ stdout }) => [...stdout.matchAll(/ClockID: (-\d+)/g)].map(([, id]) => ['user and system', 'user', 'scheduler'][id & 3]);
    const flags = ['--sampler', sampler];
    assert.deepEqual(clocksOf(record([host('system_calls')], { flags })), ['scheduler']);

    const old = record([host('system_calls')], { flags, prefix: ['setarch', '--uname-2.6'] });
    assert.deepEqual(clocksOf(old), old.json('info').sampler === 'cpu_timer' ? ['user'] : []);
    assert.match(old.stdout, /^0\n/);
    const top = old.top();
    assertNear(top.row('compute').total / top.total, 0.5, 0.1, 'the share of compute');
    assertNear(top.row('[kernel]').self / top.total, 0.5, 0.1, "the kernel's share");
  });
}

testEachNode('a SIGURG handler gets only its own signals, while samples, calls and allocations go on', (node) => {
  const script = `let received = 0, kept;
    function before() { for (let i = 0; i < 3e6; i++) kept = [i]; }
    function after() { for (let i = 0; i < 3e7; i++) kept = [i]; }
    before();
    const alive = setInterval(() => {}, 1000);
    process.on('SIGURG', () => { received++; after(); setTimeout(() => { console.log(received); clearInterval(alive); }, 20); });
    process.kill(process.pid, 'SIGURG');`;
  const recording = record([node, fileWith(script, 'app.js')], { flags: ['--calls', '--allocs'] });
  assert.equal(recording.stdout, '1\n');
  assertAtLeast(recording.top().row('after').total, 30e6);
  assert.equal(recording.json('calls').rows.find(({ name }) => name === 'after').calls, 1);
  assertAtLeast(recording.json('allocs').rows.find(({ name }) => name === 'after').bytes, 100e6);
});

const LIBRARY = 'exports.used = function (a) {\n  return a ? 1 : 2;\n};\nexports.unused = function (a) {\n  return a - 1;\n};\n';
const MODES = [[], ['--calls'], ['--allocs', '--heap', '--wall']];

testEachNode('V8 reports the same coverage of the same scripts, by NODE_V8_COVERAGE and through the inspector', (node) => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, 'lib.js'), LIBRARY);
  fs.writeFileSync(path.join(cwd, 'inspect.js'), `const session = new (require('inspector').Session)();
    session.connect();
    session.post('Profiler.enable');
    session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
    require('./lib').used(1);
    session.post('Profiler.takePreciseCoverage', (error, { result }) => console.log(JSON.stringify(result.find(({ url }) => url.endsWith('lib.js')).functions)));`);
  function coverage(start) {
    const folder = scratch();
    start(['env', `NODE_V8_COVERAGE=${folder}`, node, '-e', 'require("./lib").used(1)']);
    const { result } = JSON.parse(fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0]), 'utf8'));
    return [result.filter(({ url }) => !url.startsWith('node:')).map(({ url, functions }) => [url, functions]), start([node, 'inspect.js']).stdout];
  }
  const expected = coverage((command) => succeed(command, { cwd }));
  assert.match(expected[1], /"count":0/);
  for (const flags of MODES) assert.deepEqual(coverage((command) => record(command, { cwd, flags })), expected, `${flags}`);
  const { untraced } = record([node, 'inspect.js'], { cwd, flags: ['--calls'] }).json('calls');
  assert.match(untraced.find(({ file }) => file.endsWith('lib.js')).reason, /coverage/);
});

testEachNode('a traced loop ends when its timeout terminates it', (node) => {
  const recording = record([node, program('calls/timeouts.cjs')], { flags: ['--calls'], timeout: 60_000 });
  assert.equal(recording.stdout, '300\n');
  assert.equal(recording.json('calls').rows.find(({ name }) => name === 'afterwards').calls, 1);
});

testEachNode('workers that are terminated at any moment of their start leave no warning', (node) => {
  const script = `const { Worker, isMainThread } = require('worker_threads');
    function step() { return 1; }
    if (!isMainThread) for (;;) step();
    (async () => {
      for (let ms = 0; ms < 60; ms += 3) {
        const worker = new Worker(__filename);
        await new Promise((resolve) => setTimeout(resolve, ms));
        await worker.terminate();
      }
      console.log('ended');
    })();`;
  const recording = record([node, fileWith(script, 'app.js')], { flags: ['--calls', '--allocs'] });
  assert.equal(recording.stdout, 'ended\n');
  assert.doesNotMatch(recording.stderr, /hooks|self-check|not traced|not recorded/);
});

test('the heap snapshot is taken however the program ends by itself', () => {
  for (const [ending, status] of [['', 0], ['process.exit(3)', 3], ['throw new Error()', 1], ['Promise.reject()', 1]]) {
    const command = [node, fileWith(`globalThis.kept = new (class Kept {})(); ${ending}`, 'app.mjs')];
    assert.equal(run(command).status, status);
    assert.equal(record(command, { flags: ['--heap'], status }).json('heap').rows.find(({ type }) => type === 'Kept').count, 1);
  }
});

testEachNode('stack traces have the columns of the file, where hooks share the line', (node) => {
  const script = `function inner() { return new Error('x'); } const outer = async () => { await 0; return [0].map(() => inner())[0]; }; outer().then((error) => { console.log(error.stack); });
    setTimeout(() => { Error.prepareStackTrace = (error, sites) => sites; const [site] = inner().stack; console.log(site.getColumnNumber(), site.getEnclosingColumnNumber(), site.getFunctionName(), site.isNative()); });`;
  for (const name of ['app.cjs', 'app.mjs']) {
    const command = [node, fileWith(script, name)];
    const recording = record(command, { flags: ['--calls'] });
    assert.equal(recording.stdout, succeed(command).stdout);
    assert.equal(recording.json('calls').rows.find((row) => row.name === 'inner').calls, 2);
  }
});

// The thread sleeps until the recorder has emptied the ring, so its samples reuse memory that other threads wrote.
const THREADED = `#include <pthread.h>
  #include <stdlib.h>
  #include <time.h>
  #include <unistd.h>
  static void* work(void* unused) { usleep(600000); while (clock() < CLOCKS_PER_SEC / 5) for (volatile int i = 0; i < 10000; ++i) {} return malloc(1); }
  int main(int count, char** words) { pthread_t thread; void* result; pthread_create(&thread, 0, work, 0); pthread_join(thread, &result); free(result); return system(words[1]); }`;

for (const [kind, compiler, runtimes] of [['musl', ['musl-gcc'], ['node']], ['AddressSanitizer', ['gcc', '-fsanitize=address'], ['native', 'node']], ['ThreadSanitizer', ['gcc', '-fsanitize=thread'], ['native', 'node']]]) {
  test(`a program that is built with ${kind} runs without a complaint, and its child is recorded`, () => {
    const source = fileWith(THREADED, 'main.c');
    const cwd = path.dirname(source);
    succeed([...compiler, source], { cwd });
    // GCC 12's sanitizers cannot cope with the address randomisation of newer kernels.
    const recording = record(['setarch', '-R', './a.out', `"${node}" -p 42`], { cwd });
    assert.deepEqual([recording.stdout, recording.stderr.replace(/^jitscope: (warning|wrote|next).*\n/gm, '')], ['42\n', '']);
    assert.deepEqual(recording.json('info').processes.map(({ runtime }) => runtime), runtimes);
    assert.equal(/a.out used at least .* linked to musl/.test(recording.stderr), kind === 'musl');
  });
}
