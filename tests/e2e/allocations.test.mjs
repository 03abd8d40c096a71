// Programs with known counts and fates, on each runtime.
import assert from 'node:assert/strict';
import { assembly, assertAtLeast, assertNear, dart, gjs, javaClass, javas, lineOf, monos, nodes, onPath, program, record, testsAll, testWith } from './harness.mjs';

const runtimes = [
  ...nodes.map(({ label, path }) => ({
    label,
    path,
    command: (mode) => [path, '--expose-gc', program(/leak|tight/.test(mode) ? 'leaky_server.cjs' : 'objects.cjs'), mode],
    smallSize: 40,
    survived: [5, 5],
  })),
  ...monos.map(({ label, path }) => ({ label, path: path && onPath('mcs'), command: (mode) => [path, assembly('Objects'), mode], smallSize: 40, survived: [5, 5] })),
  ...javas.flatMap(({ label, path }) =>
    (testsAll ? ['G1', 'Parallel', 'Serial'] : ['G1']).map((collector) => ({
      label: `${label} with ${collector}`,
      path,
      command: (mode) => [path, `-XX:+Use${collector}GC`, ...javaClass('Objects'), mode],
      smallSize: 40,
      survived: [5, 5],
    })),
  ),
  // Each of its major collections starts with a minor one.
  { label: 'gjs', path: gjs, command: (mode) => [gjs, '-m', program('gjs/objects.js'), mode], smallSize: 56, survived: [10, 12] },
  // It cannot force a collection, only provoke some.
  { label: 'Dart', path: dart, command: (mode) => [dart, 'run', program('dart/objects.dart'), mode], smallSize: 48, survived: [3, 30] },
];

const isIn = (row, name) => row.name === name || row.name.endsWith(`.${name}`);
const sumOf = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

function assertEstimate(rows, key, truth, what) {
  assertAtLeast(sumOf(rows, 'samples'), 8000, `samples of ${what}`);
  assertNear(sumOf(rows, key) / truth, 1, 0.05, `${what} over the truth`);
}

for (const { label, path, command, smallSize, survived } of runtimes) {
  testWith(path, label, `small and large objects are estimated within 5%, on ${label}`, () => {
    const recording = record(command('counts'), { flags: ['--allocs=12k'] });
    const { rows, interval } = recording.json('allocs');
    assert.equal(interval, 12288);
    const small = rows.filter((row) => row.type === 'Small' && isIn(row, 'makeSmall'));
    assertEstimate(small, 'count', 4e6, 'the count of small objects');
    assertEstimate(small, 'bytes', 4e6 * smallSize, 'the bytes of small objects');
    assert.equal(small[0].young_share, 1);
    assertEstimate(rows.filter((row) => isIn(row, 'makeLarge')), 'bytes', 40_000 * 4020, 'the bytes of large objects');
    for (const pair of label.includes('Node') ? ['Short', 'Medium'] : []) assertEstimate(rows.filter(({ type }) => type === pair), 'count', 5e6, pair);
    assert.deepEqual(recording.json('info').warnings, []);
  });

  testWith(path, label, `short-lived, medium-lived and immortal classes come out as such, on ${label}`, () => {
    const { rows, precision, live_heap } = record(command('lives'), { flags: ['--allocs=1k'] }).json('lifetimes', '--by', 'type');
    const [short, medium, immortal] = ['Short', 'Medium', 'Immortal'].map((name) => rows.find(({ type }) => type === name));
    assert.equal(precision, 'gc');
    assert.equal(short.p50_collections, 0);
    assertAtLeast(short.died_young / short.count, 0.7, 'the share that died young');
    assertNear(medium.p50_collections, (survived[0] + survived[1]) / 2, (survived[1] - survived[0]) / 2, 'collections survived');
    assertAtLeast(medium.p50_ns, short.p50_ns, 'the medium lifetime');
    assert.deepEqual([short.alive, medium.alive], [0, 0]);
    assert.deepEqual([immortal.alive, immortal.p50_ns, immortal.p50_collections], [immortal.count, null, null]);
    // Dart's full collections leave survivors in new space.
    if (label !== 'Dart') assertAtLeast(medium.died_old / medium.count, 0.95, 'the share that was promoted and then died');
    assertAtLeast(immortal.promoted / immortal.count, label === 'Dart' ? 0.1 : 0.95, 'the share that was promoted');
    assertAtLeast(live_heap.at(-1).bytes, 0.99 * immortal.bytes, 'the last live heap');
  });

  testWith(path, label, `a planted leak comes first, and without it there is none, on ${label}`, () => {
    const leaksOf = (mode) => record(command(mode), { flags: ['--allocs=8k'] }).json('lifetimes', '--leaks');
    const [first] = leaksOf('leak').rows;
    assert.equal(first.type, 'Audit');
    assert.ok(isIn(first, 'audit'), first.name);
    assertNear(first.alive / 120_000, 1, 0.25, 'leaked objects over the truth');
    const tight = leaksOf('tight');
    assertAtLeast(tight.full_collections, 4);
    assert.deepEqual(tight.rows, []);
  });
}

for (const { label, path, command } of runtimes.filter((runtime) => runtime.label.includes('Mono'))) {
  testWith(path, label, `--allocs=all is exact through threads, moves, pinning and finalizers, on ${label}`, () => {
    for (const suspend of ['hybrid', 'preemptive']) {
      const recording = record(command('exact'), { flags: ['--allocs=all'], env: { MONO_THREADS_SUSPEND: suspend } });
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
}

testWith(dart, 'Dart', "objects born in Dart's old space are estimated within 5%", () => {
  const { rows } = record(runtimes.at(-1).command('old'), { flags: ['--allocs=256k'] }).json('allocs', '--type', 'Uint8List', '--focus', 'makeHuge');
  assertEstimate(rows, 'count', 14_000, 'the count');
  assert.deepEqual([rows[0].name, rows[0].young_share], ['makeHuge', 0]);
});
