// Exact lifetimes on Dart's JIT.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { smallDdcWorkload } from '../../bench/workloads.mjs';
import { assertAtLeast, binary, compileDart, dart, fullTestWith, program, record, run, scratch, succeed, testWith, tool } from './harness.mjs';
import { assertBoundedLifetimes, assertKnownLifetimes, objectsOf, verified } from './traced_heap.mjs';

const testDart = (name, body) => testWith(dart, 'Dart', name, body);
const fullTestDart = (name, body) => fullTestWith(dart, 'Dart', name, body);

const built = {};
const kernel = (name) => (built[name] ??= compileDart('kernel', name));
const traced = (part, ...flags) => [dart, ...flags, kernel('traced'), part, scratch()];

testDart('objects that are dropped in 27 ways never die early, and 99% of each way die on time', () => {
  assert.equal(assertKnownLifetimes([dart, 'run', program('dart/known_lifetimes.dart')]).length, 27);
});

// The VM checks its own heap, so it would notice a header that the tracer had left changed.
fullTestDart('the same holds when the collector compacts the old generation', () => {
  const flags = ['--use_compactor', '--new_gen_semi_max_size=2', '--old_gen_growth_rate=1', '--verify_before_gc', '--verify_after_gc'];
  assertKnownLifetimes([dart, ...flags, kernel('known_lifetimes')]);
});

testDart('=EVERY keeps within the bound that it reports', () => assertBoundedLifetimes([dart, kernel('known_lifetimes')]));

fullTestDart("the development compiler's output is the same, and its objects agree with full marks", () => {
  const { command, output } = smallDdcWorkload(dart, scratch());
  succeed(command);
  const expected = fs.readFileSync(output, 'utf8');
  fs.rmSync(output);
  const recording = verified(command);
  assert.equal(fs.readFileSync(output, 'utf8'), expected);
  assertAtLeast(recording.verification.checked, 500_000);
});

for (const [part, what, test = testDart] of [
  ['systemCalls', 'dart:io reads into typed data'],
  ['ffi', 'a leaf call of dart:ffi reads into typed data, and native code calls back'],
  ['isolates', 'isolates run side by side and exchange messages'],
  ['errors', 'the stack overflows, memory runs out, and exit() ends the trace'],
  ['groups', 'an isolate with a heap of its own starts and ends', fullTestDart],
]) {
  test(`under tracing, ${what}`, () => {
    const { stdout, status } = run(traced(part));
    assert.equal(status, part === 'errors' ? 3 : 0);
    const recording = verified(traced(part), { status });
    assert.equal(recording.stdout, stdout);
    assert.doesNotMatch(recording.stderr, /ends early/);
  });
}

// Even without the tracer, a collection would wait for the read.
testDart('an isolate that blocks while it reads into typed data does not hold up the others', () => {
  assert.equal(verified(traced('pipe', '--new_gen_semi_initial_size=16')).stdout, '3 6\n');
});

testDart('an object that only a spinning isolate holds lives as long as that', () => {
  const recording = verified(traced('handOver'));
  const ticks = objectsOf(recording, 'Tick');
  const probes = objectsOf(recording, 'Probe');
  assert.deepEqual(probes.map(({ died }) => died), probes.map((_, round) => ticks[20 * round + 9].born));
  assert.equal(probes.length, 10);
});

testDart('nor does it die early if that isolate has a heap of its own', () => {
  const recording = verified(traced('handOverInOwnHeap'));
  const ticks = objectsOf(recording, 'Tick');
  const probes = objectsOf(recording, 'Probe');
  probes.forEach(({ died }, round) => assertAtLeast(died ?? Infinity, ticks[20 * round + 9].born, `the death in round ${round}`));
  assert.equal(probes.length, 10);
});

testDart('what the main isolate holds as it exits is alive', () => {
  assert.deepEqual(objectsOf(verified(traced('leave'), { status: 255 }), 'Probe').map(({ died }) => died === null), [false, true]);
});

fullTestDart('a hot reload ends the trace, and the program goes on', () => {
  const { stdout, stderr } = record(traced('systemCalls', '--identity_reload', '--reload_every=3000', '--reload_every_back_off', '--no-reload_every_optimized'), { flags: ['--exact-lifetimes'] });
  assert.equal(stdout, succeed(traced('systemCalls')).stdout);
  assert.match(stderr, /the heap trace ends early: a hot reload/);
});

testDart('what a weak reference hands back lives until it is dropped again', () => {
  const recording = verified(traced('revival'));
  const { born } = objectsOf(recording, 'Tick')[1999];
  assert.deepEqual(objectsOf(recording, 'Probe').map(({ died }) => died), [born, born]);
  assert.equal(recording.verification.late, 0);
});

testDart("an object that only the VM's own objects hold is alive, whether it was young or old", () => {
  const labels = objectsOf(verified(traced('labels')), 'String').filter(({ size }) => size > 3000);
  assert.deepEqual(labels.map(({ died }) => died === null), [true, true, false]);
});

testDart('the report says what was turned off', () => {
  const { file } = record(traced('revival'), { flags: ['--exact-lifetimes'] });
  assert.match(succeed([binary, 'lifetimes', file]).stderr, /background compiler thread and its concurrent marking and sweeping were turned off/);
});

testDart('a trace goes with a heap snapshot, and ends with --duration', () => {
  const { stdout } = succeed(traced('isolates'));
  assertAtLeast(verified(traced('isolates'), { flags: ['--heap=300ms'] }).json('heap').nodes, 100);
  const short = record(traced('isolates'), { flags: ['--exact-lifetimes', '--duration', '400ms'] });
  assert.deepEqual([short.stdout, short.json('info').complete], [stdout, true]);
});

function assertRefused(command, reason) {
  const { stdout, stderr } = record(command, { flags: ['--exact-lifetimes'] });
  assert.equal(stdout, succeed(command).stdout);
  const lines = stderr.match(/no exact lifetimes.*--allocs/g);
  assert.equal(lines.length, 1);
  assert.match(lines[0], reason);
}

testDart('a flag that rules tracing out is named, and the program runs as always', () => {
  assertRefused(traced('systemCalls', '--runtime-allocate-old'), /cannot be traced with --runtime_allocate_old/);
});

testDart('a program that is compiled ahead of time runs as always, and the reason is given', () => {
  assertRefused([tool('dart', 'dartaotruntime'), compileDart('aot-snapshot', 'split'), '1'], /compiled ahead of time/);
});

for (const [environment, version] of [['dart3.11', '3.11'], ['dart2', '2']]) {
  fullTestWith(tool(environment, 'dart'), `Dart ${version}`, `Dart ${version} runs as always, and its version is the reason`, () => {
    const file = path.join(scratch(), 'hello.dart');
    fs.writeFileSync(file, "void main() => print('hello');");
    assertRefused([tool(environment, 'dart'), file], new RegExp(`Dart ${version}.* is not a version that we know`));
  });
}
