// What a process around the library can do to it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertNear, host, record, Recording, shareOf, succeed } from './harness.mjs';

const staticHost = (...words) => [host('static_host'), ...words];
const traced = (words, options) => record(staticHost(...words), { flags: ['--calls'], ...options });
const counts = (recording) => Object.fromEntries(recording.json('calls').rows.map((row) => [row.name, row.calls]));

for (const [ending, status] of [['_exit', 0], ['kill', 137], ['exec', 0]]) {
  test(`counts are exact, and the open call is timed, after ${ending}`, () => {
    const [row] = traced(['die', ending], { status }).json('calls').rows;
    assert.equal(row.calls, 1000);
    assertAtLeast(row.total_ns, 49e6);
    assert.ok(row.total_ns < 2e9, 'the call went on after the exec');
  });
}

test('the child of a fork returns through diverted frames, and can record itself', () => {
  const child = new Recording();
  const parent = traced(['forking', child.file]);
  assert.equal(parent.stdout, '0 0');
  assert.deepEqual([counts(parent), counts(child)], [{ generated: 101 }, { generated: 7 }]);
});

test('a call in a signal handler is counted, or else counted as lost', () => {
  const recording = traced(['signals']);
  const { produced, written, lost } = recording.json('info').counters.calls;
  assert.deepEqual([produced, written], [Number(recording.stdout), counts(recording).generated]);
  assertAtLeast(lost, 1);
  assert.match(recording.json('info').warnings.join(), /calls were not counted/);
});

test('a static and a shared copy of the library act as one', () => {
  const recording = traced(['plugin', host('libplugin.so')]);
  assert.equal(recording.stdout, '0');
  assert.deepEqual(recording.json('info').processes.map(({ runtime }) => runtime), ['static']);
  const row = recording.json('calls').rows.find(({ name }) => name === 'in plugin');
  assert.deepEqual(row.callers.map(({ name, calls }) => [name, calls]), [['generated', 1]]);
});

test('the stack of a waiting thread is walked through diverted returns', () => {
  const stacks = traced(['waiting'], { flags: ['--calls', '--wall'] }).stacks('--focus', 'sleep');
  assertAtLeast(shareOf(stacks, (names) => names[0] === '_start' && names.includes('generated')), 0.99);
});

test('a host records itself with a pause, and the file is finished at exit', () => {
  const recording = new Recording();
  fs.writeFileSync(recording.file, 'earlier');
  assert.equal(succeed(staticHost('pausing', recording.file)).stdout, '0 0 0');
  const top = recording.top();
  for (const name of ['host::before_pause', 'host::after_pause']) assertNear(top.row(name).total / 1e6, 150, 30, name);
  assert.ok(!top.rows.some(({ name }) => name === 'host::in_pause'));
  assertAtLeast(top.row('generated').total / top.total, 0.95);
  const info = recording.json('info');
  assert.deepEqual([info.complete, info.processes[0].ending, info.processes[0].runtime], [true, 'exited', 'static']);
  assert.equal(fs.statSync(recording.file).mode & 0o777, 0o600);
  assert.equal(fs.readFileSync(`${recording.file}.old`, 'utf8'), 'earlier');
});

test('under record, a host that starts a recording joins that one instead', () => {
  const own = new Recording();
  const recording = record(staticHost('pausing', own.file));
  assert.equal(recording.stdout, '5 5 5');
  assertAtLeast(recording.top().row('host::in_pause').total, 100e6);
  assert.deepEqual(fs.readdirSync(path.dirname(own.file)), []);
});

test('a recording does not write into a file that has taken its descriptor', () => {
  assert.match(succeed(staticHost('closing', new Recording().file)).stdout, /^0 4 0 cannot write .*: Bad file descriptor$/);
});

test('our threads do not keep a process alive that records itself', () => {
  const recording = new Recording();
  succeed(staticHost('main-exits-first', recording.file));
  assert.deepEqual([counts(recording), recording.json('info').complete], [{ generated: 5 }, true]);
});
