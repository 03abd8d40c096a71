// `lifetimes --waste`, on a program whose answer is known.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assembly, assertAtLeast, assertNear, binary, fileWith, lineOf, node, program, record, run, testEachMono } from './harness.mjs';

testEachMono('--waste finds the batch that is promoted and then dropped, and where', (mono) => {
  const recording = record([mono, assembly('Waste')], { flags: ['--exact-lifetimes'] });
  const { promoted, held } = recording.json('lifetimes', '--waste');
  const rowOf = (group, name) => group.rows.find(({ type }) => type === name);
  for (const { rows: [first] } of [promoted, held]) {
    assert.deepEqual([first.type, first.name, first.allocated], ['Batched', 'Waste.Fill', 12_000]);
    // A stale pointer on the stack can keep an object alive, or pin it in the nursery.
    assertNear(first.count, 12_000, 120);
    const [drop] = first.dropped;
    assert.deepEqual([drop.name, drop.line], ['Waste.Flush', lineOf(program('mono/Waste.cs'), 'dropped after this')]);
    assertAtLeast(drop.count, 0.99 * first.count);
  }
  assertNear(rowOf(held, 'Cached').count, 1000, 10);
  assert.deepEqual([rowOf(promoted, 'Cached'), rowOf(held, 'Kept')], [undefined, undefined]);
  assertNear(rowOf(promoted, 'Scratch')?.count ?? 0, 0, 3 * 24);
  assertNear(held.rows.reduce((sum, row) => sum + row.byte_seconds, 0), held.byte_seconds, held.byte_seconds / 1e6);

  assert.match(recording.text('lifetimes', '--waste'), /Promoted.*\n.*\n.*Batched +Waste\.Fill.*\n.*dropped near +Waste\.Flush[^]*The Batched objects from Waste\.Fill live just long enough/);
  assert.match(recording.text('lifetimes', '--waste', '--type', '^Cached$'), /none\n[^]*Cached objects from Waste\.Refresh die in the old generation/);
  assert.deepEqual(recording.json('lifetimes', '--waste', '--focus', 'Churn').held.rows.map(({ type }) => type), ['Scratch']);
  assert.deepEqual(recording.json('lifetimes', '--waste', '--by', 'stack').promoted.rows[0].dropped[0].stack.slice(0, 2).map(({ name }) => name), ['Waste.Flush', 'Waste.Main']);
  for (const by of ['type', 'function', 'line', 'stack']) assert.match(recording.text('lifetimes', '--waste', '--by', by), /dropped near +Waste\.Flush/, by);
});

test('--waste says how to record what it needs', () => {
  for (const file of [record([node, '-e', '0']).file, record([node, '-e', '0'], { flags: ['--allocs'] }).file, fileWith('a;b 1\n')]) {
    const { status, stderr } = run([binary, 'lifetimes', '--waste', file]);
    assert.match(stderr, /has no exact lifetimes; record with `jitscope record --exact-lifetimes/);
    assert.equal(status, 1);
  }
});
