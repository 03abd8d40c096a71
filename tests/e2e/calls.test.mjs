// Traced calls: what is particular to each runtime, filters and the timeline.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { mcsWorkload } from '../../bench/workloads.mjs';
import { assembly, assertAtLeast, binary, compileDart, dart, fullTestWith, gjs, node, onPath, program, record, run, scratch, testEachDart, testEachMono, testWith, tool } from './harness.mjs';
import { assertKnownCalls, plain } from './known_answers.mjs';
import { testEachGjs } from './runtimes/spidermonkey.mjs';

const trace = (command, ...flags) => record(command, { flags: flags.length > 0 ? flags : ['--calls'] });
const onNode = [node, program('calls/threads.cjs')];

for (const major of [18, 25]) {
  const other = tool(`node${major}`, 'node');
  fullTestWith(other, `Node ${major}`, `counts are exact on Node ${major}, which has no table`, () => {
    const recording = trace([other, onNode[1]]);
    assertKnownCalls(Object.assign(recording, { stderr: recording.stderr.replace(/.*no hot lines.*/, '') }));
  });
}

testWith(gjs, 'gjs', "gjs's own modules are not traced", () => {
  const { rows } = trace([gjs, '-m', program('gjs/calls.js')]).json('calls');
  assert.deepEqual(new Set(rows.map(({ file }) => file)), new Set([program('calls/known.mjs')]));
});

testEachGjs('each thread of a host is traced, and a script that throws runs once', (engine) => {
  const script = path.join(scratch(), 'script.js');
  fs.writeFileSync(script, 'const é = (i) => i; for (let i = 0; i < 1e5; i++) é(i); print(é); throw 1;');
  const recording = record([engine.host, script, script], { flags: ['--calls'], status: 1 });
  assert.match(recording.stdout, /^(\(i\) => i\n){2}\d/);
  assert.deepEqual(recording.json('calls').rows.map(({ name, calls }) => [name, calls]), [['é', 200_000]]);
});

testEachMono('a tail call ends its caller, and an async method has its file', (mono) => {
  const row = assertKnownCalls(trace([mono, assembly('Calls')]));
  assert.deepEqual(row('isOdd').callees, []);
  assert.equal(row('waiter').file, program('mono/Calls.cs'));
});

testEachMono('a traced method that overflows the stack gets its exception', (mono) => {
  for (const flags of [['--calls'], ['--calls', '--exact-lifetimes']]) {
    const recording = record([mono, assembly('Overflow')], { flags });
    assert.equal(recording.stdout, '6\n6\n');
    const { rows, unmatched } = recording.json('calls');
    assert.equal(rows.find(({ name }) => name === 'Overflow.Survive').calls, 2);
    assert.equal(unmatched, 0);
  }
});

testWith(tool('mono', 'csc'), 'Mono 6.12', "counts are exact with Roslyn's state machines", () => {
  assertKnownCalls(trace([tool('mono', 'mono'), assembly('Calls', [tool('mono', 'csc'), '-debug:portable', '-nologo'])]));
});

testWith(onPath('mcs'), 'mono-mcs', "Mono's core library is traced only for a glob that matches it", () => {
  const command = ['mono', assembly('Calls')];
  const hasCore = (recording) => recording.json('calls').rows.some(({ file }) => file.endsWith('/mscorlib.dll'));
  assert.equal(hasCore(trace(command)), false);
  assertKnownCalls(trace(command, '--calls=Calls.*,Box.*'));
  const { rows, unwound, unmatched } = trace(command, '--calls=System.Threading.Thread.Start').json('calls');
  assertAtLeast(rows[0].calls, 3);
  assert.deepEqual([[...new Set(rows.map(({ name }) => name))], unwound, unmatched], [['System.Threading.Thread.Start'], 0, 0]);
});

