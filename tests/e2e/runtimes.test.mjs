// What holds for Mono, SpiderMonkey, Dart and the JVM alike.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { ddcWorkload, gjsWorkload, javacWorkload, mcsWorkload } from '../../bench/workloads.mjs';
import { Recording, assembly, assertAtLeast, binary, compileDart, copyOfBuild, dart, disassembled, fullTestWith, gjs, host, java, javaClass, javas, monos, node, onPath, program, record, run, scratch, succeed, testsAll, testWith } from './harness.mjs';

const hasMono = onPath('mono') && onPath('mcs');
const hasAll = hasMono && gjs && dart && java;

for (const [declare, name, needed, workload, contentOf = fs.readFileSync] of [
  ...monos.map(({ label, path: mono }) => [fullTestWith, `mcs on ${label}`, mono && onPath('monodis'), () => mcsWorkload(mono, scratch()), disassembled]),
  ...javas.map(({ label, path: file }) => [fullTestWith, `javac on ${label}`, file, () => javacWorkload(file, scratch())]),
  [testWith, 'records on gjs', gjs, () => gjsWorkload(gjs, 'records')],
  [fullTestWith, 'checksums on gjs', gjs, () => gjsWorkload(gjs, 'checksums')],
  [fullTestWith, 'dartdevc', dart, () => ddcWorkload(dart, scratch())],
]) {
  declare(needed, 'its runtime', `on ${name}, 99% of leaves are named, 98% of stacks are whole, and the output is the same`, () => {
    const { command, output } = workload();
    const resultOf = ({ stdout }) => [stdout, output && contentOf(output)];
    const expected = resultOf(succeed(command));
    if (output) fs.rmSync(output);
    assert.deepEqual(resultOf(record(command, { flags: ['--allocs=64k'] })), expected);
    if (output) fs.rmSync(output);
    const recording = record(command);
    assert.deepEqual(resultOf(recording), expected);

    const top = recording.top();
    assertAtLeast(1 - top.sum('self', (row) => row.kind === 'unknown') / top.total, 0.99, 'the share of named leaves');
    const { counters, complete } = recording.json('info');
    assertAtLeast(1 - (counters.broken_stacks + counters.truncated_stacks) / top.samples, 0.98, 'the share of whole stacks');
    assert.equal(complete, true);
    // Only SpiderMonkey has no symbols to be had.
    if (command[0] !== gjs) {
      assertAtLeast(1 - top.sum('self', (row) => /^\[(inside|Mono|Dart VM)/.test(row.name)) / top.total, 0.99, 'the share of leaves with a name of their own');
    }
  });
}

const stress = program('gjs/stress.js');
const [plainRuns, allocationRuns, callRuns] = testsAll ? [50, 10, 5] : [3, 1, 1];
for (const [name, needed, commandOf] of [
  ['Mono', hasMono, () => ['mono', assembly('Stress')]],
  ['SpiderMonkey', fs.existsSync(host('mozjs_host')), () => [host('mozjs_host'), stress, stress]],
  ...javas.map(({ label, path: file }) => [label, file, () => [file, ...javaClass('Stress')]]),
  ['Dart', dart, () => [dart, compileDart('kernel', 'stress')]],
]) {
  testWith(needed, name, `runs of ${name} at 5,000 Hz, also with --allocs or --calls, with threads, exceptions and collections, all give the right result`, () => {
    const command = commandOf();
    const { stdout } = succeed(command);
    const recording = new Recording();
    for (let i = 0; i < plainRuns; i++) assert.equal(record(command, { flags: ['--hz', '5000'], recording }).stdout, stdout);
    for (let i = 0; i < allocationRuns; i++) assert.equal(record(command, { flags: ['--hz', '5000', '--allocs=4k'], recording }).stdout, stdout);
    for (let i = 0; i < callRuns; i++) assert.equal(record(command, { flags: ['--hz', '5000', '--calls'] }).stdout, stdout);
    assertAtLeast(recording.json('lifetimes').samples, 100, 'sampled objects');
    assertAtLeast(recording.top().threads.length, 2, 'threads');
    assertAtLeast(recording.json('gc').rows.length, 2, 'collections');
  });
}

testWith(hasAll, 'a runtime', 'five runtimes side by side, deep in a script, each have their process and hot function', () => {
  const script = path.join(scratch(), 'all.sh');
  fs.writeFileSync(script, '"$1" "$2" 2 & mono "$3" 2 & (gjs -m "$4" 1; true) & env sh -c \'"$0" run "$1" 2\' "$5" "$6" & shift 6; "$@" 2 & wait\n');
  const recording = record(['sh', script, node, program('split.cjs'), assembly('Split'), program('gjs/split.js'), dart, program('dart/split.dart'), java, ...javaClass('Split')]);
  const { processes, complete } = recording.json('info');
  assert.deepEqual([processes.map(({ runtime }) => runtime).sort(), complete], [['dart', 'java', 'mono', 'node', 'spidermonkey'], true]);
  for (const { pid } of processes) assert.match(recording.top('--pid', `${pid}`).rows.find(({ kind }) => kind === 'managed').name, /^(Split\.)?[Ss]ixty$/);
  const firefox = JSON.parse(recording.text('export', '--format', 'firefox', '-o', '-'));
  assert.equal(new Set(firefox.threads.map(({ pid }) => pid)).size, 5);
});

test('programs that are not runtimes behave as always, also under AddressSanitizer', () => {
  const folder = scratch();
  fs.writeFileSync(path.join(folder, 'main.c'), '#include <stdio.h>\nint main(void) { puts("hello"); }\n');
  fs.writeFileSync(path.join(folder, 'Makefile'), 'all:\n\t@gcc -fsanitize=address main.c && setarch -R ./a.out && grep Threads /proc/self/status\n');
  const options = { cwd: folder, env: { ASAN_OPTIONS: 'detect_leaks=0' } };
  const recording = record(['make'], { ...options, status: 125 });
  assert.equal(recording.stdout, 'hello\nThreads:\t1\n');
  assert.match(recording.stderr, /^(jitscope: warning: .* not recorded.*\n)*jitscope: warning: nothing was recorded[^]*`jitscope doctor`\n$/);
});

testWith(hasMono, 'Mono', 'a build without an agent runs that runtime, and says what to install', () => {
  const { jitscope, agents } = copyOfBuild();
  const { file } = new Recording();
  const command = [jitscope, 'record', '-o', file, '--', 'mono', assembly('Split'), '1'];
  succeed(command);
  assert.equal(new Recording(file).top().rows[0].name, 'Split.Sixty');

  fs.rmSync(path.join(agents, 'libmono-profiler-jitscope.so'));
  assert.match(succeed(command).stderr, /built without mono \(install libmono-2\.0-dev/);
  assert.match(succeed([jitscope, 'doctor'], { env: { PATH: scratch() } }).stdout, /missing +mono +this jitscope was built without it; install\s+libmono-2\.0-dev/);
});

test('a build on a machine without the headers leaves those runtimes out, with a notice', () => {
  const packages = scratch();
  for (const folder of succeed(['pkg-config', '--variable', 'pc_path', 'pkg-config']).stdout.trim().split(':').filter(fs.existsSync)) {
    for (const name of fs.readdirSync(folder).filter((each) => each.endsWith('.pc') && !/^(mono|mozjs)/.test(each))) fs.copyFileSync(path.join(folder, name), path.join(packages, name));
  }
  const source = path.join(import.meta.dirname, '../..');
  const { stderr } = succeed(['cmake', '-S', source, '-B', scratch(), '-G', 'Ninja'], { env: { PKG_CONFIG_LIBDIR: packages } });
  assert.match(stderr, /without Mono; install libmono-2\.0-dev[^]*without SpiderMonkey; install libmozjs-102-dev/);
});

testWith(hasAll, 'a runtime', 'doctor records a test run of each', () => {
  const { stdout, status } = run([binary, 'doctor'], { env: { PATH: `${path.dirname(dart)}:${path.dirname(node)}:${process.env.PATH}` } });
  for (const runtime of ['node', 'mono', 'spidermonkey', 'dart', 'java']) assert.match(stdout, new RegExp(`ok +${runtime} +\\d+\\.\\d+.*samples`));
  assert.equal(status, 0);
});

testWith(java, 'A JDK', 'doctor samples a runtime that comes after missing ones', () => {
  const { stdout } = succeed([binary, 'doctor'], { env: { PATH: path.dirname(fs.realpathSync(java)) } });
  assertAtLeast(Number(/ok +java .* gave ([\d,]+) samples/.exec(stdout)[1].replace(',', '')), 30, 'samples');
});
