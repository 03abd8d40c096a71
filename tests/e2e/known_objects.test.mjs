// Objects with known counts and fates, on each runtime.
import assert from 'node:assert/strict';
import { assertAtLeast, assertNear, record } from './harness.mjs';
import { assertEstimate } from './known_answers.mjs';
import { testEachRuntime } from './runtimes/index.mjs';

const isIn = (row, name) => row.name === name || row.name.endsWith(`.${name}`);

testEachRuntime('objects', 'small and large objects are estimated within 5%', ({ command, smallSize, pairs = [] }) => {
  const recording = record(command('counts'), { flags: ['--allocs=12k'] });
  const { rows, interval } = recording.json('allocs');
  assert.equal(interval, 12288);
  const small = rows.filter((row) => row.type === 'Small' && isIn(row, 'makeSmall'));
  assertEstimate(small, 'count', 4e6, 'the count of small objects');
  assertEstimate(small, 'bytes', 4e6 * smallSize, 'the bytes of small objects');
  assert.equal(small[0].young_share, 1);
  assertEstimate(rows.filter((row) => isIn(row, 'makeLarge')), 'bytes', 40_000 * 4020, 'the bytes of large objects');
  for (const pair of pairs) assertEstimate(rows.filter(({ type }) => type === pair), 'count', 5e6, pair);
  assert.deepEqual(recording.json('info').warnings, []);
});

testEachRuntime('objects', 'short-lived, medium-lived and immortal classes come out as such', ({ command, survived = [5, 5], promotes = true }) => {
  const { rows, precision, live_heap } = record(command('lives'), { flags: ['--allocs=1k'] }).json('lifetimes', '--by', 'type');
  const [short, medium, immortal] = ['Short', 'Medium', 'Immortal'].map((name) => rows.find(({ type }) => type === name));
  assert.equal(precision, 'gc');
  assert.equal(short.p50_collections, 0);
  assertAtLeast(short.died_young / short.count, 0.7, 'the share that died young');
  assertNear(medium.p50_collections, (survived[0] + survived[1]) / 2, (survived[1] - survived[0]) / 2, 'collections survived');
  assertAtLeast(medium.p50_ns, short.p50_ns, 'the medium lifetime');
  assert.deepEqual([short.alive, medium.alive], [0, 0]);
  assert.deepEqual([immortal.alive, immortal.p50_ns, immortal.p50_collections], [immortal.count, null, null]);
  if (promotes) assertAtLeast(medium.died_old / medium.count, 0.95, 'the share that was promoted and then died');
  assertAtLeast(immortal.promoted / immortal.count, promotes ? 0.95 : 0.1, 'the share that was promoted');
  assertAtLeast(live_heap.at(-1).bytes, 0.99 * immortal.bytes, 'the last live heap');
});

testEachRuntime('objects', 'a planted leak comes first, and without it there is none', ({ command }) => {
  const leaksOf = (mode) => record(command(mode), { flags: ['--allocs=8k'] }).json('lifetimes', '--leaks');
  const [first] = leaksOf('leak').rows;
  assert.equal(first.type, 'Audit');
  assert.ok(isIn(first, 'audit'), first.name);
  assertNear(first.alive / 120_000, 1, 0.25, 'leaked objects over the truth');
  const tight = leaksOf('tight');
  assertAtLeast(tight.full_collections, 4);
  assert.deepEqual(tight.rows, []);
});
