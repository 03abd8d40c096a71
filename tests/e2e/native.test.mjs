import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertNear, build, host, lineOf, record, root, scratch, shareOf, succeed } from './harness.mjs';

const native = (mode, options) => record([host('native_host'), mode], options);
const inOrder = (names, wanted) => names.filter((name) => wanted.includes(name)).join() === wanted.join();

test('stacks get through code without frame pointers, a signal handler, a late thread and a coroutine', () => {
  const recording = native('unwinding');
  const paths = {
    'host::compare': ['_start', 'main', 'host::through_libc', 'host::compare', 'host::spin'],
    'host::in_handler': ['_start', 'main', 'host::through_signal', 'host::in_handler', 'host::spin'],
    'host::on_coroutine': ['host::on_coroutine', 'host::spin'],
  };
  for (const [focus, wanted] of Object.entries(paths)) {
    assertAtLeast(shareOf(recording.stacks('--focus', focus), (names) => inOrder(names, wanted)), 0.95, focus);
  }
  assertNear(recording.top('--thread', 'late').row('host::spin').total / 1e6, 200, 60, 'the late thread');
});

test('native code has inlined functions and lines from its debug information', () => {
  const source = path.join(root, 'tests/hosts/native_host.cpp');
  const [hottest] = native('unwinding').top('--lines').rows;
  assert.deepEqual([hottest.name, hottest.kind, hottest.line], ['host::inlined_loop', 'native', lineOf(source, '// hot line')]);
  assert.equal(fs.realpathSync(hottest.file), fs.realpathSync(source));
});

test('native names are in the recording, so it opens after the binary is gone', () => {
  const copy = path.join(scratch(), 'host');
  fs.copyFileSync(host('native_host'), copy);
  const recording = record([copy, 'descriptors'], { env: { LD_LIBRARY_PATH: path.join(build, 'lib') } });
  fs.rmSync(copy);
  assertAtLeast(recording.top().row('host::spin').total, 200e6);
  assert.doesNotMatch(recording.json('info').warnings.join(), /not named/);
});

test('a sample has the name of the code that was at its address at its time', () => {
  const recording = native('jit');
  const top = recording.top();
  for (const [name, ms] of [['first', 200], ['second', 400], ['[unknown]', 100]]) assertNear(top.row(name).self / 1e6, ms, 25, name);
  assertAtLeast(shareOf(recording.stacks('--focus', '^second$'), (names) => names.includes('main')), 0.99);
  const { loads, moves, evictions } = recording.json('jit');
  assert.deepEqual({ loads, moves, evictions }, { loads: 2, moves: 1, evictions: 1 });
});

test('a fork that outlasts the sampling interval finishes, and its child is left alone', () => {
  const recording = native('forking', { flags: ['--hz', '10000'] });
  assert.equal(recording.stdout, '00000');
  assert.equal(recording.json('info').processes.length, 1);
});

test('the program sees none of our descriptors, and may close all of its own', () => {
  const recording = native('descriptors');
  assert.equal(recording.stdout, succeed([host('native_host'), 'descriptors']).stdout);
  assertNear(recording.top().row('host::spin').total / 1e6, 250, 25);
});

test('sampling goes on when the program takes our signal by a raw system call, and the program gets its own', () => {
  const recording = native('takeover');
  assert.equal(recording.stdout, '1');
  assertAtLeast(recording.top().row('host::spin').total, 250e6);
});

test('children of _Fork and of clone can use the API and exit, and add nothing to the recording', () => {
  const recording = native('raw-children', { flags: ['--calls'] });
  assert.equal(recording.stdout, '700 700 ');
  assert.deepEqual([recording.json('calls').calls, recording.json('markers').rows.length, recording.json('info').complete], [2, 2, true]);
});

test('threads of 4 ms are sampled from their start', () => {
  const { threads, total } = native('short-threads').top();
  assertAtLeast(threads.length, 95, 'threads with samples');
  // Each loses what it used after its last sample.
  assertNear(threads.find(({ pid, tid }) => pid === tid).total / total, 0.53, 0.06, "the main thread's share");
});

test('our threads do not keep a process alive, or its output from being flushed', () => {
  const recording = native('main-exits-first');
  assert.deepEqual([recording.stdout, recording.json('info').complete], ['flushed at exit', true]);
});

test('every record that was finished before a SIGKILL is readable', () => {
  const recording = native('sudden-death', { status: 137 });
  assert.equal(recording.json('gc').rows.length, 1000);
  assert.equal(recording.json('info').complete, false);
});

test('the C API rejects bad arguments, and does nothing outside a recording', () => {
  assert.equal(record([host('c_api')]).stdout, 'before=1 attach=0 recording=1 good=0 null=2 unsorted=2 empty=2 wrapping=2\n');
  assert.equal(succeed([host('c_api')]).stdout, 'before=1 attach=1 recording=0 good=1 null=1 unsorted=1 empty=1 wrapping=1\n');
});

test('the libraries in the program export only their API and need only libc', () => {
  for (const [file, exported] of [['lib/libjitscope.so', /^jitscope_/], ['lib/jitscope/v8.so', /^jitscope_(v8_start|agent_attach|agent_detach)$/]]) {
    const symbols = succeed(['nm', '-D', '--defined-only', '-j', path.join(build, file)]).stdout.trim().split('\n');
    for (const symbol of symbols) assert.match(symbol, exported);
    const needed = [...succeed(['readelf', '-d', path.join(build, file)]).stdout.matchAll(/NEEDED.*\[(.*)\]/g)];
    assert.notEqual(needed.length, 0);
    for (const [, library] of needed) assert.match(library, /^(libc|libm|libjitscope|ld-linux-x86-64|ld-linux-aarch64)\.so/);
  }
});
