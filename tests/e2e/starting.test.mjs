// However a program is started, it is recorded in full and sees what it would have seen. What cannot be recorded is named.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { installed } from '../transparency/tools.mjs';
import { Recording, assembly, assertAtLeast, assertNear, binary, build, dart, fileWith, gjs, host, node, onPath, program, record, run, scratch, succeed, testEachNode, testWith, tool } from './harness.mjs';

const crossEnv = installed('cross-env/dist/bin/cross-env.js');
const HOT = 'function hot() { let x = 0; for (let i = 0; i < 1e8; i++) x = (x * 3 + i) & 0xffff; return x; } hot();';
const SHOW = 'console.log(JSON.stringify([process.env, process.execArgv, process.listeners("exit"), process.moduleLoadList]));';

function assertNamed(recording, ...flags) {
  const top = recording.top(...flags);
  assertAtLeast(top.row('hot').self, 30e6, 'the time of hot');
  assertAtLeast(1 - top.sum('self', (row) => row.kind === 'unknown') / top.total, 0.98, 'the named share');
  assert.doesNotMatch(recording.stderr, /not recorded|cannot|only its native code/);
}

function assertSameAndNamed(command, options) {
  const recording = record(command, options);
  assert.equal(recording.stdout, succeed(command, options).stdout);
  assertNamed(recording);
  return recording;
}

function folderWith(files) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), content);
  return folder;
}

testEachNode('a Node with its own NODE_OPTIONS, or with one from --env-file, is recorded and sees only that', (node) => {
  const cwd = folderWith({ 'app.js': `${HOT} ${SHOW} console.log(Error.stackTraceLimit);`, '.env': 'NODE_OPTIONS=--stack-trace-limit=77\n' });
  assert.match(assertSameAndNamed(['sh', '-c', 'NODE_OPTIONS=--stack-trace-limit=66 "$0" app.js', node], { cwd }).stdout, /\n66\n$/);
  assert.match(assertSameAndNamed([node, '--env-file=.env', 'app.js'], { cwd }).stdout, /\n77\n$/);
});

testEachNode('a Node that forbids addons is recorded, also with its calls, objects and heap', (node, major) => {
  const cwd = folderWith({ 'app.js': `${HOT} try { require('fs').writeFileSync('out', ''); } catch (error) { console.log(error.code); }` });
  const permission = major === 20 ? '--experimental-permission' : '--permission';
  for (const [flags, env] of [[['--no-addons']], [[permission, '--allow-fs-read=*']], [[], { NODE_OPTIONS: `"${permission}=true" --allow_fs_read=*` }]]) {
    const recording = assertSameAndNamed([node, ...flags, 'app.js'], { cwd, env, flags: ['--calls', '--allocs=4k', '--heap'] });
    assert.equal(recording.stdout, flags[0] === '--no-addons' ? '' : 'ERR_ACCESS_DENIED\n');
    assert.equal(recording.json('calls').rows.find(({ name }) => name === 'hot').calls, 1);
    assertAtLeast(recording.json('allocs').rows.length, 1, 'allocation sites');
    assertAtLeast(recording.json('heap').nodes, 10_000, 'objects in the snapshot');
  }
});

