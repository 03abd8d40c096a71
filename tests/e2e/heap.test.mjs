// When snapshots are taken, and the engines' own snapshot files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { startTarget } from './attach_harness.mjs';
import { Recording, assembly, assertAtLeast, binary, dart, eventually, host, javaClass, node, onPath, program, record, recordServer, run, scratch, succeed, testEachJava, testEachMono, testEachNode, testWith } from './harness.mjs';
import { assertKnownHeap, countOf } from './known_answers.mjs';

const script = program('known_heap.cjs');

testEachMono('snapshots that are due while Mono shuts down let it end, and use up no thread ids', (mono) => {
  const slowExit = assembly('SlowExit');
  for (const ending of ['return', 'exit']) {
    const recording = record([mono, slowExit, ending], { flags: ['--heap=5ms'] });
    assert.equal(recording.stdout, succeed([mono, slowExit, ending]).stdout);
    assertAtLeast(recording.json('info').snapshots.length, 2, 'snapshots');
  }
});

testEachNode("a worker has snapshots of its own, and the main thread's comes first", (runtime) => {
  const recording = record([runtime, script, 'worker'], { flags: ['--heap'] });
  assert.deepEqual([countOf(recording, 'InWorker'), countOf(recording, 'InWorker', '--thread', 'worker')], [0, 77]);
});

testWith(onPath('npm'), 'npm', "the program's heap comes before its launcher's", () => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, 'package.json'), JSON.stringify({ scripts: { test: `node "${script}"` } }));
  const recording = record(['npm', 'test', '--offline', '--no-update-notifier'], { flags: ['--heap'], cwd });
  assert.equal(recording.json('info').snapshots.length, 2);
  assert.equal(countOf(recording, 'Session'), 1234);
});

test('periodic snapshots come while the program waits, through the smallest buffer', async (context) => {
  const server = await recordServer(context, { command: [node, script, 'serve'], flags: ['--heap=50ms', '--buffer', '16'] });
  await eventually(() => server.json('info').snapshots.filter(({ failure }) => failure === null).length >= 2);
  assert.equal(await server.finish(), 0);
  assertKnownHeap(server);
});

test('a snapshot that would exhaust memory is left out, with a warning', () => {
  const command = ['sh', '-c', 'ulimit -d 900000; exec "$0" -e "globalThis.kept = Array.from({ length: 12 }, () => new Array(1e6).fill(0))"', node];
  const recording = record(command, { flags: ['--heap'] });
  assert.match(recording.stderr, /would take about \d+ MB of memory, and \d+ MB are free; `record --force-heap`/);
  assert.match(run([binary, 'heap', recording.file]).stderr, /snapshot 1 of 1 .* is missing/);
  const forced = record(command, { flags: ['--heap', '--force-heap'] });
  assert.match(forced.stderr, /^jitscope: warning: a heap snapshot may exhaust memory/);
  assertAtLeast(forced.json('heap').total, 96e6);
});

test('a program that makes no snapshots says so', async (context) => {
  assert.match(record([host('c_api')], { flags: ['--heap'] }).stderr, /there is no heap snapshot/);
  const { status, stderr } = run([binary, 'heap', record([node, '-e', '0']).file]);
  assert.equal(status, 1);
  assert.match(stderr, /record --heap/);
  const server = await recordServer(context, { command: ['sh', '-c', 'echo $$; read line; true'] });
  assert.match(run([binary, 'snapshot', `${server.pid}`]).stderr, /no runtime there can make a heap snapshot/);
  assert.equal(await server.finish(), 125);
});

testWith(dart, 'Dart', "Dart's own snapshot file opens", () => {
  const file = path.join(scratch(), 'dart.heap');
  succeed([dart, 'run', program('dart/known_heap.dart'), 'write', file]);
  assertKnownHeap(new Recording(file));
});

testEachJava("the JVM's own dump opens, plain or gzipped, and has the sizes of the JVM's histogram in each layout", async (runtime, context) => {
  const hasCompactHeaders = run([runtime, '-XX:+UseCompactObjectHeaders', '-version']).status === 0;
  for (const [option, ...dumpOptions] of [['-XX:+UseCompressedOops'], ['-XX:-UseCompressedOops', '-gz=1'], ...(hasCompactHeaders ? [['-XX:+UseCompactObjectHeaders']] : [])]) {
    const { pid } = await startTarget(context, [runtime, option, ...javaClass('KnownHeap'), 'serve']);
    const jcmd = (...words) => succeed([path.join(path.dirname(runtime), 'jcmd'), `${pid}`, ...words], { env: { JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1' } }).stdout;
    const heap = new Recording(path.join(scratch(), 'java.hprof'));
    jcmd('GC.heap_dump', ...dumpOptions, `"${heap.file}"`);
    assertKnownHeap(heap, { hasEphemerons: false, referenceSize: 4 });
    const histogram = jcmd('GC.class_histogram');
    for (const { type, count, self } of heap.json('heap').rows.filter((row) => /^(Session|Registry|Key|Holder)$/.test(row.type))) assert.match(histogram, new RegExp(` ${count} +${self} +${type}\n`));
    assert.equal(heap.json('heap', '--strings', '--limit', '10000').strings.find(({ text }) => text === 'αβ 😀').count, 2);
    assert.match(heap.text('diff', heap.file), /have the same/);
    assert.match(heap.text('view', '-o', '-'), /<html/);
  }
});

test("V8's own file opens plain, gzipped, piped and rewritten by other tools, and the text reports name the leak", () => {
  const file = path.join(scratch(), 'a heap');
  succeed([node, '-e', 'require(process.argv[1]); v8.writeHeapSnapshot(process.argv[2])', script, file]);
  const heap = new Recording(file);
  assertKnownHeap(heap);
  const expected = heap.text('heap', '--json');
  assert.equal(succeed(['sh', '-c', 'gzip -1 <"$1" | "$0" heap - --json', binary, file]).stdout, expected);
  const sorted = Object.fromEntries(Object.entries(JSON.parse(fs.readFileSync(file, 'utf8'))).sort());
  const other = new Recording(`${file}.json`);
  fs.writeFileSync(other.file, `\ufeff${JSON.stringify(sorted, null, '\t').replaceAll('\n', '\r\n')}`);
  assert.equal(other.text('heap', '--json'), expected);

  assert.match(heap.text('heap', '--limit', '100'), /\d+\.\d% .* 1,234 +Session\n/);
  assert.match(heap.text('heap', '--tree'), /100\.0% .*\(root\)\n[^]* {2}Registry\n/);
  assert.match(heap.text('heap', '--strings'), /1,234 .* one of many\n/);
  const why = heap.text('heap', '--why', 'Session');
  assert.match(why, /^1,234 of 1,234 Session[^]*registry +Registry\n +forgotten +Array\n +\[\] +Session\n/);
  assert.match(heap.text('heap', '--why', /@\d+/.exec(why)[0]), /forgotten +Array @\d+\n +\[\d+\] +Session @\d+\n/);
  assert.match(run([binary, 'heap', file, '--why', 'sessio']).stderr, /no type sessio; it has: .*Session/);
  assert.match(heap.text('diff', other.file), /have the same/);
});

testEachNode('an object with a key from 2^31 up does not keep its snapshot from being read', (node) => {
  const recording = record([node, '-e', 'globalThis.cards = { 4111111111: new (class Card {})() }'], { flags: ['--heap'] });
  assert.equal(recording.json('heap').rows.find(({ type }) => type === 'Card').count, 1);
});
