import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertAtLeast, assertCalls, assertSplit, compileDart, dart, fullTestWith, lineOf, program, record, scratch, shareOf, succeed, testWith, tool, totalOf } from './harness.mjs';

const split = program('dart/split.dart');
const shapes = program('dart/shapes.dart');
const aotRuntime = tool('dart', 'dartaotruntime');

const testDart = (name, body) => testWith(dart, 'Dart', name, body);
const tierOf = (top, tier) => top.tiers[tier] ?? 0;

// The SDK's compiler can take as long as the program.
for (const [form, command, tier, leastShare] of [
  ['from source', () => [dart, 'run', split], 'optimized', 0.3],
  ['from an app-JIT snapshot', () => [dart, compileDart('jit-snapshot', 'split')], 'optimized', 0.8],
  ['from an AOT snapshot', () => [aotRuntime, compileDart('aot-snapshot', 'split')], 'aot', 0.9],
  ['as an executable', () => [compileDart('exe', 'split')], 'aot', 0.9],
]) {
  testDart(`a 60/30/10 split is within 3 points ${form}`, () => {
    const recording = record(command());
    assertSplit(recording, undefined, leastShare);
    const top = recording.top();
    const { file, line, kind } = top.row('thirty');
    assert.deepEqual([file, kind], [split, 'managed']);
    assert.equal(line, lineOf(split, 'int thirty') - 1, 'a function starts at its annotation');
    assertAtLeast(tierOf(top, tier) / top.row('burn').total, 0.9, `the share of ${tier}`);
    if (tier === 'aot') assert.equal(recording.top('--lines').rows[0].line, lineOf(split, 'hot in sixty'));
    const info = recording.json('info');
    assert.deepEqual([info.complete, info.processes.map(({ runtime }) => runtime)], [true, ['dart']]);
  });
}

function assertShapes(recording) {
  assert.equal(recording.stdout, '1500000 ()\n');
  const stacks = recording.stacks();
  assertCalls(stacks, '[isolate main]', 'start_thread', 'burn', 'new _Odd_Name.named');
  assertCalls(stacks, '[isolate main]', 'start_thread', 'burn', '_Odd_Name._do_it');
  assertCalls(stacks, '[isolate main]', 'start_thread', 'burn', 'callsLeaf', 'leaf');
  for (const name of ['first', 'second']) {
    assertAtLeast(totalOf(stacks.filter(({ names }) => names[0] === `[isolate ${name}]` && names.at(-1) === 'spin')), 150e6, name);
  }
  const pauses = recording.json('gc').rows.map(({ kind, reason }) => `${kind} ${reason}`);
  assert.ok(pauses.includes('minor new space'), `${[...new Set(pauses)]}`);
  assert.ok(pauses.some((pause) => /^major \w/.test(pause)));
}

testDart("JIT code has its author's names, its isolate, the VM's symbols and its events", () => {
  const recording = record([dart, 'run', shapes]);
  assertShapes(recording);
  assertAtLeast(recording.top().sum('total', (row) => row.name.startsWith('dart::Scavenger::')), 1, "the time in the VM's collector");
  const twice = recording.json('jit').rows.find((row) => row.name === 'twice');
  assert.equal(twice.file, shapes);
  assertAtLeast(twice.tiers.optimized, 1, 'optimized compiles');
  assert.deepEqual(twice.reasons.map(({ reason }) => reason), ['CheckSmi']);
});

testDart('so has an executable, but for the symbols', () => assertShapes(record([compileDart('exe', 'shapes')])));

testDart("the SDK's compiler has a tier of its own, and none of its functions count as the program's", () => {
  const recording = record([dart, 'run', split, '1']);
  const top = recording.top();
  assertAtLeast(top.row('[Dart SDK compiler]').total, 20e6, "the compiler's time");
  assertAtLeast(tierOf(top, 'sdk'), top.row('[Dart SDK compiler]').total, 'the tier');
  const isOfSdk = (row) => row.file.includes('/pkg/');
  assert.deepEqual([...top.rows, ...recording.json('jit').rows].filter(isOfSdk), []);
  assert.equal(tierOf(recording.top('--focus', '^sixty$'), 'sdk'), 0);
});

