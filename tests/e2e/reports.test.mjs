import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Recording, assertAtLeast, binary, fileWith, node, program, record, root, run, scratch, succeed } from './harness.mjs';

const split = record([node, '--no-turbo-inlining', program('split.cjs'), '6']);
const reports = ['top', 'jit', 'gc', 'info'];

test('the flat table, the tiers, the threads and the tree add up to one total', () => {
  const top = split.top('--tree');
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  assert.equal(top.unit, 'ns');
  assert.equal(top.sum('self', () => true), top.total);
  assert.equal(sum(Object.values(top.tiers)), top.total);
  assert.equal(sum(top.threads.map(({ total }) => total)), top.total);
  assert.equal(sum(top.tree.map(({ self }) => self)), top.total);
  assert.equal(sum(top.tree.filter(({ depth }) => depth === 0).map(({ total }) => total)), top.total);
  assert.equal(split.top('--to', '0.5').total + split.top('--from', '0.5').total, top.total);
  assert.equal(split.top('--focus', '^ten$').total, top.row('ten').total);
  assert.equal(split.top('--limit', '2').rows.length, 2);
});

test('the text reports lead with the hottest function', () => {
  assert.match(split.text('top'), /own +time +self +total +function +where\n.*% +sixty +\S*split\.cjs:5\n.*thirty/);
  assert.match(split.text('top', '--tree'), /burn .*\n.*├ sixty.*\n.*├ thirty/);
  assert.match(split.text('top', '--callers', '^ten$'), /% +ten .*\n.*burn +\S*burn\.cjs/);
  assert.match(split.text('top', '--tree', '--native'), /node::Start/);
  assert.match(split.text('top', '--from', '1000'), /No samples/);
  const { callers } = split.top('--callers', '^ten$');
  assert.deepEqual([callers[0].name, callers[0].total], ['ten', split.top().row('ten').total]);
});

test('names stay text in JSON, on the terminal and in collapsed stacks', () => {
  const recording = record([node, program('names.mjs')]);
  const top = recording.top();
  for (const name of ['two words', 'semi;colon', 'back\\slash', 'new\nline', '</script>', '\x1b[31mred', '日本😀']) top.row(name);
  assert.match(top.rows.find(({ name }) => name.startsWith('lone')).name, /^lone\ufffd+$/);
  for (const text of [recording.text('top', '--limit', '100'), recording.text('top', '--tree', '--limit', '500'), recording.text('jit', '--limit', '9999')]) {
    assert.ok(!text.includes('\x1b'));
    assert.match(text, /new\\nline/);
  }
  const seen = new Set(recording.stacks().flatMap(({ names }) => names));
  for (const name of ['two words', 'semi:colon', 'new\\nline']) assert.ok(seen.has(name), name);
});

test('a cut file shows what is whole, and says that it is cut', () => {
  const whole = fs.readFileSync(split.file);
  for (const size of [16, 30, whole.length >> 1, whole.length - 1]) {
    const cut = new Recording(fileWith(whole.subarray(0, size)));
    assert.match(succeed([binary, 'top', cut.file]).stderr, new RegExp(`cut at byte ${size}`));
    assert.equal(cut.json('info').complete, false);
  }
  assert.equal(new Recording(fileWith(whole.subarray(0, -1))).top().rows[0].name, 'sixty');
});

test('a damaged chunk is named, and the chunks around it are shown', () => {
  const bytes = fs.readFileSync(split.file);
  const chunk = bytes.lastIndexOf('JSCK', bytes.lastIndexOf('JSCK') - 1);
  bytes[chunk + 40] ^= 0xff;
  const damaged = new Recording(fileWith(bytes));
  assert.match(succeed([binary, 'top', damaged.file]).stderr, new RegExp(`chunk at byte ${chunk} is damaged`));
  assert.equal(damaged.json('info').complete, false);
  assertAtLeast(damaged.top().samples / split.top().samples, 0.5);
  assert.ok(damaged.top().samples < split.top().samples);
});

test('what is not a recording gets exit status 1 and the cause', () => {
  const newer = fs.readFileSync(split.file);
  newer[12] = 99;
  const inputs = [
    [fileWith('{"nodes":[]}'), /not a jitscope recording/],
    [fileWith(''), /is empty/],
    [fileWith(newer.subarray(0, 5)), /cut at byte 5/],
    [fileWith(newer), /format version 99/],
    [scratch(), /is a folder/],
    [path.join(scratch(), 'missing'), /No such file/],
  ];
  for (const [file, cause] of inputs) {
    for (const command of reports) {
      const { status, stdout, stderr } = run([binary, command, file]);
      assert.deepEqual([status, stdout, stderr.includes(file)], [1, '', true]);
      assert.match(stderr, cause);
    }
  }
});

