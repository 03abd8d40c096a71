// What is particular to the JVM.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertAtLeast, assertCalls, assertNear, assertSplit, fullTestWith, javaClass, javas, lineOf, program, record, run, scratch, shareOf, succeed, testEachJava, testsAll, tool } from './harness.mjs';

const SPLIT = ['Split.sixty', 'Split.thirty', 'Split.ten'];
const shapes = (java, shape, options = [], flags = []) => record([java, ...options, ...javaClass('Shapes'), shape], { flags });
const lineInShapes = (text) => lineOf(program('java/Shapes.java'), text);

testEachJava('a 60/30/10 split has its shares, lines and whole stacks, in each tier', (java) => {
  const tiers = [['c2'], ['interpreter', '-Xint'], ...(testsAll ? [['c1', '-XX:TieredStopAtLevel=1']] : [])];
  for (const [tier, ...options] of tiers) {
    const recording = record([java, ...options, ...javaClass('Split')]);
    assertSplit(recording, SPLIT, 0.75);
    assertCalls(recording.stacks(), 'start_thread', 'JavaCalls::call_helper', 'Split.main', 'Split.round', 'Burn.during', 'Split.ten');
    const row = recording.top('--lines').row('Split.sixty');
    assert.deepEqual([row.file, row.line], ['Split.java', lineOf(program('java/Split.java'), 'hot in sixty')]);
    const { tiers: times, total } = recording.top('--focus', 'Split.sixty');
    assertAtLeast(times[tier] / total, 0.7, `the share of ${tier}`);
    assert.deepEqual(recording.json('info').warnings, []);
  }
});

testEachJava('a method that is inlined into a loop without safepoints has its own time and line', (java) => {
  const recording = shapes(java, 'inlined', ['-XX:+UseSerialGC', '-Xbatch']);
  const top = recording.top('--focus', 'Shapes.counted');
  assertAtLeast(top.row('Shapes.mix').self / top.total, 0.8, 'the share of the inlined method');
  assertAtLeast(top.tiers.c2 / top.total, 0.8, 'the share of optimized code');
  assert.equal(recording.top('--lines').row('Shapes.mix').line, lineInShapes('hot in mix'));
  assertCalls(recording.stacks(), 'Burn.during', 'Shapes.counted', 'Shapes.mix');
});

testEachJava("Java frames, the JVM's own and a JNI library's are in one stack, also while a thread waits", (java) => {
  const chain = ['Shapes.main', 'InstanceKlass::initialize_impl', 'Shapes$Late.<clinit>', 'Shapes.compress', 'Java_java_util_zip_Deflater_deflateBytesBytes'];
  const mixed = shapes(java, 'mixed');
  assertCalls(mixed.stacks(), ...chain);
  assertAtLeast(mixed.top('--by', 'package').row('[java]').total, 150e6);
  const waiting = shapes(java, 'sleep', [], ['--wall']);
  assertCalls(waiting.stacks('--thread', 'main'), 'start_thread', 'Shapes.main', 'java.lang.Thread.sleep');
  assertAtLeast(waiting.top().row('java.lang.Thread.sleep').total, 250e6);
});

testEachJava('compiles have their tiers, and deopts their reasons and lines', (java) => {
  const { rows } = shapes(java, 'deoptimize', ['-Xbatch', '-XX:CompileCommand=quiet', '-XX:CompileCommand=dontinline,Shapes::*']).json('jit', '--limit', '10000');
  const [surprised, invalidated] = ['Shapes.surprised', 'Shapes.invalidated'].map((name) => rows.find((row) => row.name === name));
  assert.deepEqual(surprised.tiers, { c1: 1, c2: 1 });
  const sitesOf = (row) => row.reasons.map(({ kind, reason, line }) => [kind, reason, line]);
  assert.deepEqual(sitesOf(surprised), [['eager', 'unstable if', lineInShapes('never until the end')]]);
  assert.deepEqual(sitesOf(invalidated), [['lazy', 'code was invalidated', lineInShapes('loads a subclass')]]);
});

/** A JDK that is the same but for a libjvm without symbols. */
function withoutSymbols(java) {
  const [, home] = /java\.home = (.*)/.exec(succeed([java, '-XshowSettings:properties', '-version']).stderr);
  const copy = path.join(scratch(), 'jdk');
  succeed(['cp', '--recursive', '--symbolic-link', home, copy]);
  // Each of these looks for the next beside its own file.
  for (const file of ['bin/java', 'lib/libjli.so', 'lib/server/libjvm.so']) {
    fs.rmSync(path.join(copy, file));
    succeed(['strip', '-o', path.join(copy, file), path.join(home, file)]);
  }
  return path.join(copy, 'bin/java');
}