testDart('--wall gives a sleeping function its time', () => {
  const asleep = record([dart, 'run', shapes], { flags: ['--wall'] }).stacks().filter(({ names }) => names.includes('sleeps'));
  assertAtLeast(totalOf(asleep), 250e6, 'the time asleep');
  assertAtLeast(shareOf(asleep, (names) => names.includes('start_thread')), 0.9, 'the share of whole stacks');
});

testDart("a call in JIT code has its line, and arithmetic does not borrow a neighbour's", () => {
  const file = program('dart/lines.dart');
  const lines = record([dart, 'run', file]).top('--lines', '--focus', '^mix$');
  const share = (key, comment) => lines.sum(key, (row) => row.file === file && row.line === lineOf(file, comment)) / lines.total;
  assertAtLeast(share('total', '// the call'), 0.9, "the share of the call's line");
  assertAtLeast(1 - share('self', '// the check'), 0.6, "the share beside the loop's first line");
});

testDart("the VM's own profiler and timeline still work", () => {
  const timeline = path.join(scratch(), 'timeline.json');
  const recording = record([dart, '--profiler', `--timeline_recorder=file:${timeline}`, '--timeline_streams=Compiler', split, '2']);
  assert.match(fs.readFileSync(timeline, 'utf8'), /CompileFunction/);
  assert.match(recording.stderr, /timeline is in use/);
  assertCalls(recording.stacks(), 'burn', 'sixty');
});

fullTestWith(tool('dart3.11', 'dart'), 'Dart 3.11', 'a Dart 3 that we do not know has approximate names, and says so', () => {
  const recording = record([tool('dart3.11', 'dart'), 'run', split]);
  assertSplit(recording, undefined, 0.3);
  assert.match(recording.stderr, /Dart 3\.11\S* is not a version that we know, so functions have approximate names/);
});

fullTestWith(tool('dart2', 'dart'), 'Dart 2', 'Dart 2 runs unharmed, and the reason for its poor profile is given', () => {
  const file = path.join(scratch(), 'old.dart');
  fs.writeFileSync(file, 'int fib(int n) => n < 2 ? n : fib(n - 1) + fib(n - 2);\nvoid main() => print(fib(35));\n');
  const command = [tool('dart2', 'dart'), file];
  const recording = record(command);
  assert.equal(recording.stdout, succeed(command).stdout);
  assert.match(recording.stderr, /Dart 2\.\S+ is not a version that we know/);
  assertAtLeast(recording.top().samples, 20, 'samples');
});

for (const [form, command, flags] of [
  ['JIT code', () => [dart, compileDart('kernel', 'tear_offs')], ['--allocs']],
  ['traced code', () => [dart, compileDart('kernel', 'tear_offs')], ['--calls']],
  ['AOT code', () => [aotRuntime, compileDart('aot-snapshot', 'tear_offs')], []],
]) {
  testDart(`a function that is called through a tear-off or dynamically is on the stack once, in ${form}`, () => {
    const recording = record(command(), { flags });
    const depthsOf = (stacks, name) => [...new Set(stacks.map(({ names }) => names.filter((each) => each === name).length))].filter(Boolean);
    const stacks = recording.stacks();
    for (const name of ['large', 'small', 'Worker.method', 'Worker.unchecked']) assert.deepEqual(depthsOf(stacks, name), [1], name);
    assert.equal(Math.max(...depthsOf(stacks, 'recursive')), 3);
    if (flags.includes('--allocs')) assert.deepEqual(depthsOf(recording.stacks('--sample-index', 'alloc_space'), 'large'), [1]);
    if (flags.includes('--calls')) assert.equal(recording.json('calls').rows.find(({ name }) => name === 'large').calls, 20_000);
  });
}