testEachNode('a child and a worker with an environment of their own are recorded, and see only that', (node) => {
  const cwd = folderWith({ 'app.js': `${HOT} ${SHOW}` });
  const child = assertSameAndNamed([node, '-e', 'child_process.execFileSync(process.execPath, ["app.js"], { env: { PATH: "/bin" }, stdio: "inherit" })'], { cwd });
  assert.match(child.stdout, /^\[\{"PATH":"\/bin"\},/);
  assertNamed(record([node, '-e', 'new worker_threads.Worker("./app.js", { env: {}, execArgv: [] })'], { cwd }), '--thread', 'worker 1');
});

testEachNode("Node's own start-up is sampled and named", (node) => {
  const recording = record(['bash', '--norc', '-c', 'TIMEFORMAT="%U %S"; time for i in {1..20}; do "$0" -e 0; done 2>&1', node]);
  const used = /^([\d.]+) ([\d.]+)$/m.exec(recording.stderr).slice(1).reduce((sum, seconds) => sum + seconds * 1e9, 0);
  const top = recording.top();
  // The rest is the kernel's work as each process ends, and that of our own threads.
  assertNear(top.total / used, 0.9, 0.1, 'the sampled share of the CPU time');
  assertAtLeast(1 - top.sum('self', (row) => row.kind === 'unknown') / top.total, 0.98, 'the named share');
  assert.ok(top.rows.some(({ file }) => file.startsWith('node:internal/process/pre_execution')));
  assertAtLeast(top.row('[process start-up]').self, 20 * 0.5e6);
  assert.doesNotMatch(recording.stderr, /in no sample|not recorded/);
});

testWith(crossEnv, 'cross-env', 'npm scripts that set NODE_OPTIONS are recorded, so a gate sees their slowdown', () => {
  const scripts = { shell: 'NODE_OPTIONS=--max-old-space-size=4096 node app.js', cross: `node "${crossEnv}" NODE_OPTIONS=--no-warnings node app.js`, npmrc: 'node app.js' };
  const cwd = folderWith({ 'package.json': JSON.stringify({ scripts }), '.npmrc': 'node-options=--no-deprecation\nupdate-notifier=false\n', 'app.js': `${HOT} for (let i = 0; i < process.env.MORE; i++) hot(); console.log(process.env.NODE_OPTIONS);` });
  const env = { PATH: `${path.dirname(node)}:${process.env.PATH}` };
  const [fast] = Object.keys(scripts).map((name) => assertSameAndNamed(['npm', 'run', '-s', name], { cwd, env }));
  const slow = record(['npm', 'run', '-s', 'shell'], { cwd, env: { ...env, MORE: '9' } });
  assert.equal(run([binary, 'diff', fast.file, slow.file, '--fail-above', '20']).status, 3);
});

testWith(tool('node24', 'node'), 'Node 24', 'a start-up snapshot is built unharmed, and a program that starts from one is named', () => {
  const cwd = folderWith({ 'entry.js': `require('v8').startupSnapshot.setDeserializeMainFunction(() => { ${HOT} console.log('ran'); });` });
  const command = [tool('node24', 'node'), '--snapshot-blob', 'app.blob'];
  assert.match(record([...command, '--build-snapshot', 'entry.js'], { cwd, flags: ['--calls', '--allocs', '--heap'] }).stderr, /builds a snapshot/);
  assert.equal(assertSameAndNamed(command, { cwd }).stdout, 'ran\n');
});

for (const name of ['execve', 'execv', 'execvp', 'execvpe', 'execl', 'execlp', 'execle', 'fexecve', 'execveat', 'vfork', 'posix_spawn', 'posix_spawnp', 'system', 'popen']) {
  test(`a child that ${name} starts with a cleared environment is recorded, and sees only that`, () => {
    const command = [host('spawner'), name, node, fileWith(`${SHOW} process.exitCode = 7;`, 'app.js')];
    const recording = record(command, { status: 7 });
    assert.equal(recording.stdout, run(command).stdout);
    assert.match(recording.stdout, /"ONLY":"this"/);
    assert.deepEqual(recording.json('info').processes.map(({ runtime }) => runtime), ['native', 'node']);
  });
}

const MONO_PARENT = `using System.Diagnostics; class Parent { static void Main(string[] words) {
  var start = new ProcessStartInfo(words[0], "app.js") { UseShellExecute = false }; start.EnvironmentVariables.Clear(); Process.Start(start).WaitForExit(); } }`;
const GJS_PARENT = 'const { GLib } = imports.gi; GLib.spawn_sync(null, [ARGV[0], "app.js"], [], 0, null);';
const DART_PARENT = "import 'dart:io'; void main(List<String> words) { Process.runSync(words[0], ['app.js'], includeParentEnvironment: false); }";

testWith(onPath('mcs') && gjs && dart, 'a runtime', 'Mono, gjs and Dart are followed through a cleared environment, as parents and as children', () => {
  const cwd = folderWith({ 'app.js': HOT, 'Parent.cs': MONO_PARENT, 'parent.js': GJS_PARENT, 'parent.dart': DART_PARENT });
  succeed(['mcs', 'Parent.cs'], { cwd });
  for (const parent of [[onPath('mono'), 'Parent.exe'], [gjs, 'parent.js'], [dart, 'parent.dart']]) {
    const recording = record(['env', '-i', ...parent, node], { cwd });
    assert.equal(recording.json('info').processes.length, 2);
    assertAtLeast(recording.top().row('hot').self, 30e6);
  }
  assert.equal(record(['env', '-i', onPath('mono'), assembly('Split'), '1']).top().rows[0].name, 'Split.Sixty');
});

test('the program sees its own environment, in its own order', () => {
  for (const env of [{}, { LD_PRELOAD: 'libm.so.6', ASAN_OPTIONS: 'detect_leaks=0' }, { LD_PRELOAD: '', ASAN_OPTIONS: '' }]) {
    for (const command of [['env'], ['sh', '-c', 'env'], ['env', '-i', 'env']]) assert.equal(record(command, { env, status: 125 }).stdout, succeed(command, { env }).stdout);
  }
  assert.match(record(['cat', '/proc/self/maps'], { env: { LD_PRELOAD: 'libresolv.so.2' } }).stdout, /libresolv/);
});

test('jitscope works from a folder whose path LD_PRELOAD cannot hold', () => {
  const folder = path.join(scratch(), 'a:b;$c');
  fs.mkdirSync(folder);
  succeed(['cp', '-a', path.join(build, 'bin'), path.join(build, 'lib'), folder]);
  const recording = new Recording();
  const { stderr } = succeed([path.join(folder, 'bin/jitscope'), 'record', '-o', recording.file, '--', 'env', '-i', node, '-e', HOT]);
  assertNamed(Object.assign(recording, { stderr }));
});

test('a child that cannot load the preload runs without a word from the loader', () => {
  const cwd = folderWith({ 'exit.s': '.globl _start\n_start: mov $1, %eax; mov $7, %ebx; int $0x80\n' });
  succeed(['sh', '-c', 'as --32 exit.s -o exit.o && ld -m elf_i386 exit.o -o small && chmod +x small'], { cwd });
  // Its loader would be the one to complain, so what counts is the environment that it gets.
  const traced = record(['strace', '-qqfv', '-e', 'trace=execve', 'sh', '-c', './small; PATH=. small; /bin/true'], { cwd, status: 125 }).stderr.split('\n');
  assert.deepEqual(traced.filter((line) => /execve\("(\.\/)?small|execve\("\/bin\/true/.test(line)).map((line) => line.includes('LD_PRELOAD')), [false, false, true]);

  const copy = scratch();
  succeed(['cp', '-a', path.join(build, 'bin'), path.join(build, 'lib'), copy]);
  const script = 'rm "$0/lib/jitscope/libjitscope-preload.so"; /bin/echo ran';
  const { status, stdout, stderr } = run([path.join(copy, 'bin/jitscope'), 'record', '-o', new Recording().file, '--', 'sh', '-c', script, copy]);
  assert.deepEqual([status, stdout, /ld\.so/.test(stderr)], [125, 'ran\n', false]);
});

function unrecordedMs(text, name, reason) {
  const found = new RegExp(`${name} used at least (\\d+) ms of CPU time and is not recorded: ${reason}`).exec(text);
  return Number(found?.[1] ?? assert.fail(text));
}

test('a static executable is named with its CPU time, as the command, as a child, and after an exec', () => {
  const busy = host('busy');
  for (const command of [[busy], [node, '-e', 'child_process.execFileSync(process.argv[1])', busy], [host('spawner'), 'posix_spawn', '/usr/bin/env', busy]]) {
    const recording = record(command, { status: command.length === 1 ? 125 : 0 });
    assertNear(unrecordedMs(recording.stderr, 'busy', 'it is a static executable'), 285, 35);
    assert.match(recording.json('info').warnings.join(), /busy used at least/);
  }
  const replaced = record(['env', 'MISCHIEF=exec-program', 'MISCHIEF_MS=200', `MISCHIEF_PROGRAM=${busy}`, `LD_PRELOAD=${host('libmischief.so')}`, node, '-e', 'for (;;);']);
  assertNear(unrecordedMs(replaced.stderr, 'busy', 'it is a static executable'), 285, 45);
});

test('what a static executable starts is recorded, and sees its own environment', () => {
  assertSameAndNamed([host('busy'), node, '-e', `${HOT} ${SHOW}`]);
});

test('a busy helper is named with the way to record it, and many short ones are summed', () => {
  const awk = path.basename(fs.realpathSync(onPath('awk')));
  const command = [node, '-e', 'child_process.execFileSync("awk", ["BEGIN { for (i = 0; i < 1e7; i++) x += i }"])'];
  assertAtLeast(unrecordedMs(record(command).stderr, awk, `it is a helper; add --program ${awk}`), 50);
  assert.doesNotMatch(record(command, { flags: ['--program', awk] }).stderr, /not recorded/);
  assert.match(record(['sh', '-c', '"$0" -e 0; for i in $(seq 1500); do /bin/true; done', node]).stderr, /of CPU time went to short processes that are not recorded/);
  assert.doesNotMatch(record(['sh', '-c', '"$0" "$1" 1; true', node, program('split.cjs')]).stderr, /not recorded/);
});
