// Exact lifetimes on Dart's JIT.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { smallDdcWorkload } from '../../bench/workloads.mjs';
import { assertAtLeast, binary, compileDart, fileWith, fullTestWith, program, record, run, scratch, succeed, testEachDart, testsAll, tool } from './harness.mjs';
import { assertBoundedLifetimes, assertKnownLifetimes, objectsOf, verified } from './traced_heap.mjs';

const fullTestDart = testsAll ? testEachDart : () => {};

const built = {};
const kernel = (dart, name) => (built[`${dart} ${name}`] ??= compileDart('kernel', name, dart));
const traced = (dart, part, ...flags) => [dart, ...flags, kernel(dart, 'traced'), part, scratch()];

testEachDart('objects that are dropped in 27 ways never die early, and 99% of each way die on time', (dart) => {
  assert.equal(assertKnownLifetimes([dart, 'run', program('dart/known_lifetimes.dart')]).length, 27);
});

// The VM checks its own heap, so it would notice a header that the tracer had left changed.
fullTestDart('the same holds when the collector compacts the old generation', (dart) => {
  const flags = ['--use_compactor', '--new_gen_semi_max_size=2', '--old_gen_growth_rate=1', '--verify_before_gc', '--verify_after_gc'];
  assertKnownLifetimes([dart, ...flags, kernel(dart, 'known_lifetimes')]);
});

testEachDart('=EVERY keeps within the bound that it reports', (dart) => assertBoundedLifetimes([dart, kernel(dart, 'known_lifetimes')]));

fullTestDart("the development compiler's output is the same, and its objects agree with full marks", (dart) => {
  const { command, output } = smallDdcWorkload(dart, scratch());
  succeed(command);
  const expected = fs.readFileSync(output, 'utf8');
  fs.rmSync(output);
  const recording = verified(command);
  assert.equal(fs.readFileSync(output, 'utf8'), expected);
  assertAtLeast(recording.verification.checked, 500_000);
});

for (const [part, what, test = testEachDart] of [
  ['systemCalls', 'dart:io reads into typed data'],
  ['ffi', 'a leaf call of dart:ffi reads into typed data, and native code calls back'],
  ['isolates', 'isolates run side by side and exchange messages'],
  ['errors', 'the stack overflows, memory runs out, and exit() ends the trace'],
  ['groups', 'an isolate with a heap of its own starts and ends', fullTestDart],
]) {
  test(`under tracing, ${what}`, (dart) => {
    const { stdout, status } = run(traced(dart, part));
    assert.equal(status, part === 'errors' ? 3 : 0);
    const recording = verified(traced(dart, part), { status });
    assert.equal(recording.stdout, stdout);
    assert.doesNotMatch(recording.stderr, /ends early/);
  });
}

// Even without the tracer, a collection would wait for the read.
testEachDart('an isolate that blocks while it reads into typed data does not hold up the others', (dart) => {
  assert.equal(verified(traced(dart, 'pipe', '--new_gen_semi_initial_size=16')).stdout, '3 6\n');
});

testEachDart('an object that only a spinning isolate holds lives as long as that', (dart) => {
  const recording = verified(traced(dart, 'handOver'));
  const ticks = objectsOf(recording, 'Tick');
  const probes = objectsOf(recording, 'Probe');
  assert.deepEqual(probes.map(({ died }) => died), probes.map((_, round) => ticks[20 * round + 9].born));
  assert.equal(probes.length, 10);
});

testEachDart('nor does it die early if that isolate has a heap of its own', (dart) => {
  const recording = verified(traced(dart, 'handOverInOwnHeap'));
  const ticks = objectsOf(recording, 'Tick');
  const probes = objectsOf(recording, 'Probe');
  probes.forEach(({ died }, round) => assertAtLeast(died ?? Infinity, ticks[20 * round + 9].born, `the death in round ${round}`));
  assert.equal(probes.length, 10);
});

testEachDart('what the main isolate holds as it exits is alive', (dart) => {
  assert.deepEqual(objectsOf(verified(traced(dart, 'leave'), { status: 255 }), 'Probe').map(({ died }) => died === null), [false, true]);
});

fullTestDart('a hot reload ends the trace, and the program goes on', (dart) => {
  const { stdout, stderr } = record(traced(dart, 'systemCalls', '--identity_reload', '--reload_every=3000', '--reload_every_back_off', '--no-reload_every_optimized'), { flags: ['--exact-lifetimes'] });
  assert.equal(stdout, succeed(traced(dart, 'systemCalls')).stdout);
  assert.match(stderr, /the heap trace ends early: a hot reload/);
});

testEachDart('what a weak reference hands back lives until it is dropped again', (dart) => {
  const recording = verified(traced(dart, 'revival'));
  const { born } = objectsOf(recording, 'Tick')[1999];
  assert.deepEqual(objectsOf(recording, 'Probe').map(({ died }) => died), [born, born]);
  assert.equal(recording.verification.late, 0);
});

testEachDart("an object that only the VM's own objects hold is alive, whether it was young or old", (dart) => {
  const labels = objectsOf(verified(traced(dart, 'labels')), 'String').filter(({ size }) => size > 3000);
  assert.deepEqual(labels.map(({ died }) => died === null), [true, true, false]);
});

testEachDart('the report says what was turned off', (dart) => {
  const { file } = record(traced(dart, 'revival'), { flags: ['--exact-lifetimes'] });
  assert.match(succeed([binary, 'lifetimes', file]).stderr, /background compiler thread and its concurrent marking and sweeping were turned off/);
});

testEachDart('a trace goes with a heap snapshot, and ends with --duration', (dart) => {
  const { stdout } = succeed(traced(dart, 'isolates'));
  assertAtLeast(verified(traced(dart, 'isolates'), { flags: ['--heap=300ms'] }).json('heap').nodes, 100);
  const short = record(traced(dart, 'isolates'), { flags: ['--exact-lifetimes', '--duration', '400ms'] });
  assert.deepEqual([short.stdout, short.json('info').complete], [stdout, true]);
});

function assertRefused(command, reason) {
  const { stdout, stderr } = record(command, { flags: ['--exact-lifetimes'] });
  assert.equal(stdout, succeed(command).stdout);
  const lines = stderr.match(/no exact lifetimes.*--allocs/g);
  assert.equal(lines.length, 1);
  assert.match(lines[0], reason);
}

testEachDart('a flag that rules tracing out is named, and the program runs as always', (dart) => {
  assertRefused(traced(dart, 'systemCalls', '--runtime-allocate-old'), /cannot be traced with --runtime_allocate_old/);
});

testEachDart('a program that is compiled ahead of time runs as always, and the reason is given', (dart) => {
  assertRefused([`${dart}aotruntime`, compileDart('aot-snapshot', 'split', dart), '1'], /compiled ahead of time/);
});

fullTestWith(tool('dart2', 'dart'), 'Dart 2', 'Dart 2 runs as always, and its version is the reason', () => {
  assertRefused([tool('dart2', 'dart'), fileWith("void main() => print('hello');", 'hello.dart')], /Dart 2.* is not a version that we know/);
});
