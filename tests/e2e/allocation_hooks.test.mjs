// What --allocs does where a runtime, a program or a user wants something else.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertNear, binary, compileDart, dart, fileWith, fullTestWith, node, program, record, recordServer, run, scratch, succeed, testEachNode, testWith, tool } from './harness.mjs';
import { testEachGjs } from './runtimes/spidermonkey.mjs';

const objects = (mode, runtime = node) => [runtime, '--expose-gc', program('objects.cjs'), mode];
const allocs = { flags: ['--allocs=1k'] };
const rowOf = (rows, type) => rows.find((row) => row.type === type) ?? assert.fail(`no ${type} in: ${rows.map((row) => row.type)}`);

testEachNode('objects have their constructors, and those of the engine a kind', (runtime) => {
  const { rows, bytes } = record(objects('kinds', runtime), allocs).json('allocs', '--by', 'type');
  for (const type of ['Derived', 'Object', 'Array', 'Function']) assertNear(rowOf(rows, type).count / 50_000, 1, 0.2, type);
  assert.equal(rowOf(rows, '(string)').coarse_type, 'string');
  assertAtLeast(rowOf(rows, '(hash table)').bytes, 50_000 * 24);
  assertAtLeast(0.01, rows.filter(({ type }) => /^\((object|unknown)/.test(type)).reduce((sum, row) => sum + row.bytes, 0) / bytes, 'the limit on nameless bytes');
});

testEachNode("a worker's objects go with it", (runtime) => {
  const immortal = rowOf(record(objects('worker', runtime), allocs).json('lifetimes', '--thread', 'worker').rows, 'Immortal');
  assertNear(immortal.count / 100_000, 1, 0.1);
  assert.equal(immortal.alive, 0);
});

testEachNode("a program that starts V8's sampler gets it", (runtime) => {
  const recording = record(objects('inspector', runtime), allocs);
  assert.equal(recording.stdout, 'true\n');
  assert.match(recording.stderr, /stopped early: V8 has one heap sampler/);
  assert.deepEqual(recording.json('allocs', '--type', '^(Immortal|Medium)$').rows.map(({ type }) => type), ['Immortal']);
  assert.deepEqual(run([binary, 'lifetimes', recording.file, '--type', 'Immortal']).status, 1);
});

test('node --heap-prof keeps the sampler', () => {
  const cwd = scratch();
  const recording = record([node, '--heap-prof', '--heap-prof-name=out', '-e', 'globalThis.kept = new Array(1e6).fill(0)'], { ...allocs, cwd });
  assert.match(recording.stderr, /V8 has one heap sampler/);
  assertAtLeast(JSON.parse(fs.readFileSync(path.join(cwd, 'out'))).samples.length, 1);
});

const node18 = tool('node18', 'node');
fullTestWith(node18, 'Node 18', 'a V8 without our hook gives bytes and stacks, and says what is missing', () => {
  const recording = record(objects('counts', node18), { flags: ['--allocs=12k'] });
  assert.match(recording.stderr, /no types, lines, nursery shares or lifetimes/);
  const row = recording.json('allocs', '--by', 'stack').rows.find(({ name }) => name === 'makeSmall');
  assertNear(row.bytes / 160e6, 1, 0.05);
  assert.deepEqual([row.young_share, row.stack[1].name], [null, 'counts']);
  assert.match(run([binary, 'lifetimes', recording.file]).stderr, /did not report the deaths/);
});

test('V8 samples by bytes whatever is asked, says so, and still estimates right', () => {
  const recording = record(objects('counts'), { flags: ['--allocs=all'] });
  assert.match(recording.stderr, /only by bytes/);
  assertNear(recording.json('allocs').bytes / 642e6, 1, 0.15);
  assert.match(recording.text('allocs'), /estimated from [\d,]+ samples/);
});

test('a paused recording takes no objects, and one that is stopped leaves the program running', async (context) => {
  const server = await recordServer(context, { flags: ['--allocs=64', '--paused'] });
  await server.work('before', 50);
  succeed([binary, 'start', `${server.pid}`]);
  await server.work('during', 200);
  await server.work('during', 50);
  succeed([binary, 'stop', '--final', `${server.pid}`]);
  await server.work('after', 50);
  assert.equal(await server.finish(), 0);
  assertAtLeast(server.json('allocs').samples, 1);
  assert.deepEqual(server.json('allocs', '--focus', '^(before|after)$').rows, []);
});

test('reports name the flag that a recording lacks, and say when leaks cannot be judged', () => {
  const { file } = record([node, '-e', '0']);
  for (const command of ['allocs', 'lifetimes']) {
    const { status, stderr } = run([binary, command, file]);
    assert.equal(status, 1);
    assert.match(stderr, /record --allocs/);
  }
  assert.match(succeed([binary, 'lifetimes', '--leaks', record([node, '-e', 'new Array(1e5).fill(0)'], allocs).file]).stderr, /no full collection ran/);
});

test('the text reports show sites, fates, a histogram, the live heap and single objects', () => {
  const recording = record(objects('lives'), allocs);
  assert.match(recording.text('allocs', '--by', 'stack', '--type', 'Medium'), /100\.0% .*B\/s .* Medium +make .*objects\.cjs:\d+\n +← lives /);
  assert.match(recording.text('lifetimes'), /100% +alive +alive +alive +alive +Immortal[^]*freed within[^]*█[^]*Live heap[^]*full +█/);
  assert.match(recording.text('lifetimes', '--objects', '--type', 'Immortal'), /32 B .* alive .* Immortal +make\n/);
  const { rows } = recording.json('lifetimes', '--objects', '--type', '^(Medium|Immortal)$');
  assert.deepEqual(rows.filter(({ type, born, died }) => (type === 'Immortal' ? died !== null : !(died > born))), []);
  const { born, died, id } = rowOf(rows, 'Medium');
  assert.equal(recording.json('lifetimes', '--objects', '--to', `${(born + died) / 2e9}`).rows.find((row) => row.id === id).died, null);
});

for (const [declare, name, needed, commandOf, reason] of [
  [testWith, 'an AOT program', dart, () => [compileDart('exe', 'objects')], /AOT runtime has no heap sampler/],
  [fullTestWith, 'Dart 2', tool('dart2', 'dart'), () => [tool('dart2', 'dart'), fileWith('void main() {}', 'main.dart')], /has no heap sampler/],
]) {
  declare(needed, 'Dart', `${name} runs unharmed, and its allocations are refused`, () => {
    const recording = record([...commandOf(), 'counts'], allocs);
    assert.match(recording.stderr.split('\n').find((line) => line.includes('allocations are not recorded')), reason);
    assert.deepEqual(recording.json('allocs').rows, []);
  });
}

function testInHost(name, flags, script, check) {
  testEachGjs(name, (engine) => {
    const file = path.join(scratch(), 'script.js');
    const make = 'var kept = []; function make(count) { for (let i = 0; i < count; i++) kept[i & 63] = new Date(i); }';
    fs.writeFileSync(file, `${make}; const other = newGlobal(); other.eval(${JSON.stringify(make.replace('Date(i)', 'Number(i)'))}); ${script}`);
    const recording = record([engine.host, file], { flags, env: { JITSCOPE: binary } });
    check(recording, recording.stdout.split('\n').slice(0, -2).map(Number));
  });
}

testInHost("SpiderMonkey's own recorder gives all its fields, in every realm", ['--alloc-probability', '0.1'], 'make(1e5); other.make(1e5);', (recording) => {
  const { rows, probability } = recording.json('allocs');
  assert.equal(probability, 0.1);
  for (const type of ['Date', 'Number']) {
    const { count, bytes, young_share, name, class_name, type_name, descriptive_name, coarse_type } = rowOf(rows, type);
    assertNear(count / 1e5, 1, 0.05, type);
    assertAtLeast(bytes / count, 32);
    assertAtLeast(young_share, 0.5);
    assert.deepEqual([name, class_name, type_name, descriptive_name, coarse_type], ['make', type, 'JSObject', null, 'object']);
  }
});

testInHost('--allocs=all is exact in every realm', ['--allocs=all'], 'make(12345); other.make(54321);', (recording) => {
  const { rows } = recording.json('lifetimes', '--focus', '^make$');
  assert.deepEqual(['Date', 'Number'].map((type) => rowOf(rows, type).count), [12345, 54321]);
});

const stop = `shell('"$JITSCOPE" stop --final $PPID 2>/dev/null'); gc();`;
const debug = `const { memory } = new Debugger(other);
  Object.assign(memory, { allocationSamplingProbability: 0.5, maxAllocationsLogLength: 1e6, trackingAllocationSites: true });
  const count = () => { other.make(4e4); print(memory.drainAllocationsLog().length); };
  count(); print(memory.allocationSamplingProbability); ${stop} count();`;

for (const flags of [['--alloc-probability', '0.1'], ['--allocs=640']]) {
  testInHost(`a Debugger tracks allocations beside ${flags[0]}, and has its own rate afterwards`, flags, debug, (recording, [during, setting, after]) => {
    assertNear(during / 4e4, 0.1, 0.02, "the Debugger's share while we record");
    assert.equal(setting, 0.5);
    assertNear(after / 4e4, 0.5, 0.02, "the Debugger's share afterwards");
    assertNear(rowOf(recording.json('allocs').rows, 'Number').count / 4e4, 1, 0.1);
  });
}

const own = `record(0.5); make(4e4); print(recorded()); ${stop} recorded(); make(4e4); print(recorded());`;
testInHost("the host's own recorder gets our samples, and its own rate afterwards", ['--alloc-probability', '0.1'], own, (recording, [during, after]) => {
  assertNear(during / 4e4, 0.1, 0.02);
  assertNear(after / 4e4, 0.5, 0.02);
});