testEachJava("each compile that the JVM prints is counted once, also if the JVM has no symbols", (java) => {
  for (const each of [java, withoutSymbols(java)]) {
    const recording = record([each, '-Xbatch', '-XX:+PrintCompilation', ...javaClass('Split'), '2']);
    const printed = recording.stdout.split('\n').filter((line) => / Split::/.test(line) && !/made (not|zombie)/.test(line));
    assertAtLeast(printed.length, 6, 'compiles');
    const rows = recording.json('jit', '--limit', '10000').rows.filter(({ name }) => name.startsWith('Split.'));
    assert.equal(rows.reduce((sum, { loads }) => sum + loads, 0), printed.length);
    assert.equal(recording.top('--lines').row('Split.sixty').line, lineOf(program('java/Split.java'), 'hot in sixty'));
  }
});

testEachJava('collections have their kinds and causes, and the count that the JVM gives', (java) => {
  for (const collector of testsAll ? ['G1', 'Serial'] : ['G1']) {
    const recording = shapes(java, 'collect', [`-XX:+Use${collector}GC`, '-Xmn8m', '-Xms256m']);
    const { rows } = recording.json('gc', '--limit', '1000');
    const countOf = (kind, reason) => rows.filter((row) => row.kind === kind && reason.test(row.reason)).length;
    assert.equal(countOf('major', /^System\.gc\(\)$/), 3);
    assertNear(countOf('minor', /^(G1 Evacuation Pause|Allocation Failure)$/), Number(recording.stdout) - 3, 1, 'minor collections');
    assertAtLeast(recording.top().tiers.gc, 1, 'the time of the collector');
  }
});

testEachJava("a leak is found by G1's concurrent cycles alone", (java) => {
  const leaksOf = (mode) => record([java, '-XX:+UseG1GC', '-XX:+ExplicitGCInvokesConcurrent', '-XX:MaxTenuringThreshold=0', ...javaClass('Objects'), mode, '500'], { flags: ['--allocs=8k'] }).json('lifetimes', '--leaks');
  assert.equal(leaksOf('leak').rows[0].type, 'Audit');
  const tight = leaksOf('tight');
  assertAtLeast(tight.full_collections, 10);
  assert.deepEqual(tight.rows, []);
});

testEachJava('threads have their whole names', (java) => {
  const names = record([java, ...javaClass('Stress')]).top().threads.map(({ name }) => name);
  for (const name of ['main', 'a worker with the number 5']) assert.ok(names.includes(name), names.join());
});

testEachJava('a program sees the same options and variables, and the JVM that it starts is recorded', (java) => {
  const command = [java, '-Xcheck:jni', ...javaClass('Shapes'), 'child'];
  const env = { JAVA_TOOL_OPTIONS: '-Downer=user' };
  const expected = run(command, { env });
  const recording = record(command, { env, status: 3, flags: ['--allocs', '--heap'] });
  assert.deepEqual([recording.stdout, recording.stderr.replace(/^jitscope: [^]*/m, '')], [expected.stdout, expected.stderr]);
  assert.deepEqual(recording.json('info').processes.map(({ runtime }) => runtime), ['java', 'java']);
  assertAtLeast(recording.top().row('Split.sixty').self, 100e6);
});

testEachJava('the flags for a perf map do no harm', (java) => {
  const recording = record([java, '-XX:+PreserveFramePointer', '-XX:+UnlockDiagnosticVMOptions', '-XX:+DumpPerfMapAtExit', ...javaClass('Split'), '1']);
  fs.rmSync(`/tmp/perf-${recording.json('info').processes[0].pid}.map`);
  assertCalls(recording.stacks(), 'start_thread', 'Split.main', 'Split.sixty');
  assertAtLeast(recording.top().row('Split.sixty').self, 100e6);
});

for (const { label, path: java } of javas.filter(({ major }) => major >= 21)) {
  fullTestWith(java, label, `a virtual thread has its frames, and a mark for those that are still suspended, on ${label}`, () => {
    const stacks = shapes(java, 'virtual').stacks('--focus', 'Shapes.counted');
    assertCalls(stacks, 'start_thread', 'jdk.internal.vm.Continuation.run', 'Shapes.resumed', 'Shapes.counted');
    assertAtLeast(shareOf(stacks, (names) => names.includes('[suspended frames]') || names.includes('java.lang.VirtualThread.run')), 0.99);
  });
}

fullTestWith(tool('java11', 'java'), 'Java 11', 'a version that we do not know runs unharmed, with native frames and the reason', () => {
  const recording = record([tool('java11', 'java'), ...javaClass('Split'), '1'], { flags: ['--allocs', '--heap'] });
  assert.match(recording.stderr, /this is Java 11\.[\d.]+, and jitscope knows Java 17, 21 and 25, so only its native code is named/);
  assertAtLeast(recording.top().row('Threads::create_vm').total, 1);
});
