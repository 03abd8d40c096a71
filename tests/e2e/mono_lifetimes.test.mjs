// Exact lifetimes on stock Mono.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { mcsWorkload } from '../../bench/workloads.mjs';
import { assembly, assertAtLeast, disassembled, record, scratch, succeed, testEachMono } from './harness.mjs';
import { assertBoundedLifetimes, assertKnownLifetimes, objectsOf, verified } from './traced_heap.mjs';

const built = {};
const unsafe = (name) => (built[name] ??= assembly(name, ['mcs', '-debug', '-unsafe']));

testEachMono('objects that are dropped in 24 ways never die early, and 99% of each way die on time', (mono) => {
  assert.equal(assertKnownLifetimes([mono, unsafe('Lifetimes')]).length, 24);
});

testEachMono('=EVERY keeps within the bound that it reports', (mono) => assertBoundedLifetimes([mono, unsafe('Lifetimes')]));

testEachMono("the C# compiler's output is the same, and 99.9% of its objects agree with full marks", (mono) => {
  const { command, output } = mcsWorkload(mono, scratch(), 30);
  succeed(command);
  const expected = disassembled(output);
  fs.rmSync(output);
  const recording = verified(command);
  assert.equal(disassembled(output), expected);
  assertAtLeast(recording.verification.checked, 100_000);
  assertAtLeast(recording.json('allocs').count, recording.verification.checked);
});

for (const [part, what] of [
  ['SystemCalls', 'system calls write into the heap'],
  ['Threads', 'threads, exceptions, an abort and collections work'],
  ['Domains', 'domains are loaded and unloaded'],
  ['Environment', "the program and its children see the user's own settings"],
]) {
  testEachMono(`under tracing, ${what}`, (mono) => {
    const command = [mono, unsafe('Traced'), part];
    const env = { MONO_GC_PARAMS: 'nursery-size=1m' };
    assert.equal(verified(command, { env }).stdout, succeed(command, { env }).stdout);
  });
}

testEachMono('an object that only another thread holds lives as long as that, whether it spins or waits', (mono) => {
  const recording = verified([mono, unsafe('Traced'), 'HandOver']);
  const ticks = objectsOf(recording, 'Tick');
  const probes = objectsOf(recording, 'Probe');
  assert.equal(probes.length, 40);
  probes.forEach(({ died }, round) => assertAtLeast(died, ticks[100 * round + 49].born, `the death in round ${round}`));
  assertAtLeast(probes.filter(({ died }, round) => died < ticks[100 * round + 50].born).length, 39);
});

testEachMono('what a finalizer revives lives until it is dropped again', (mono) => {
  const recording = verified([mono, unsafe('Traced'), 'Resurrect']);
  assert.equal(recording.stdout, 'True\n');
  const ticks = objectsOf(recording, 'Tick');
  const revived = objectsOf(recording, '(Probe|Phoenix)');
  assert.deepEqual(revived.map(({ type }) => type).sort(), ['Phoenix', 'Probe']);
  for (const { died } of revived) assert.ok(died >= ticks[199].born && died < ticks[200].born, `${died}`);
});

testEachMono('when native code takes SIGSEGV the trace ends, and the program goes on', (mono) => {
  const { stdout, stderr } = record([mono, unsafe('Traced'), 'TakeSignal'], { flags: ['--exact-lifetimes'] });
  assert.equal(stdout, 'unharmed\n');
  assert.match(stderr, /the heap trace ends early: native code has taken over SIGSEGV/);
});

testEachMono('a trace goes with a heap snapshot, and ends with --duration', (mono) => {
  const command = [mono, unsafe('Traced'), 'Threads'];
  const { stdout } = succeed(command);
  assertAtLeast(verified(command, { flags: ['--heap=300ms'] }).json('heap').nodes, 100);
  const short = record(command, { flags: ['--exact-lifetimes', '--duration', '150ms'] });
  assert.deepEqual([short.stdout, short.json('lifetimes').inconsistencies], [stdout, 0]);
});

testEachMono('a setting that rules tracing out is named, and the program runs as always', (mono) => {
  for (const [options, env, reason] of [
    [['--interpreter'], {}, /cannot be traced with --interpreter.*--allocs/],
    [['--gc-params=major=marksweep-conc'], {}, /cannot be traced with --gc-params/],
    [[], { MONO_GC_PARAMS: 'mode=throughput' }, /cannot be traced with a mode/],
  ]) {
    const { stdout, stderr } = record([mono, ...options, unsafe('Traced'), 'SystemCalls'], { flags: ['--exact-lifetimes'], env });
    assert.equal(stdout, '16808 5 123\n');
    assert.match(stderr, reason);
  }
});

testEachMono('precompiled code ends the trace before it can mislead', (mono) => {
  const file = assembly('Split');
  succeed([mono, '--aot', file]);
  assert.match(record([mono, '-O=aot', file, '1'], { flags: ['--exact-lifetimes'] }).stderr, /ends early: Mono runs precompiled code/);
  verified([mono, file, '1']);
});
