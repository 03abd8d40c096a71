// Heap traces of the example, whose every death is known, and what other runtimes say to the flag.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertNear, binary, host, lineOf, node, record, root, run, scratch, testsAll, testWith, tool } from './harness.mjs';

const source = path.join(root, 'examples/tiny_jit/objects.tiny');
const objects = [host('example/tiny_jit'), source];
const OUTPUT = '1\n0\n20000\n';
const ROUNDS = 20000;
const PER_ROUND = 10;

let cached;
const traced = () => (cached ??= record(objects, { flags: ['--verify-lifetimes'] }));

test('each object of the example dies at the allocation that its program says', () => {
  assert.equal(traced().stdout, OUTPUT);
  assert.match(traced().stderr, /agree with 200 full marks; 0 died too early and 0 too late/);
  const { precision, unit, inconsistencies, complete, rows } = traced().json('lifetimes', '--objects');
  assert.deepEqual([precision, unit, inconsistencies, complete, rows.length], ['exact', 'allocations', 0, true, PER_ROUND * ROUNDS + 3]);
  const round = [['scrap', 0, 'scrap'], ['remember', 100, 'remember'], ['ring', 2, 'scrap'], ['second', 1, 'scrap'], ['scrap', 0, 'scrap'],
    ['make_key', 3, 'scrap'], ['make_note', 2, 'scrap'], ['annotate', 10, 'annotate'], ['scrap', 0, 'scrap'], ['leak', null, null]];
  rows.slice(2, PER_ROUND * (ROUNDS - 10)).forEach(({ name, born, died, last_reachable }, i) => {
    assert.deepEqual([born, name, died && died - born, last_reachable], [i + 3, ...round[i % PER_ROUND]]);
  });
  // The last note was read through its weak object after its key had gone.
  assert.equal(rows.findLast(({ name }) => name === 'make_note').died, PER_ROUND * ROUNDS + 2);
});

test('the report has distributions, places of death, the live heap and the nursery', () => {
  const report = traced().json('lifetimes');
  const row = (name) => report.rows.find((each) => each.name === name);
  assert.deepEqual([row('remember').count, row('remember').p50_allocations, row('remember').p50_bytes], [ROUNDS, 100, 10 * 384]);
  assert.deepEqual([row('leak').alive, row('leak').p50_allocations], [ROUNDS, null]);
  const [death] = row('ring').last_reachable;
  assert.deepEqual([death.name, death.line, death.count], ['scrap', lineOf(source, 'fn scrap'), ROUNDS]);
  const byStack = traced().json('lifetimes', '--by', 'stack', '--focus', 'make_key').rows[0].last_reachable[0];
  assert.deepEqual(byStack.stack.slice(0, 3).map(({ name }) => name), ['scrap', 'annotate', 'main']);

  for (const point of report.live_heap) {
    assertNear(point.bytes, (32 * point.allocation) / PER_ROUND + 900, 300, 'the live bytes');
    assert.ok(point.held_bytes >= point.bytes && point.held_bytes < 2.2 * point.bytes + 135_000);
  }
  assert.ok(report.live_heap.some((point) => point.held_bytes > point.bytes + 500_000));
  const large = report.nursery.find(({ size }) => size === 1 << 20);
  assertNear(large.survived_bytes / large.collected_bytes, 32 / 384, 0.002, 'the share that survives');
  assert.match(traced().text('lifetimes'), /lifetimes are exact[^]*Where they died[^]*collector held[^]*nursery of each size/);
});

test('the exported trace has each birth and death once, in order', () => {
  const lines = traced().text('export', '--format', 'heap-trace', '-o', '-').trimEnd().split('\n');
  assert.equal(lines.shift(), 'jitscope-heap-trace 1');
  const { rows } = traced().json('lifetimes', '--objects');
  const names = { T: new Map(), S: new Map() };
  const live = new Set();
  let clock = 0;
  for (const [kind, ...fields] of lines.map((line) => line.split(' '))) {
    const row = rows[fields[0] - 1];
    if (kind in names) names[kind].set(fields[0], fields.at(-1));
    if (kind === 'A') assert.deepEqual([++clock, Number(fields[1]), names.T.get(fields[2]), names.S.get(fields[3])], [row.born, row.size, row.type, row.name]);
    if (kind === 'A') live.add(fields[0]);
    if (kind === 'D') assert.deepEqual([live.delete(fields[0]), Number(fields[1]), clock, names.S.get(fields[2])], [true, row.died, row.died, row.last_reachable]);
  }
  assert.deepEqual([clock, live.size], [rows.length, ROUNDS]);
});

test('the example also has sampled allocations and a snapshot, and traced calls change no lifetime', () => {
  const recording = record(objects, { flags: ['--allocs=256', '--heap'] });
  assert.equal(recording.stdout, OUTPUT);
  const { precision, rows } = recording.json('lifetimes');
  assert.equal(precision, 'gc');
  assertNear(rows.find(({ name }) => name === 'scrap').count / ROUNDS, 3, 0.2, 'scraps in a round');
  assertNear(rows.find(({ name }) => name === 'leak').alive / ROUNDS, 1, 0.12, 'links in a round');
  assert.equal(recording.json('heap').reachable, 32 * ROUNDS);
  assert.match(run([binary, 'export', recording.file, '--format', 'heap-trace', '-o', '-']).stderr, /has no heap trace; record one with/);

  const lives = (each) => each.json('lifetimes', '--objects', '--limit', '5000').rows.map(({ name, born, died }) => [name, born, died]);
  assert.deepEqual(lives(record(objects, { flags: ['--exact-lifetimes', '--calls'] })), lives(traced()));
});

test('the example refuses what is not an object', () => {
  const file = path.join(scratch(), 'bad.tiny');
  for (const [body, message] of [['get(7, 0);', /7 is not an object/], ['set(new(1), 1, 0);', /no field 1/], ['new(0 - 1);', /cannot have -1 fields/]]) {
    fs.writeFileSync(file, `fn main() { ${body} }`);
    assert.match(run([objects[0], file]).stderr, message);
  }
});

test('a bad interval, or a late start, is refused before the program runs', () => {
  for (const flags of [['--exact-lifetimes=0'], ['--exact-lifetimes=ten'], ['--exact-lifetimes=-1'], ['--exact-lifetimes', '--paused']]) {
    const { stdout, stderr } = run([binary, 'record', ...flags, '--', 'echo', 'ran'], { cwd: scratch() });
    assert.equal(stdout, '');
    assert.match(stderr, /is not a number of allocations|excludes/);
  }
});

const oldMono = tool('mono5', 'mono');
for (const [label, runtime, words, reason] of [
  ['Node', node, ['--harmony-struct', '-e', '0'], /share a heap/],
  ...(testsAll ? [['Mono 5', oldMono, [path.join(oldMono ?? '', '../../lib/mono/4.5/mcs.exe'), '--version'], /Mono 5/]] : []),
]) {
  testWith(runtime, label, `${label} says once why it has no exact lifetimes, and points to --allocs`, () => {
    const lines = record([runtime, ...words], { flags: ['--exact-lifetimes'] }).stderr.match(/no exact lifetimes.*--allocs/g);
    assert.equal(lines.length, 1);
    assert.match(lines[0], reason);
  });
}
