// Allocations that only one runtime has. known_objects.test.mjs has the rest.
import assert from 'node:assert/strict';
import { assembly, dart, lineOf, program, record, testEachMono, testWith } from './harness.mjs';
import { assertEstimate, sumOf } from './known_answers.mjs';

testEachMono('--allocs=all is exact through threads, moves, pinning and finalizers', (mono) => {
  for (const suspend of ['hybrid', 'preemptive']) {
    const recording = record([mono, assembly('Objects'), 'exact'], { flags: ['--allocs=all'], env: { MONO_THREADS_SUSPEND: suspend } });
    const rows = recording.json('lifetimes').rows.filter(({ name }) => name.startsWith('Objects.'));
    const fate = (type) => ['count', 'bytes', 'alive', 'promoted'].map((key) => sumOf(rows.filter((row) => row.type === type), key));
    assert.deepEqual(fate('Small').slice(0, 3), [400_004, 400_004 * 40, 0]);
    assert.deepEqual(fate('Immortal'), [7000, 7000 * 24, 7000, 7000]);
    assert.deepEqual(fate('Revived').slice(0, 3), [300, 300 * 16, 300]);
    assert.deepEqual([0, 2, 3].map((i) => fate('System.Byte[]')[i]), [100, 100, 0]);
    const [large] = recording.json('allocs', '--type', 'Int64').rows;
    assert.deepEqual([large.count, large.bytes, large.young_share], [77, 77 * 16_032, 0]);
    const [stack] = recording.json('allocs', '--by', 'stack', '--type', '^Small$').rows;
    assert.deepEqual([stack.count, stack.line, stack.stack[1].name], [400_004, lineOf(program('mono/Objects.cs'), 'line of small'), 'Objects.Exact.(anonymous)']);
  }
});

testWith(dart, 'Dart', "objects born in Dart's old space are estimated within 5%", () => {
  const { rows } = record([dart, 'run', program('dart/objects.dart'), 'old'], { flags: ['--allocs=256k'] }).json('allocs', '--type', 'Uint8List', '--focus', 'makeHuge');
  assertEstimate(rows, 'count', 14_000, 'the count');
  assert.deepEqual([rows[0].name, rows[0].young_share], ['makeHuge', 0]);
});
