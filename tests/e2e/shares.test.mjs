// Shares of time agree with the program's own clock where that is hardest.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import { assertAtLeast, assertNear, host, node, program, record, succeed, testEachNode } from './harness.mjs';

const sum = (values) => values.reduce((total, value) => total + value, 0);

test('--wall gives waits of 0.1 ms their share, on the main thread and in a worker', (context) => {
  const recording = record([node, program('short_waits.cjs'), '10000'], { flags: ['--wall'] });
  const threads = recording.stdout.trim().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual(threads.map(({ thread }) => thread).sort(), ['main', 'worker']);
  const names = Object.keys(threads[0].took);
  for (const { thread, took } of threads) {
    const own = recording.top('--thread', thread);
    assertNear(sum(names.map((name) => own.row(name).total / 1e6)) / sum(Object.values(took)), 1, 0.1, `sampled over measured time in ${thread}`);
  }
  const top = recording.top();
  const sampled = names.map((name) => top.row(name).total);
  const measured = names.map((name) => sum(threads.map(({ took }) => took[name])));
  names.forEach((name, i) => {
    const [actual, expected] = [sampled, measured].map((times) => (100 * times[i]) / sum(times));
    context.diagnostic(`${name}: ${actual.toFixed(1)}% for ${expected.toFixed(1)}%`);
    assertNear(actual, expected, 3, name);
  });
});

test('a program gets on when a walk of its stack takes longer than the sampling interval', () => {
  const top = record([node, '--no-opt', program('deep.cjs'), '3000'], { flags: ['--hz', '10000'] }).top();
  assertAtLeast(top.row('[jitscope]').total, top.row('bottom').total / 2, 'the time of the walks');
  assertAtLeast(top.row('bottom').total, 10e6, "the program's time");
});

test('CPU timers get a 60/30/10 split within 3 points on a CPU that has four busy threads', (context) => {
  const cpu = /Cpus_allowed_list:.*?(\d+)\n/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1];
  const pinned = ['taskset', '-c', cpu];
  for (let i = 0; i < 3; i++) {
    const rival = spawn(pinned[0], [...pinned.slice(1), 'timeout', '120', 'sh', '-c', 'while :; do :; done'], { stdio: 'ignore' });
    context.after(() => rival.kill());
  }
  // Only the program's main thread is bound to that CPU, and ours are not.
  const script = `child_process.execSync('taskset -pc ${cpu} ' + process.pid); process.argv.push(1, 6); require(process.argv[1])`;
  const recording = record([node, '-e', script, program('split.cjs')], { flags: ['--sampler', 'timer'] });
  const top = recording.top('--focus', '^(sixty|thirty|ten)$');
  for (const [name, share] of [['sixty', 60], ['thirty', 30], ['ten', 10]]) assertNear((100 * top.row(name).total) / top.total, share, 3, name);
  assertAtLeast(top.samples, top.total / 10e6, 'samples');
});

test('--wall makes no call that a sandbox ends the program for', () => {
  const recording = record([node, program('short_waits.cjs'), '200'], { flags: ['--wall'], prefix: [host('without_perf'), 'kill'] });
  assertAtLeast(recording.top().row('longWait').total, 20e6);
});

testEachNode("what V8 does for our code listener is our time, and not the compiler's", (path) => {
  const recording = record([path, '-e', 'for (let i = 0; i < 10000; i++) eval(`(function f${i}() {})`)()']);
  const { tiers, total } = recording.top('--focus', 'IsolateAgent::on_code_event');
  assertAtLeast(total, 10e6, "the listener's time");
  assert.equal(tiers.profiler, total);
});

const FEW_DESCRIPTORS = ['sh', '-c', 'ulimit -n 40; exec "$@"', 'sh'];

function recordCrowd(prefix, ourDescriptors) {
  const command = [...FEW_DESCRIPTORS, host('native_host'), 'crowd'];
  const recording = record(command, { prefix });
  const [files, share] = JSON.parse(recording.stdout);
  assertNear(files, JSON.parse(succeed(command).stdout)[0], ourDescriptors, 'the files that the program can open');
  const { threads, total } = recording.top('--focus', '^host::work$');
  assertNear(threads.find(({ pid, tid }) => pid === tid).total / total, share, 0.06, "the main thread's share");
  assert.doesNotMatch(recording.json('info').warnings.join(), /not sampled/);
  return recording;
}

test('threads that get no descriptor for a perf event are sampled by timers', () => {
  assert.match(recordCrowd([], 0).json('info').sampler, /cpu_timer/);
});

test("perf events take none of the program's descriptors where we have no table of our own", () => {
  // The socket to the recorder, /proc/loadavg, and up to two for a moment while /proc is read.
  recordCrowd([host('without_perf'), 'allow'], 4);
});

test("the time to free a process's memory is in its profile", () => {
  const exitOf = (megabytes) => {
    const { rows } = record([node, '-e', `globalThis.kept = Buffer.alloc(${megabytes} * 2 ** 20, 1); process.exit()`]).top();
    return sum(rows.filter(({ name }) => name === '[process exit]').map(({ self }) => self));
  };
  assertAtLeast(exitOf(1000), Math.max(2 * exitOf(1), 1), 'the exit of a large process');
});