testWith(onPath('mcs'), 'mono-mcs', 'precompiled code that Mono is told to use is listed, and its interpreter is refused', () => {
  const folder = scratch();
  const { command } = mcsWorkload(onPath('mono'), folder, 1);
  assertAtLeast(trace(command).json('calls').calls, 100_000);
  const { untraced } = trace([command[0], '-O=aot', ...command.slice(1)]).json('calls');
  assert.match(untraced.find(({ file }) => file.endsWith('/mcs.exe')).reason, /precompiled/);
  assert.match(trace(['mono', '--interpreter', assembly('Calls')]).stderr, /calls are not traced: Mono's interpreter/);
});

testEachDart('counts are exact, also through deopts, from source and from a kernel file', (dart) => {
  for (const file of [program('dart/calls.dart'), compileDart('kernel', 'calls', dart)]) {
    const recording = trace([dart, file]);
    const row = assertKnownCalls(recording);
    assert.deepEqual(['changing', 'hotAsync', 'flow'].map((name) => row(name).calls), [900_000, 100_000, 1]);
    assertAtLeast(recording.json('jit').deopts, 1);
  }
});

testWith(dart, 'Dart', "Dart's own profiler can sample the hooks", () => {
  assertKnownCalls(trace([dart, '--profiler', '--profile_period=100', program('dart/calls.dart')]));
});

testWith(dart, 'Dart', 'compiled Dart runs unharmed, and the reason for no calls is given', () => {
  for (const [command, reason] of [[[compileDart('exe', 'calls')], /compiled ahead of time/], [[dart, compileDart('jit-snapshot', 'calls')], /app-JIT snapshot/]]) {
    const recording = trace(command);
    assert.equal(recording.stdout, '3006916\n');
    assert.match(recording.stderr, reason);
    assert.equal(recording.json('calls').calls, 0);
  }
});

testWith(gjs && dart && onPath('mcs'), 'a runtime', 'globs pick by name and by file, and other modes can be on too', () => {
  const commands = [onNode, [gjs, '-m', program('gjs/calls.js')], ['mono', assembly('Calls')], [dart, program('dart/calls.dart')]];
  for (const command of commands) {
    const recording = trace(command, '--calls=*catcher,*thrower,*afterCatch,!*thrower', '--allocs', '--heap');
    const rows = recording.json('calls').rows.map(({ name, calls, callers }) => [plain(name), calls, plain(callers[0].name)]);
    assert.deepEqual(rows.sort(), [['afterCatch', 100, 'catcher'], ['catcher', 100, '[root]']]);
    assertAtLeast(recording.json('heap').nodes, 100);
  }
  assert.deepEqual(new Set(trace(onNode, '--calls=calls/*,!known.mjs').json('calls').rows.map(({ file }) => file)), new Set([onNode[1]]));
  assertKnownCalls(trace(commands[2], '--calls', '--exact-lifetimes=100'));
});

test('a glob that matches nothing in any process gets a warning with near misses', () => {
  const recording = trace(['sh', '-c', '"$0" -e "(function other() {})()" && "$0" "$1"', ...onNode], '--calls=fib,other,thrwoer,grow,zzzzzz');
  const expected = [/^"grow" in --calls matched no function or file; near misses: Box\.grow/, /^"thrwoer" .* near misses: thrower$/, /^"zzzzzz" in --calls matched no function or file$/];
  const warnings = recording.json('info').warnings.filter((text) => text.includes('--calls'));
  assert.equal(warnings.length, expected.length, warnings.join('\n'));
  expected.forEach((pattern, i) => assert.match(warnings[i], pattern));
  for (const warning of warnings) assert.ok(recording.stderr.includes(warning));
  assert.deepEqual(recording.json('calls').rows.map(({ name }) => name).sort(), ['fib', 'other']);
});

test('the tree shows each pair once, and says where callers are merged', () => {
  const recording = trace(onNode, '--calls=catcher,thrower,afterCatch');
  const lines = recording.json('calls', '--tree').tree.map(({ depth, name, calls, callees }) => `${depth} ${name} ${calls} ${callees}`);
  assert.deepEqual(lines.sort(), ['0 catcher 100 own', '1 afterCatch 100 own', '1 thrower 100 merged', '2 thrower 500 elsewhere']);
  assert.match(recording.text('calls', '--tree'), /100 {3}thrower \*.*\n.*500 {4}thrower \^[^]*\n\* It has other callers/);
});

test('--min-duration keeps the long calls, when recording or later, and counts stay exact', () => {
  const flags = ['--calls=run,slowOnce,catcher', '--calls-timeline'];
  const whole = trace(onNode, ...flags);
  const short = trace(onNode, ...flags, '--min-duration', '70ms');
  assertAtLeast(whole.json('calls', '--timeline').timeline.length, 301);
  for (const { timeline, calls } of [short.json('calls', '--timeline'), whole.json('calls', '--timeline', '--min-duration', '70ms')]) {
    assert.equal(calls, 301);
    assert.ok(timeline.every(({ duration_ns }) => duration_ns >= 69.9e6));
    assert.deepEqual([timeline[0].name, timeline[0].depth], ['run', 0]);
    assert.ok(timeline.some(({ name, depth }) => name === 'slowOnce' && depth === 1));
  }
  assert.match(short.text('calls', '--timeline'), /calls of at least 70.0 ms on the timeline/);
  const refused = run([binary, 'record', '--min-duration', '1ms', '--', 'true']);
  assert.deepEqual([refused.status, /requires --calls-timeline/.test(refused.stderr)], [2, true]);
});

test('a call that never returns is on a filtered timeline, with its time', () => {
  const recording = trace([node, '-e', '(function last() { for (const end = Date.now() + 50; Date.now() < end; ); process.exit(); })()'], '--calls-timeline', '--min-duration', '10ms');
  const { timeline, rows } = recording.json('calls', '--timeline');
  assert.deepEqual(timeline.map(({ name }) => name), ['last']);
  assertAtLeast(rows[0].total_ns, 45e6);
  assert.equal(rows[0].longest_ns, null);
});
