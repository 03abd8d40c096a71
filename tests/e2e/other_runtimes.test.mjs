// Programs without an adapter: native ones, and JITs that write perf's files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertCalls, assertNear, assertSplit, build, copyOfBuild, host, java, javaClass, node, record, Recording, scratch, succeed, testWith } from './harness.mjs';

const runtimesOf = (recording) => recording.json('info').processes.map(({ runtime }) => runtime);
const warningsOf = (recording) => recording.json('info').warnings.join('\n');

function removeMaps(recording) {
  for (const { pid } of recording.json('info').processes) fs.rmSync(`/tmp/perf-${pid}.map`, { force: true });
  return recording;
}

const jit = (...words) => removeMaps(record([host('perf_jit'), ...words], { cwd: scratch() }));

function assertBothNamed(recording) {
  const top = recording.top();
  assertNear(top.row('first').self / 1e6, 200, 30, 'first');
  assertNear(top.row('second').self / 1e6, 100, 25, 'second');
  assert.equal(top.rows.filter(({ kind }) => kind === 'managed').length, 2);
  assertCalls(recording.stacks(), 'main', 'run', 'second');
}

test('a jitdump names each sample by the code of its time, although it is written only at the end', () => {
  const recording = jit('dump');
  assertBothNamed(recording);
  const { loads, evictions } = recording.json('jit');
  assert.deepEqual([loads, evictions, warningsOf(recording)], [2, 1, '']);
});

test('a jitdump that is never mapped is found, and one that is cut is used and reported', () => {
  const recording = jit('dump', 'unmapped', 'cut');
  assertBothNamed(recording);
  assert.match(warningsOf(recording), /jit-\d+\.dump is cut inside the record at byte 187/);
});

test('a jitdump wins over a perf map', () => assertBothNamed(jit('dump', 'map')));

test('a perf map that grows in pieces is read once, and a reused address is called ambiguous', () => {
  const recording = jit('map');
  assert.equal(recording.top().rows[0].name, '[ambiguous: first or second]');
  assert.deepEqual(recording.json('jit').rows.map(({ name, loads }) => [name, loads]), [['first', 1], ['second', 1]]);
  assert.match(warningsOf(recording), /^\d+ samples of process \d+ are ambiguous/);
});

test('symbols that match no sample, and code without symbols, are explained', () => {
  assert.match(warningsOf(jit('map', 'elsewhere')), /2 symbols were read .* they name 0 of its \d+ samples/);
  assert.match(warningsOf(jit()), /no perf map or jitdump .*PreserveFramePointer/);
});

test('a program that loads a runtime later gets its name', () => {
  assert.deepEqual(runtimesOf(jit(path.join(build, 'lib/libjitscope.so.1'))), ['late']);
});

const native = path.join(scratch(), 'split');
fs.writeFileSync(
  `${native}.c`,
  `#include <stdio.h>
   #include <time.h>
   static volatile long sink;
   #define BURN(name, ms) __attribute__((noinline)) void name(void) { \\
     for (clock_t end = clock() + ms * 1000; clock() < end;) for (int i = 0; i < 100000; ++i) sink += ms; }
   BURN(sixty, 120) BURN(thirty, 60) BURN(ten, 20)
   int main(int count, char** words) { for (int i = count > 1 ? 0 : 8; i > 0; --i) { sixty(); thirty(); ten(); } puts("done"); return 5; }`,
);
succeed(['cc', '-O2', '-g', '-o', native, `${native}.c`]);

test('a plain native program gets a native profile', () => {
  const recording = record([native], { status: 5 });
  assertSplit(recording);
  assertCalls(recording.stacks(), '_start', 'main', 'thirty');
  assert.deepEqual([recording.top().row('sixty').kind, warningsOf(recording)], ['native', '']);
});

test("a script's program is recorded but not its tools, and a runtime's helper only by name", () => {
  const script = ['sh', '-c', 'ls / | wc -l; timeout 60 env "$0" quick; exit 0', native];
  assert.deepEqual(record(script).json('info').processes.map(({ command }) => command), [[native, 'quick']]);
  const spawning = [node, '-e', 'child_process.spawnSync(process.argv[1], ["quick"])', native];
  assert.deepEqual(runtimesOf(record(spawning)), ['node']);
  assert.deepEqual(runtimesOf(record(spawning, { flags: ['--program', 'split'] })), ['node', 'native']);
});

testWith(java, 'A JDK', 'without its agent, OpenJDK is named from the perf map that it writes at exit, also across a series', () => {
  const cwd = scratch();
  const { jitscope, agents } = copyOfBuild();
  fs.rmSync(path.join(agents, 'jvm.so'));
  const flags = ['-XX:+PreserveFramePointer', '-XX:+UnlockDiagnosticVMOptions', '-XX:+DumpPerfMapAtExit', '-XX:-Inline'];
  const recording = removeMaps(record(['sh', '-c', '"$@"; exit $?', 'sh', java, ...flags, ...javaClass('Split')], { jitscope, cwd }));
  assert.match(recording.stderr, /built without java \(install default-jdk-headless/);
  const names = ['sixty', 'thirty', 'ten'].map((name) => `long Split.${name}()`);
  assertSplit(recording, names, 0.75);
  const stacks = recording.stacks('--focus', 'Split.ten');
  assertCalls(stacks, 'start_thread', 'JavaCalls::call_helper', names[2]);
  assert.equal(recording.json('info').complete, true);

  record([java, ...flags, ...javaClass('Split')], { jitscope, cwd, flags: ['--rotate', '500ms'], recording: new Recording(path.join(cwd, 'part.jitscope')) });
  const [first, ...others] = fs.readdirSync(cwd).filter((name) => name.startsWith('part.')).map((name) => path.join(cwd, name));
  const top = removeMaps(new Recording(first)).top(...others);
  assertAtLeast(top.row(names[0]).self / top.total, 0.4);
});
