// examples/tiny_jit, whose programs have known counts.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertNear, binary, host, lineOf, node, program, record, Recording, run, scratch, shareOf, succeed } from './harness.mjs';

const tinyJit = host('example/tiny_jit');
const small = [tinyJit, program('small.tiny')];
const counts = (recording, ...flags) => Object.fromEntries(recording.json('calls', ...flags).rows.map((row) => [row.name, row.calls]));

const OUTPUT = '22938602\n10390800\n';
const FIB_CALLS = 2 * 1346269 - 1; // fib(30) makes 2 fib(31) - 1.
const COUNTS = { main: 1, collatz: 1, round: 12, fib: 12 * FIB_CALLS, count_primes: 12, is_prime: 12 * 399998 };

test('samples keep their names and lines while code moves and is freed', () => {
  const recording = record([tinyJit]);
  assert.equal(recording.stdout, OUTPUT);
  const top = recording.top();
  assertAtLeast(top.sum('self', ({ name }) => name in COUNTS) / top.total, 0.97);
  assertAtLeast(top.row('main').total / top.total, 0.97);
  assert.deepEqual([top.row('is_prime').file, top.row('is_prime').line], ['demo.tiny', 6]);
  assertAtLeast(recording.json('jit').moves, 50);
  assert.equal(recording.json('gc').rows.length, 12);
  assert.deepEqual(recording.json('markers').rows.map(({ name, detail }) => [name, detail]), [['run', 'main']]);
  assert.match(recording.text('markers'), /run +main +main/);
});

test('--calls counts exactly, its times agree with the samples, and stacks stay whole', () => {
  const recording = record([tinyJit], { flags: ['--calls'] });
  assert.equal(recording.stdout, OUTPUT);
  assert.deepEqual(counts(recording), COUNTS);
  assert.ok(fs.statSync(recording.file).size < 500e3);

  const calls = recording.json('calls');
  const row = (name) => calls.rows.find((each) => each.name === name);
  const links = (list) => Object.fromEntries(list.map((link) => [link.name, link.calls]));
  assert.deepEqual([calls.unwound, calls.unmatched, calls.untimed], [0, 0, 0]);
  assert.deepEqual(links(row('fib').callers), { round: 12, fib: COUNTS.fib - 12 });
  assert.deepEqual(links(row('round').callees), { fib: 12, count_primes: 12 });
  assertNear(calls.total_ns / row('main').total_ns, 1, 0.001);

  // The samples are of CPU time, which a busy machine makes less than the calls' elapsed time. They include
  // the cost of tracing.
  const top = recording.top();
  for (const [name, traced] of [['fib', COUNTS.fib], ['count_primes', COUNTS.is_prime]]) {
    assertAtLeast((row(name).total_ns + traced * calls.cost_ns) / top.row(name).total, 0.9, name);
  }
  assert.ok(row('main').total_ns <= recording.json('info').duration_ns);

  const isWhole = (names) => /^_start;.*;enter;main;(collatz|round)/.test(names.join(';')) && !/round;is_prime/.test(names.join(';'));
  assertAtLeast(shareOf(recording.stacks('--focus', 'fib|prime|collatz|jitscope_(on_exit|exit|entry)'), isWhole), 0.995);
  assert.match(recording.text('calls', '--callers', 'is_prime'), /4,799,976 +count_primes/);
});

test('--calls takes globs, a clock and a pause, and reports take a focus', () => {
  assert.deepEqual(counts(record(small, { flags: ['--calls=leaf,main'] })), { main: 1, leaf: 4 });
  const recording = record(small, { flags: ['--calls=*.tiny', '--calls=!leaf', '--calls-clock', 'system'] });
  assert.equal(recording.stdout, '74\n');
  assert.deepEqual([counts(recording), recording.json('calls').clock], [{ main: 1, twice: 2 }, 'system']);
  assert.deepEqual(counts(recording, '--focus', 'tw'), { twice: 2 });
  assert.deepEqual(counts(record(small, { flags: ['--calls', '--paused'] })), {});
  assert.match(record(small, { flags: ['--calls=nothing'] }).stderr, /no calls were traced: nothing that matches/);
});

test('--calls-timeline keeps each call, also more than its buffer holds', () => {
  const { timeline } = record(small, { flags: ['--calls-timeline'] }).json('calls', '--timeline');
  assert.equal(timeline.map(({ name, depth }) => depth + name).join(' '), '0main 1twice 2leaf 2leaf 1twice 2leaf 2leaf');

  const file = path.join(scratch(), 'many.tiny');
  fs.writeFileSync(file, 'fn leaf() { } fn main() { while i < 2000000 { leaf(); i = i + 1; } }');
  const many = record([tinyJit, file], { flags: ['--calls-timeline'] });
  const { produced, written, lost } = many.json('info').counters.call_events;
  assert.deepEqual([produced, counts(many).leaf], [4000002, 2000000]);
  // Only a recorder that got no CPU for a quarter of a second loses any.
  assertAtLeast(written, produced / 2);
  assert.match(many.text('calls', '--timeline'), lost === 0 ? /^2,000,001 calls on the timeline/ : /calls on the timeline/);
});

test('a report that lacks its data names the flag, and a runtime without calls says so', () => {
  const fails = (recording, flags, pattern) => {
    const { status, stderr } = run([binary, 'calls', recording.file, ...flags]);
    assert.equal(status, 1);
    assert.match(stderr, pattern);
  };
  fails(record(small), [], /record --calls`/);
  fails(record(small, { flags: ['--calls'] }), ['--timeline'], /record --calls-timeline`/);
  assert.match(record([node, '-e', '0'], { flags: ['--calls'] }).stderr, /the runtime does not report them/);
});

test('the example records itself, and says why if it cannot', () => {
  const cwd = scratch();
  succeed([tinyJit, '--record', small[1]], { cwd });
  assert.deepEqual(counts(new Recording(path.join(cwd, 'profile.jitscope'))), { main: 1, twice: 2, leaf: 4 });
  assert.match(run([tinyJit, '--record', small[1]], { cwd: '/proc' }).stderr, /cannot open profile.jitscope/);
});

test('the example names the line of a mistake', () => {
  const file = path.join(scratch(), 'bad.tiny');
  for (const [source, message] of [['fn main() {\r\n  x = ;\r\n}', /line 2: expected a name/], ['fn main() {\n\n  f(1); }', /line 3: no function f/], ['', /no main/]]) {
    fs.writeFileSync(file, source);
    const { status, stderr } = run([tinyJit, file]);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});

test('the hot line of a function that has moved is its own', () => {
  const file = program('moving.tiny');
  const [row] = record([tinyJit, file]).top('--lines', '--focus', '^late$').rows;
  assert.deepEqual([row.name, row.line], ['late', lineOf(file, 'hot line')]);
});
