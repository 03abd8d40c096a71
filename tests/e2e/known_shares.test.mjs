// Programs with known shares of CPU time, on each runtime.
import assert from 'node:assert/strict';
import { assertAtLeast, assertNear, assertSplit, lineOf, record } from './harness.mjs';
import { sumOf } from './known_answers.mjs';
import { testEachRuntime } from './runtimes/index.mjs';

testEachRuntime('split', 'a 60/30/10 split is within 3 points, and has its file and hot line', ({ command, runtime, names = ['sixty', 'thirty', 'ten'], source, file = source, leastShare, hotLine, expectedWarnings = [] }) => {
  const recording = record(command());
  assertSplit(recording, names, leastShare);
  const thirty = recording.top().row(names[1]);
  assert.deepEqual([thirty.file, thirty.kind], [file, 'managed']);
  if (hotLine !== null) assert.equal(recording.top('--lines').row(names[0]).line, lineOf(source, hotLine));
  const { complete, processes, warnings } = recording.json('info');
  assert.deepEqual([complete, processes.map((each) => each.runtime), warnings], [true, [runtime], expectedWarnings]);
});

testEachRuntime('depths', 'work 3,000 calls deep takes as long as it does at the root', ({ command }) => {
  const recording = record(command());
  const top = recording.top('--focus', '[wW]ork$');
  const [shallow, deep] = [/\bshallow$/i, /\bdeep$/i].map((name) => top.sum('total', (row) => name.test(row.name)));
  assertNear((100 * deep) / (shallow + deep), 50, 3, 'the share of the deep stack');
  const whole = recording.top();
  assertAtLeast(whole.row('[jitscope]').total, deep / 50, 'the time of the walks');
  assertNear(whole.total / sumOf(recording.json('info').processes, 'cpu_ns'), 1, 0.05, 'sampled over used CPU time');
});
