// performance.mark and performance.measure as markers, and markers as the ends of a time range.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertNear, binary, node, program, record, run, scratch, shareOf, succeed, testEachNode } from './harness.mjs';

const timing = program('markers/timing.cjs');
const rowsOf = (recording, ...flags) => recording.json('markers', ...flags).rows;
const shareIn = (recording, name, ...flags) => shareOf(recording.stacks(...flags), (names) => names.includes(name));
const exported = (recording, format) => recording.text('export', '--format', format, '-o', '-');

let shared;
const sharedRecording = () => (shared ??= record([node, timing]));

testEachNode('marks and measures have the times that the program sees, in the main thread and in a worker', (each) => {
  for (const flags of [[], ['--calls']]) {
    const recording = record([each, timing], { flags });
    const threads = recording.stdout.trim().split('\n').map(JSON.parse);
    assert.deepEqual(threads.map(({ side }) => side), ['main', 'worker']);
    for (const { side, entries } of threads) {
      const rows = rowsOf(recording, '--thread', side);
      const origin = rows.find(({ name }) => name === `${side} since the origin`).start_ns;
      assert.deepEqual(rows.map(({ name }) => name).sort(), entries.map(({ name }) => name).sort());
      for (const { name, entryType, startTime, duration } of entries) {
        const row = rows.find((one) => one.name === name && Math.abs(one.start_ns - origin - startTime * 1e6) < 1000);
        assert.ok(row, `${name} does not start at ${startTime}`);
        if (entryType === 'mark') assert.equal(row.duration_ns, null);
        else assertNear(row.duration_ns, duration * 1e6, 1000, name);
      }
      // The samples are on the same clock.
      for (const [name, other] of [['first', 'second'], ['second', 'first']]) {
        const range = ['--thread', side, '--from', `${side} ${name}`, '--to', `${side} ${name}`];
        assertAtLeast(shareIn(recording, name, ...range), 0.7, name);
        assert.equal(shareIn(recording, other, ...range), 0);
      }
    }
  }
});

testEachNode('a program cannot tell that its marks are followed', (each) => {
  const command = [each, program('markers/watchful.cjs')];
  const recording = record(command);
  assert.equal(recording.stdout, succeed(command).stdout);
  assert.deepEqual(rowsOf(recording).map(({ name }) => name).sort(), ['converted', 'quiet', 'quiet too']);
});

test('odd times and names harm neither the recording nor its exports', () => {
  const recording = record([node, '-e', `
    performance.mark('far', { startTime: Date.now() });
    performance.mark('never', { startTime: Infinity });
    performance.measure('reversed', { start: 9, end: 4 });
    performance.measure('early', { end: 5, duration: 1e12 });
    performance.mark('é'.repeat(1e5));
    performance.mark('\\x1b[2J');`]);
  const rows = Object.fromEntries(rowsOf(recording).map((row) => [row.name, row]));
  assert.deepEqual(Object.keys(rows).sort(), ['\x1b[2J', 'early', 'far', 'reversed', 'é'.repeat(512)]);
  assertNear(rows.reversed.duration_ns, 5e6, 1000);
  assert.equal(rows.early.start_ns, 0);
  assertNear(rows.early.duration_ns, rows.reversed.start_ns + 1e6, 1000);
  assert.ok(recording.json('info').duration_ns < 600e9);
  assert.ok(JSON.parse(exported(recording, 'firefox')).meta.profilingEndTime < 600e3);
  const { stdout, stderr } = run([binary, 'markers', recording.file]);
  assert.match(stderr, /NaN or infinite/);
  assert.ok(!(stdout + run([binary, 'top', recording.file, '--to', 'x']).stderr).includes('\x1b'));
});

test('a name selects what its times do, in every report', () => {
  const recording = sharedRecording();
  const { start_ns, duration_ns } = rowsOf(recording).find(({ name }) => name === 'main first');
  const byTime = ['--from', `${start_ns}ns`, '--to', `${start_ns + duration_ns + 1}ns`];
  const reports = [['top', '--json'], ['jit', '--json'], ['gc', '--json'], ['markers', '--json'], ['info', '--json'], ['export', '--format', 'chrome', '-o', '-'], ['view', '-o', '-'], ['diff', recording.file, '--json']];
  for (const [command, ...flags] of reports) {
    const expected = recording.text(command, ...flags, ...byTime);
    assert.equal(recording.text(command, ...flags, '--from', 'main first', '--to', 'main first'), expected, command);
    assert.equal(recording.text(command, ...flags, '--from', 'main start', '--to', 'main middle'), expected, command);
  }
  assert.deepEqual(recording.json('top', '--from', 'main first', ...byTime.slice(2)), recording.json('top', ...byTime));
});

test('a name that repeats covers all its markers, and a number picks one', () => {
  const recording = sharedRecording();
  const rounds = (...flags) => rowsOf(recording, ...flags).filter(({ name }) => name === 'round').length;
  assert.equal(rounds('--from', 'round', '--to', 'round'), 6);
  assert.equal(rounds('--from', 'round#2', '--to', 'round#5'), 4);
  assert.match(succeed([binary, 'top', recording.file, '--from', 'round']).stderr, /6 markers named round, and --from takes the earliest start/);
  const range = ['--thread', 'worker', '--from', 'round#2', '--to', 'round#2'];
  assertAtLeast(shareIn(recording, 'second', ...range), 0.7);
  assert.equal(shareIn(recording, 'first', ...range), 0);
  assertAtLeast(shareIn(recording, 'first', '--thread', 'worker', '--from', 'main middle'), 0.2);
});

test('a wrong name is an error that lists the right ones', () => {
  const refusals = [
    [['--from', 'nope'], /--from nope is neither a time.* which has: .*main start, /],
    [['--to', 'round#7'], /numbered from 1 to 6/],
    [['--to', 'round#0'], /numbered from 1 to 6/],
    [['--from', 'main middle', '--to', 'main start'], /--from must be before --to/],
  ];
  for (const [flags, message] of refusals) {
    const { status, stderr } = run([binary, 'top', sharedRecording().file, ...flags]);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
  assert.match(run([binary, 'top', record([node, '-e', '0']).file, '--to', '2x']).stderr, /which has no markers/);
});

test('measures that overlap keep their durations in a Chrome trace', () => {
  const recording = sharedRecording();
  const events = JSON.parse(exported(recording, 'chrome')).traceEvents.filter(({ cat }) => cat === 'marker');
  assert.ok(events.some(({ ph }) => ph === 'b'));
  for (const { name, start_ns, duration_ns } of rowsOf(recording).filter((row) => row.duration_ns !== null)) {
    const event = events.find((one) => one.name === name && one.ph !== 'e' && Math.abs(one.ts - start_ns / 1e3) < 1);
    const duration = event.dur ?? events.find(({ ph, id }) => ph === 'e' && id === event.id).ts - event.ts;
    assertNear(duration, duration_ns / 1e3, 1, name);
  }
});

test('an export has no argument or password from a name, and no detail', () => {
  const script = path.join(scratch(), 'app.cjs');
  fs.writeFileSync(script, `performance.mark('job ' + process.argv[2], { detail: 'hunter' + 'three' }); performance.measure('GET https://me:hunter' + 'four@example.org/a?key=hunter' + 'five');`);
  const recording = record([node, script, 'hunter2-token']);
  assert.ok(rowsOf(recording).some(({ name }) => name === 'job hunter2-token'));
  for (const format of ['chrome', 'firefox']) {
    assert.match(exported(recording, format), /job …/);
    assert.doesNotMatch(exported(recording, format), /hunter/);
  }
});
