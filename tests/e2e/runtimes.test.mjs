// Several runtimes at once, and builds that lack some.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Recording, assembly, assertAtLeast, binary, copyOfBuild, dart, gjs, java, javaClass, node, onPath, program, record, run, scratch, succeed, testWith } from './harness.mjs';

const hasMono = onPath('mono') && onPath('mcs');
const hasAll = hasMono && gjs && dart && java;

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
