// perf reads our jitdumps and perf maps, both the live ones and those that export makes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertNear, binary, host, lineOf, node, onPath, program, record, run, scratch, succeed, testWith } from './harness.mjs';

const source = program('moving.tiny');
const example = [host('example/tiny_jit'), source];
const PERF_RECORD = ['perf', 'record', '-k', 'mono', '-e', 'cpu-clock:u', '--no-buildid-cache'];
const canRecord = onPath('perf') && run([...PERF_RECORD, '-o', path.join(scratch(), 'probe'), 'true']).status === 0;
const testWithPerf = (name, body) => testWith(canRecord, 'a perf that may record', name, body);

/** Runs the example under both profilers at once. */
function underPerf(outputs, command = example) {
  const cwd = scratch();
  const options = { cwd, env: { HOME: cwd, JITSCOPE_PERF: outputs, JITDUMPDIR: cwd, DEBUGINFOD_URLS: '' } };
  const recording = record([...PERF_RECORD, ...command], options);
  const { pid } = recording.json('info').processes[0];
  const report = (input, key) => {
    const lines = succeed(['perf', 'report', '-i', input, '--stdio', '--sort', key, '-t', '|'], options).stdout.split('\n');
    const shares = {};
    for (const [share, name] of lines.filter((line) => /^ *\d/.test(line)).map((line) => line.split('|'))) {
      const bare = name.replace('[.]', '').trim().replace(/^0x[0-9a-f]+$/, 'unnamed');
      shares[bare] = (shares[bare] ?? 0) + parseFloat(share) / 100;
    }
    return shares;
  };
  const inject = () => succeed(['perf', 'inject', '--jit', '-i', 'perf.data', '-o', 'jit.data'], options);
  return { cwd, pid, recording, report, inject };
}

function assertNamesAll({ report, inject }) {
  inject();
  const shares = report('jit.data', 'symbol');
  // They do equal work, and one that took another's name would leave that with none.
  for (const name of ['first', 'second', 'late']) assertAtLeast(shares[name], 0.15, name);
  assertNear(shares.unnamed ?? 0, 0, 0.02, 'the unnamed share');
  assertAtLeast(report('jit.data', 'srcline')[`moving.tiny:${lineOf(source, 'hot line')}`], 0.95 * shares.late, 'the hot line');
}

testWithPerf('perf names moved functions and their lines from a live jitdump, and from an exported one', () => {
  const session = underPerf('jitdump');
  assertNamesAll(session);

  for (const file of fs.readdirSync(session.cwd)) if (/^jit/.test(file)) fs.rmSync(path.join(session.cwd, file));
  session.recording.text('export', '--format', 'jitdump', '-o', path.join(session.cwd, `jit-${session.pid}.dump`));
  assertNamesAll(session);
});

testWithPerf('perf names moved code from a live perf map, and from an exported one', (context) => {
  const file = path.join(scratch(), 'once.tiny');
  fs.writeFileSync(file, 'fn moved(n) { collect(); while n > 0 { n = n - 1; } } fn main() { moved(300000000); }');
  const { pid, recording, report } = underPerf('perf-map', [example[0], file]);
  const map = `/tmp/perf-${pid}.map`;
  context.after(() => fs.rmSync(map, { force: true }));
  assertAtLeast(report('perf.data', 'symbol').moved, 0.9);
  fs.rmSync(map);
  assertAtLeast(report('perf.data', 'symbol').unnamed, 0.9);
  recording.text('export', '--format', 'perf-map', '-o', map);
  assertAtLeast(report('perf.data', 'symbol').moved, 0.9);
});

test('an exported perf map says when addresses were reused', () => {
  assert.match(succeed([binary, 'export', record(example).file, '--format', 'perf-map', '-o', '-']).stderr, /ambiguous/);
});

test('JITSCOPE_PERF says what it cannot do, and the program runs on', () => {
  const small = [example[0], program('small.tiny')];
  const { stdout, stderr } = succeed(small, { env: { JITSCOPE_PERF: 'jitdump,dwarf', JITDUMPDIR: '/no/such/folder' } });
  assert.equal(stdout, '74\n');
  assert.match(stderr, /cannot open \/no\/such\/folder\/jit-\d+.dump: No such file/);
  assert.match(stderr, /takes perf-map and jitdump, not dwarf/);
});

test('a perf map of Node is exported for one process at a time', () => {
  const recording = record(['sh', '-c', '"$0" -e "(function marked() {})()"; "$0" -e 0', node]);
  const { status, stderr } = run([binary, 'export', recording.file, '--format', 'perf-map', '-o', '-']);
  assert.equal(status, 1);
  assert.match(stderr, /choose with --pid/);
  const { pid } = recording.json('info').processes[0];
  assert.match(recording.text('export', '--format', 'perf-map', '-o', '-', '--pid', String(pid)), / marked$/m);
});
