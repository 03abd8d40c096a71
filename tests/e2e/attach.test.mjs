// `record --pid` and `ps` on native programs and on JITs that write perf's files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { attach, cpuOf, detached, isSampled, procText, recordWork, startRecorder, startTarget } from './attach_harness.mjs';
import { assertAtLeast, assertCalls, assertNear, assertSplit, binary, eventually, host, node, Recording, run, scratch, shareOf, succeed } from './harness.mjs';

const target = host('attach_target');

test('a running native program gets a profile with the known shares, and runs on after Ctrl-C', async (context) => {
  const program = await startTarget(context, [target, 'split', 'answer']);
  const recording = await recordWork(program.pid, 1.5);
  assertSplit(recording);
  assertCalls(recording.stacks(), 'work', 'thirty');
  const { processes, warnings } = recording.json('info');
  assert.deepEqual(processes.map(({ pid, runtime, command }) => [pid, runtime, command]), [[program.pid, 'native', [target, 'split', 'answer']]]);
  assert.deepEqual(warnings, []);
  await detached(program.pid);
  assert.equal(await program.ask(), 'ok');
});

test('--wall shows waits that began before the attach', async (context) => {
  const program = await startTarget(context, [target, 'nanosleep=100000', 'epoll=100000', 'futex=100000', 'answer']);
  const stacks = (await attach(program.pid, ['--wall', '--duration', '0.5'])).stacks();
  for (const name of ['in_nanosleep', 'in_epoll', 'in_futex', 'answer']) assertNear(shareOf(stacks, (names) => names.includes(name)), 0.25, 0.08, name);
});

test('threads that start after the attach are sampled', async (context) => {
  const program = await startTarget(context, [target, 'threads=100', 'answer']);
  assertAtLeast(shareOf((await recordWork(program.pid, 0.6)).stacks(), (names) => names.includes('do_work')), 0.8);
});

for (const [kind, word, file] of [['perf map', 'jit=1', 'perf-PID.map'], ['jitdump', 'jit=2', 'jit-PID.dump']]) {
  test(`a ${kind} that was written long before the attach names the code`, async (context) => {
    const { pid } = await startTarget(context, [target, word]);
    const written = `/tmp/${file.replace('PID', pid)}`;
    context.signal.addEventListener('abort', () => fs.rmSync(written, { force: true }));
    await eventually(() => fs.existsSync(written) && Date.now() - fs.statSync(written).mtimeMs > 1200);
    const recording = await recordWork(pid, 0.2);
    assertAtLeast(recording.top().row('generated').self / recording.top().total, 0.95);
    assert.deepEqual(recording.json('info').warnings, []);
  });
}

test('a program whose file has been replaced keeps its names', async (context) => {
  const copy = path.join(scratch(), 'service');
  fs.copyFileSync(target, copy);
  const { pid } = await startTarget(context, [copy, 'split']);
  fs.rmSync(copy);
  fs.copyFileSync(host('busy'), copy);
  assert.equal((await recordWork(pid, 0.2)).top().rows[0].name, 'sixty');
});

test('the recording ends when the program exits, is killed or calls exec', async (context) => {
  const endings = [
    [(program) => program.child.stdin.end(), (info) => assert.deepEqual([info.complete, info.warnings], [true, []])],
    [(program) => program.child.kill('SIGKILL'), (info) => assert.equal(info.complete, false)],
    [(program) => program.child.stdin.write('exec\n'), (info) => assert.match(info.warnings.join(), /called exec/)],
  ];
  for (const [end, check] of endings) {
    const program = await startTarget(context, [target, 'split', 'answer']);
    const { finished } = startRecorder(program.pid);
    await eventually(() => isSampled(program.pid));
    end(program);
    const recording = await finished;
    assert.equal(recording.status, 0, recording.stderr);
    check(recording.json('info'));
  }
});

test('start and stop find the recorder by the pid of the process, and a second recorder is refused', async (context) => {
  const { pid } = await startTarget(context, [target, 'split']);
  const { child, finished } = startRecorder(pid, ['--paused']);
  await eventually(() => procText(pid, 'maps').includes('memfd:jitscope '));
  assert.equal(isSampled(pid), false);
  assert.match((await attach(pid, [], { status: 125 })).stderr, /it is being recorded already/);
  succeed([binary, 'start', `${pid}`]);
  await eventually(() => isSampled(pid));
  const start = cpuOf(pid);
  await eventually(() => cpuOf(pid) > start + 0.2);
  succeed([binary, 'stop', `${pid}`]);
  await eventually(() => !isSampled(pid));
  child.kill('SIGINT');
  assert.equal((await finished).top().rows[0].name, 'sixty');
});

test('ps lists processes with their runtimes, and leaves out those that cannot be attached to', () => {
  // In a pid namespace of its own, so that the list is known. Each program is up once it has printed a line.
  const script = `start() { mkfifo up; "$@" > up & read -r line < up; rm up; }
    start "$1" poll=100000
    start unshare --mount "$1" poll=200000
    start "$2" -e 'console.log("\x1b[2J"); setInterval(() => {}, 1000)'
    start "$1" poll=300000; kill -STOP $!; until grep -q stopped /proc/$!/status; do :; done
    "$0" ps --json; "$0" ps; exit`;
  const namespaces = ['--pid', '--mount-proc', '--kill-child', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
  const [json, ...text] = succeed(['unshare', ...namespaces, 'sh', '-c', script, binary, target, node], { cwd: scratch() }).stdout.split('\n');
  const { rows, forbidden } = JSON.parse(json);
  assert.deepEqual(rows.map(({ runtime, command, container, user }) => [runtime, command[1], container, user]), [
    ['node', '-e', false, 'root'],
    ['native', '-c', false, 'root'],
    ['native', 'poll=100000', false, 'root'],
    ['native', 'poll=200000', true, 'root'],
  ]);
  assert.equal(forbidden, 0);
  assert.match(text[1], new RegExp(`^ *${rows[0].pid} +node +root `));
  assert.ok(!text.join().includes('\x1b[2J'));
});

test('modes that need the start of the program are refused', async (context) => {
  const { pid } = await startTarget(context, [target, 'answer']);
  for (const [flags, message] of [[['--calls'], /calls cannot be traced/], [['--counts-only'], /calls cannot be traced/], [['--exact-lifetimes'], /every object's birth/], [['--', 'true'], /not both/], [['--program', 'x'], /one process/]]) {
    assert.match((await attach(pid, flags, { status: 2 })).stderr, message);
  }
  const snapshot = run([binary, 'snapshot', `${pid}`, '-o', new Recording().file]);
  assert.deepEqual([snapshot.status, /no runtime whose heap/.test(snapshot.stderr)], [1, true]);
  assert.ok(!procText(pid, 'maps').includes('jitscope:'));
});