test('a selection or a process that does not exist gets exit status 1', () => {
  const cases = [
    [['top', split.file, '--pid', '1'], /no process 1; it has: \d+/],
    [['top', split.file, '--thread', 'nope'], /no thread nope; it has: .*main/],
    [['top', split.file, '--callers', 'nope'], /no sampled function matches/],
    [['export', split.file, '--format', 'pprof', '-o', split.file], /the recording itself/],
    [['stop', '2147483647'], /no process/],
    [['start', `${process.pid}`], /not being recorded/],
  ];
  for (const [args, cause] of cases) {
    const { status, stderr } = run([binary, ...args]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
});

test('bad usage gets exit status 2 and names the option', () => {
  const cases = [
    [[], /Usage/],
    [['tpo'], /tpo/],
    [['record'], /needs a command/],
    [['record', '--hz', '0', '--', 'true'], /--hz/],
    [['record', '--duration', 'soon', '--', 'true'], /--duration/],
    [['record', '--allocs=0', '--', 'true'], /--allocs.* from 1 to 1073741824 bytes/],
    [['record', '--allocs=', '--', 'true'], /--allocs.* from 1 to/],
    [['record', '--allocs=2g', '--', 'true'], /--allocs.* from 1 to/],
    [['record', '--allocs=often', '--', 'true'], /--allocs.* from 1 to/],
    [['record', '--alloc-probability', '1.5', '--', 'true'], /--alloc-probability.* from 0 to 1/],
    [['record', '--alloc-probability', '-0.1', '--', 'true'], /--alloc-probability.* from 0 to 1/],
    [['record', '--alloc-probability=nan', '--', 'true'], /--alloc-probability.* from 0 to 1/],
    [['record', '--allocs', '--alloc-probability', '0.1', '--', 'true'], /excludes/],
    [['record', '--heap=0', '--', 'true'], /--heap.*more than 0/],
    [['allocs', '--by', 'colour'], /--by/],
    [['top', '--focus', '('], /--focus/],
    [['top', '--from', '2', '--to', '1'], /--from/],
    [['export', '--format', 'gif', '-o', 'x'], /pprof,otlp,firefox,collapsed/],
  ];
  for (const [args, cause] of cases) {
    const { status, stderr } = run([binary, ...args], { cwd: scratch() });
    assert.equal(status, 2, args.join(' '));
    assert.match(stderr, cause);
  }
});

test('doctor records a test run, and says when Node is missing', () => {
  assert.match(succeed([binary, 'doctor'], { env: { PATH: path.dirname(node) } }).stdout, /ok +node +\d+\.\d+.*samples/);
  assert.match(succeed([binary, 'doctor'], { env: { PATH: scratch() } }).stdout, /missing +node/);
});

// Later versions may add keys, but not change these.
function assertIncludes(actual, wanted, where) {
  if (typeof wanted !== 'object' || wanted === null) return assert.equal(actual, wanted, where);
  if (Array.isArray(wanted)) assert.equal(actual.length, wanted.length, where);
  for (const key of Object.keys(wanted)) assertIncludes(actual?.[key], wanted[key], `${where}.${key}`);
}

function fixture(name) {
  const file = path.join(root, 'tests/fixtures', name);
  return { recording: new Recording(`${file}.jitscope`), expected: JSON.parse(fs.readFileSync(`${file}.json`, 'utf8')) };
}

test('a version 1 recording opens whole', () => {
  const { recording, expected } = fixture('version-1');
  for (const command of reports) assertIncludes(recording.json(command, '--limit', '3'), expected[command], command);
});

test('a version 1 recording with calls and markers opens whole', () => {
  const { recording, expected } = fixture('version-1-calls');
  assertIncludes(recording.json('calls', '--timeline'), expected.calls, 'calls');
  assertIncludes(recording.json('markers'), expected.markers, 'markers');
  assert.deepEqual(recording.json('info').warnings, []);
});

test('a version 1 recording with durations, untraced code and globs opens whole', () => {
  const { recording, expected } = fixture('version-1-durations');
  assertIncludes(recording.json('calls', '--timeline'), expected.calls, 'calls');
  assert.deepEqual(recording.json('info').warnings, expected.warnings);
});

test('a version 1 recording with labels, binaries and objects opens whole', () => {
  const { recording, expected } = fixture('version-1-objects');
  for (const command of ['top', 'allocs', 'lifetimes']) assertIncludes(recording.json(command, '--limit', '3'), expected[command], command);
  assert.deepEqual(recording.json('info').warnings, []);
});

test('a version 1 recording with a heap trace and a snapshot opens whole', () => {
  const { recording, expected } = fixture('version-1-heap');
  for (const command of ['lifetimes', 'heap']) assertIncludes(recording.json(command, '--limit', '3'), expected[command], command);
  assert.deepEqual(recording.json('info').warnings, []);
});

test('a version 1 series with code from a jitdump opens whole, and so does its last file alone', () => {
  const [first, last] = [1, 2].map((part) => path.join(root, `tests/fixtures/version-1-series.00000${part}.jitscope`));
  const figures = (top) => [top.samples, top.row('first').self, top.row('second').self];
  assert.deepEqual(figures(new Recording(first).top(last)), [58, 187283084, 99993700]);
  assert.deepEqual(figures(new Recording(last).top()), [28, 40018044, 99993700]);
});

test('a version 2 recording of two processes opens whole', () => {
  const { recording, expected } = fixture('version-2');
  assertIncludes(recording.json('top', '--limit', '4'), expected.top, 'top');
  assertIncludes(recording.json('top', '--limit', '4', '--tree', '--from', '0.1', '--to', '0.3'), expected.part, 'a part');
  assert.deepEqual(recording.json('info').warnings, []);
});
