// The AOT runtime of each release of Dart, with the Sass compiler that ships it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertAtLeast, assertCalls, fileWith, record, root, shareOf, succeed, testWith, testsAll } from './harness.mjs';
import { assertLoggedPauses, changedCopy } from './dart_harness.mjs';

const STYLESHEET = `@function fib($n) { @if $n < 2 { @return $n; } @return fib($n - 1) + fib($n - 2); }
@for $i from 1 through 100 { .a-#{$i} { width: fib(15) * 1px; } }`;

const { dependencies, devDependencies } = JSON.parse(fs.readFileSync(path.join(root, 'tests/sass/package.json'), 'utf8'));
const folderOf = (release) => path.join(root, 'tests/sass/node_modules', release);

/** A length of 128 to 16,383 bytes as a varint, and then the bytes. */
const delimited = (bytes) => Buffer.concat([Buffer.from([128 | (bytes.length & 127), bytes.length >> 7]), bytes]);
const field = (number, bytes) => Buffer.concat([Buffer.from([(number << 3) | 2]), delimited(bytes)]);

/** The oldest release drops its answer if a pipe ends, so the input is a file, opened anew for each run. */
const from = (content) => () => ({ stdio: [fs.openSync(fileWith(content)), 'pipe', 'pipe'] });

function sassOf(release) {
  const folder = path.join(folderOf(release), 'dart-sass/src');
  if (fs.existsSync(folder)) return { runtime: path.join(folder, 'dart'), args: [path.join(folder, 'sass.snapshot'), '--stdin'], input: from(STYLESHEET) };
  // The oldest takes only a request of Sass's embedded protocol.
  const server = path.join(folderOf(release), 'dart-sass-embedded/src');
  return { runtime: path.join(server, 'dart'), args: [path.join(server, 'dart-sass-embedded.snapshot')], input: from(delimited(field(2, field(2, field(1, Buffer.from(STYLESHEET)))))) };
}

function assertNamed(recording) {
  const top = recording.top();
  assertAtLeast(top.tiers.aot / top.total, 0.4, 'the share of AOT code');
  const { file, kind } = top.row('_EvaluateVisitor.visitFunctionExpression');
  assert.deepEqual([file, kind], ['package:sass/src/visitor/evaluate.dart', 'managed']);
  assertCalls(recording.stacks(), 'start_thread', '_EvaluateVisitor.visitForRule', '_EvaluateVisitor.visitDeclaration', '_EvaluateVisitor.visitFunctionExpression');
  const lines = recording.top('--lines');
  const isManaged = (row) => row.kind === 'managed';
  assertAtLeast(lines.sum('self', (row) => isManaged(row) && row.line > 0) / lines.sum('self', isManaged), 0.7, 'the share with a line');
}

for (const release of Object.keys({ ...dependencies, ...(testsAll ? devDependencies : {}) })) {
  testWith(fs.existsSync(folderOf(release)), `tests/sass's ${release}`, `Sass has its names, lines, isolate and every collection, on ${release}`, () => {
    const { runtime, args, input } = sassOf(release);
    const recording = record([runtime, '--verbose_gc', ...args], input());
    assert.match(recording.stdout, /a-100 \{\s+width: 610px/);
    assert.equal(recording.stdout, succeed([runtime, ...args], input()).stdout);
    const { processes, warnings } = recording.json('info');
    assert.deepEqual([`${processes[0].runtime}-${processes[0].version}`.replace(/\.\d+$/, ''), warnings], [release, []]);
    assertNamed(recording);
    assertAtLeast(shareOf(recording.stacks(), (names) => names[0] === '[isolate main]'), 0.8, "the isolate's share");
    assertLoggedPauses(recording);
  });
}

const testChanged = (name, body) => testWith(fs.existsSync(folderOf('dart-3.14')), "tests/sass's dart-3.14", name, () => body(sassOf('dart-3.14')));
const NO_TIMELINE = ['timeline_streams', 'timeline_xxxxxxx'];

testChanged('start-up parameters that we do not know cost only the names of isolates', ({ runtime, args, input }) => {
  // The embedder sets the version to 11, and Dart_Initialize compares it.
  const next = changedCopy(runtime, [['c785f0feffff0b000000', 'c785f0feffff0c000000', 'hex'], ['833f0b75', '833f0c75', 'hex']]);
  const recording = record([next, '--verbose_gc', ...args], input());
  assert.match(recording.stderr, /Dart 3\.14\S* is not a version that we know, so its isolates are not named/);
  assertNamed(recording);
  assertLoggedPauses(recording);
});

testChanged("a runtime without a timeline has its collections from the VM's log", ({ runtime, args, input }) => {
  const recording = record([changedCopy(runtime, [NO_TIMELINE]), '--verbose_gc', ...args], input());
  assert.deepEqual(recording.json('info').warnings, []);
  assertLoggedPauses(recording);
});

testChanged('a runtime with neither has its names, and the reason for no collections', ({ runtime, args, input }) => {
  const recording = record([changedCopy(runtime, [NO_TIMELINE, ['[ %-13.13s', '( %-13.13s']]), ...args], input());
  assert.match(recording.stderr, /we did not find its collector, so the recording has no collections/);
  assert.equal(recording.json('gc').recorded, false);
  assertNamed(recording);
});
