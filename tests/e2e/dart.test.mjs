import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertLoggedPauses, changedCopy } from './dart_harness.mjs';
import { assertAtLeast, assertCalls, assertNear, assertSplit, compileDart, fullTestWith, lineOf, program, record, scratch, shareOf, succeed, testEachDart, tool, totalOf } from './harness.mjs';

const split = program('dart/split.dart');
const linesSource = program('dart/lines.dart');
const shapes = program('dart/shapes.dart');

const tierOf = (top, tier) => top.tiers[tier] ?? 0;

// The SDK's compiler can take as long as the program.
for (const [form, command, tier, leastShare] of [
  ['from source', (dart) => [dart, 'run', split], 'optimized', 0.3],
  ['from an app-JIT snapshot', (dart) => [dart, compileDart('jit-snapshot', 'split', dart)], 'optimized', 0.8],
  ['from an AOT snapshot', (dart) => [`${dart}aotruntime`, compileDart('aot-snapshot', 'split', dart)], 'aot', 0.9],
  ['as an executable', (dart) => [compileDart('exe', 'split', dart)], 'aot', 0.9],
]) {
  testEachDart(`a 60/30/10 split is within 3 points ${form}`, (dart) => {
    const recording = record(command(dart));
    assertSplit(recording, undefined, leastShare);
    const top = recording.top();
    const { file, line, kind } = top.row('thirty');
    assert.deepEqual([file, kind], [split, 'managed']);
    assert.equal(line, lineOf(split, 'int thirty') - 1, 'a function starts at its annotation');
    assertAtLeast(tierOf(top, tier) / top.row('burn').total, 0.9, `the share of ${tier}`);
    if (!form.includes('app-JIT')) assert.equal(recording.top('--lines').row('sixty').line, lineOf(split, 'hot in sixty'));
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

testEachDart("JIT code has its author's names, its isolate, the VM's symbols and its events", (dart) => {
  const recording = record([dart, 'run', shapes]);
  assertShapes(recording);
  assertAtLeast(recording.top().sum('total', (row) => row.name.startsWith('dart::Scavenger::')), 1, "the time in the VM's collector");
  const twice = recording.json('jit').rows.find((row) => row.name === 'twice');
  assert.equal(twice.file, shapes);
  assertAtLeast(twice.tiers.optimized, 1, 'optimized compiles');
  assert.deepEqual(twice.reasons.map(({ reason }) => reason), ['CheckSmi']);
});

testEachDart('so has an executable, but for the symbols', (dart) => assertShapes(record([compileDart('exe', 'shapes', dart)])));

testEachDart("the SDK's compiler has a tier of its own, and none of its functions count as the program's", (dart) => {
  const recording = record([dart, 'run', split, '1']);
  const top = recording.top();
  assertAtLeast(top.row('[Dart SDK compiler]').total, 20e6, "the compiler's time");
  assertAtLeast(tierOf(top, 'sdk'), top.row('[Dart SDK compiler]').total, 'the tier');
  const isOfSdk = (row) => row.file.includes('/pkg/');
  assert.deepEqual([...top.rows, ...recording.json('jit').rows].filter(isOfSdk), []);
  assert.equal(tierOf(recording.top('--focus', '^sixty$'), 'sdk'), 0);
});

testEachDart('--wall gives a sleeping function its time', (dart) => {
  const asleep = record([dart, 'run', shapes], { flags: ['--wall'] }).stacks().filter(({ names }) => names.includes('sleeps'));
  assertAtLeast(totalOf(asleep), 250e6, 'the time asleep');
  assertAtLeast(shareOf(asleep, (names) => names.includes('start_thread')), 0.9, 'the share of whole stacks');
});

function assertLineShares(recording, focus, expected) {
  const lines = recording.top('--lines', '--focus', `^${focus}$`);
  for (const [name, comment, self, total = self] of expected) {
    const share = (key) => (100 * lines.sum(key, (row) => row.name === name && row.line === lineOf(linesSource, `// ${comment}`))) / lines.total;
    // A sample lands a little after its instruction, so a line can lose its last step to the next.
    assertNear(share('self'), self, 10, `the own share of "${comment}"`);
    assertNear(share('total'), total, 10, `the whole share of "${comment}"`);
  }
}

testEachDart('arithmetic in optimised code has its line and its inlined function', (dart) => {
  const recording = record([dart, 'run', linesSource]);
  assertLineShares(recording, 'integers', [['integers', '9 steps', 75], ['integers', '3 steps', 25]]);
  assertLineShares(recording, 'doubles', [['doubles', '3 double steps', 25], ['doubles', '9 double steps', 75]]);
  assertLineShares(recording, 'outer', [
    ['inner', '6 inner steps', 33], ['middle', 'calls inner', 0, 33], ['middle', '6 middle steps', 33], ['outer', 'calls middle', 0, 67], ['outer', '6 outer steps', 33],
  ]);
});

testEachDart("in an app-JIT snapshot, arithmetic does not borrow a neighbour's line", (dart) => {
  const lines = record([dart, compileDart('jit-snapshot', 'lines', dart), '1']).top('--lines', '--focus', '^integers$');
  assertAtLeast(lines.sum('self', (row) => row.name === 'integers' && row.line === 0) / lines.total, 0.8, 'the share without a line');
});

testEachDart('the compiler makes the same code and the same stack traces as without us', (dart) => {
  const flags = ['--deterministic', '--optimization_counter_threshold=100', '--disassemble_optimized', '--disassemble_relative', '--print_flow_graph_filter=outer'];
  const command = [dart, ...flags, compileDart('kernel', 'lines', dart), 'trace'];
  const seen = ({ stdout, stderr }) => `${stdout}${stderr}`.replace(/^jitscope: .*\n/gm, '').replace(/0x[0-9a-f]{9,}/g, 'ADDRESS');
  const expected = seen(succeed(command));
  assert.match(expected, /IntegerDivisionByZero[^]*imul[^]*Source positions/);
  assert.equal(seen(record(command)), expected);
});

testEachDart("the VM's own profiler and timeline still work, and we get the collections too", (dart) => {
  const timeline = path.join(scratch(), 'timeline.json');
  const recording = record([dart, '--profiler', '--verbose_gc', `--timeline_recorder=file:${timeline}`, '--timeline_streams=Compiler', shapes]);
  assert.match(fs.readFileSync(timeline, 'utf8'), /CompileFunction/);
  assert.match(recording.stderr, /timeline is in use, so the recording has no deopts/);
  assertCalls(recording.stacks(), 'burn', 'callsLeaf', 'leaf');
  assertLoggedPauses(recording);
});

testEachDart('a path in the heap is the same in two runs', (dart) => {
  const command = [dart, compileDart('kernel', 'split', dart), '0'];
  const [first, second] = [1, 2].map(() => record(command, { flags: ['--heap'] }).json('heap', '--why', 'Isolate').rows[0].path.map(({ type, name }) => [type, name]));
  assert.equal(first[0][0], 'Isolate');
  assert.deepEqual(second, first);
});

for (const [what, vmChanges, symbolChanges, warning] of [
  ['a later version', (version) => [[`${version} (stable)`, '3.99.0 (stable)']], [], /^Dart 3\.99\.0 is not a version that we know, so optimised code has lines only/],
  ['a build that lacks a function', () => [], [['::InsertConversion\0', '::InsertSomethingX\0']], /^this build of Dart failed the self-check, so optimised code has lines only/],
]) {
  testEachDart(`${what} loses only what we cannot check, and says why`, (dart) => {
    const version = /\d+\.\d+\.\d+/.exec(succeed([dart, '--version']).stdout)[0];
    const vm = changedCopy(`${dart}vm`, vmChanges(version));
    changedCopy(`${dart}vm.sym`, symbolChanges, `${vm}.sym`);
    const recording = record([vm, compileDart('kernel', 'tear_offs', dart)], { flags: ['--allocs', '--calls'] });
    const warnings = [...recording.stderr.matchAll(/warning: (.*)/g)].map(([, text]) => text);
    assert.equal(warnings.length, 1, recording.stderr);
    assert.match(warnings[0], warning);
    const large = recording.json('calls').rows.find(({ name }) => name === 'large');
    assert.deepEqual([large.file, large.calls], [program('dart/tear_offs.dart'), 20_000]);
    assert.ok(recording.stacks('--sample-index', 'alloc_space').some(({ names }) => names.includes('large')));
  });
}

fullTestWith(tool('dart2', 'dart'), 'Dart 2', 'a JIT that we do not know runs unharmed, has approximate names, and says so', () => {
  const file = path.join(scratch(), 'old.dart');
  fs.writeFileSync(file, 'int fib(int n) => n < 2 ? n : fib(n - 1) + fib(n - 2);\nvoid main() => print(fib(35));\n');
  const command = [tool('dart2', 'dart'), file];
  const recording = record(command);
  assert.equal(recording.stdout, succeed(command).stdout);
  assert.match(recording.stderr, /Dart 2\.\S+ is not a version that we know, so functions have approximate names/);
  assertAtLeast(recording.top().row('fib').self, 10e6, 'the time of fib');
});

for (const [form, command, flags] of [
  ['JIT code', (dart) => [dart, compileDart('kernel', 'tear_offs', dart)], ['--allocs']],
  ['traced code', (dart) => [dart, compileDart('kernel', 'tear_offs', dart)], ['--calls']],
  ['AOT code', (dart) => [`${dart}aotruntime`, compileDart('aot-snapshot', 'tear_offs', dart)], []],
]) {
  testEachDart(`a function that is called through a tear-off or dynamically is on the stack once, in ${form}`, (dart) => {
    const recording = record(command(dart), { flags });
    const depthsOf = (stacks, name) => [...new Set(stacks.map(({ names }) => names.filter((each) => each === name).length))].filter(Boolean);
    const stacks = recording.stacks();
    for (const name of ['large', 'small', 'Worker.method', 'Worker.unchecked']) assert.deepEqual(depthsOf(stacks, name), [1], name);
    assert.equal(Math.max(...depthsOf(stacks, 'recursive')), 3);
    if (flags.includes('--allocs')) assert.deepEqual(depthsOf(recording.stacks('--sample-index', 'alloc_space'), 'large'), [1]);
    if (flags.includes('--calls')) assert.equal(recording.json('calls').rows.find(({ name }) => name === 'large').calls, 20_000);
  });
}
