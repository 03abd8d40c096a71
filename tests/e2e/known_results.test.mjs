// Real programs and busy ones give the result that they give unrecorded, on each runtime.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Recording, assertAtLeast, record, succeed, testsAll } from './harness.mjs';
import { testEachRuntime } from './runtimes/index.mjs';

testEachRuntime('workloads', '99% of leaves are named, 98% of stacks are whole, and the output is the same', ({ workload, contentOf = fs.readFileSync, hasSymbols = true }) => {
  const { command, output } = workload();
  const resultOf = ({ stdout }) => [stdout, output && contentOf(output)];
  const expected = resultOf(succeed(command));
  if (output) fs.rmSync(output);
  assert.deepEqual(resultOf(record(command, { flags: ['--allocs=64k'] })), expected);
  if (output) fs.rmSync(output);
  const recording = record(command);
  assert.deepEqual(resultOf(recording), expected);

  const top = recording.top();
  assertAtLeast(1 - top.sum('self', (row) => row.kind === 'unknown') / top.total, 0.99, 'the share of named leaves');
  const { counters, complete } = recording.json('info');
  assertAtLeast(1 - (counters.broken_stacks + counters.truncated_stacks) / top.samples, 0.98, 'the share of whole stacks');
  assert.equal(complete, true);
  if (hasSymbols) {
    assertAtLeast(1 - top.sum('self', (row) => /^\[(inside|Mono|Dart VM)/.test(row.name)) / top.total, 0.99, 'the share of leaves with a name of their own');
  }
});

const [plainRuns, allocationRuns, callRuns] = testsAll ? [50, 10, 5] : [3, 1, 1];
testEachRuntime('stress', 'runs at 5,000 Hz, also with --allocs or --calls, with threads, exceptions and collections, all give the right result', (stress) => {
  const command = stress.command();
  const { stdout } = succeed(command);
  const recording = new Recording();
  for (let i = 0; i < plainRuns; i++) assert.equal(record(command, { flags: ['--hz', '5000'], recording }).stdout, stdout);
  for (let i = 0; i < allocationRuns; i++) assert.equal(record(command, { flags: ['--hz', '5000', '--allocs=4k'], recording }).stdout, stdout);
  for (let i = 0; i < callRuns; i++) assert.equal(record(command, { flags: ['--hz', '5000', '--calls'] }).stdout, stdout);
  assertAtLeast(recording.json('lifetimes').samples, 100, 'sampled objects');
  assertAtLeast(recording.top().threads.length, 2, 'threads');
  assertAtLeast(recording.json('gc').rows.length, 2, 'collections');
});

testEachRuntime('stress', 'constant snapshots of a busy program with threads leave its result as it is', (stress) => {
  const command = stress.command();
  const { stdout } = succeed(command);
  for (let i = 0; i < (stress.snapshotRuns ?? 3); i++) {
    const recording = record(command, { flags: ['--heap=20ms', '--allocs'] });
    assert.equal(recording.stdout, stdout);
    const { snapshots } = recording.json('info');
    assertAtLeast(snapshots.length, 2, 'snapshots');
    for (const { number } of [snapshots[0], snapshots.at(-1)]) assertAtLeast(recording.json('heap', '--snapshot', `${number}`).nodes, 10);
  }
});
