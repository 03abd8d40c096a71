// An idle program is left asleep, and what it does after a long sleep is still recorded in full.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertAtLeast, assertNear, binary, eventually, fileWith, host, node, record, recordServer, succeed } from './harness.mjs';

/** How often the threads of a process that `matches` picks by name have gone to sleep. */
function sleepsOf(pid, matches) {
  const statuses = fs.readdirSync(`/proc/${pid}/task`).map((tid) => fs.readFileSync(`/proc/${pid}/task/${tid}/status`, 'utf8'));
  const own = statuses.filter((status) => matches(/Name:\s*(.*)/.exec(status)[1]));
  assertAtLeast(own.length, 2, 'the number of threads');
  return own.reduce((sum, status) => sum + Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(status)[1]), 0);
}

const CASES = { 'by default': [], 'with CPU timers': ['--sampler', 'timer'], 'with other modes': ['--allocs', '--calls', '--heap'], 'while paused': ['--paused'] };

test('an idle program and its recorder wake at most five times a second', { concurrency: true }, async (parent) => {
  await Promise.all(Object.entries(CASES).map(([name, flags]) => parent.test(name, async (context) => {
    const server = await recordServer(context, { flags });
    const sleeps = () => sleepsOf(server.pid, (thread) => thread.startsWith('jitscope')) + sleepsOf(server.recorder.pid, () => true);
    // The intervals grow for some seconds after the start, and V8 collects once more after eight.
    await sleep(10_000);
    const [before, start] = [sleeps(), performance.now()];
    await sleep(4000);
    const rate = (sleeps() - before) / ((performance.now() - start) / 1000);
    assert.ok(rate <= 5, `${rate} wake-ups a second`);
    assert.equal(await server.finish(), 0);
  })));
});

test('work after a sleep reaches the file while the program runs, and a kill loses none of its CPU time', async (context) => {
  const server = await recordServer(context);
  await sleep(3000);
  await server.work('first', 300);
  await eventually(() => server.top().rows.some((row) => row.name === 'first' && row.total > 250e6));
  await server.work('second', 150);
  process.kill(server.pid, 'SIGKILL');
  await server.exitStatus();
  assertNear(server.json('info').processes[0].cpu_ns / server.top().total, 1, 0.1, 'the CPU time over its samples');
});

test('a process that cannot be recorded is named, though it starts after a sleep', () => {
  const script = fileWith(`setTimeout(() => require('node:child_process').execFileSync(${JSON.stringify(host('busy'))}), 4200)`, 'late.cjs');
  assert.match(record([node, script]).stderr, /busy used at least \d+ ms of CPU time and is not recorded/);
});

test('a ring that is drained in time stays mostly out of memory', async (context) => {
  const server = await recordServer(context, { flags: ['--hz', '10000', '--buffer', '65536'] });
  await server.work('first', 3000);
  const ring = /memfd:jitscope[^]*?^Rss:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${server.pid}/smaps`, 'utf8'));
  succeed([binary, 'stop', server.pid]);
  assertAtLeast(server.top().samples, 15_000);
  assert.ok(Number(ring[1]) < 2048, `${ring[1]} kB of the ring are resident`);
});
