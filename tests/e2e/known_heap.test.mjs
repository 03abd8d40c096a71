// Snapshots of a known heap, on each runtime.
import assert from 'node:assert/strict';
import { assertAtLeast, binary, record, recordServer, succeed } from './harness.mjs';
import { assertKnownHeap, countOf, edgesOf } from './known_answers.mjs';
import { testEachRuntime } from './runtimes/index.mjs';

testEachRuntime('knownHeap', 'a snapshot at either kind of exit has the exact counts, and the field that holds them', ({ command, ...traits }) => {
  for (const ending of ['return', 'exit']) {
    const recording = record([...command(), ending], { flags: ['--heap'] });
    assertKnownHeap(recording, traits);
    assert.deepEqual(recording.json('info').snapshots.map(({ failure }) => failure), [null]);
  }
});

testEachRuntime('knownHeap', 'snapshots on demand of an idle program show what grew, and what holds it', async ({ command }, context) => {
  const server = await recordServer(context, { command: [...command(), 'serve'] });
  succeed([binary, 'snapshot', `${server.pid}`]);
  assert.equal(countOf(server, 'Session'), 1234);
  await server.work('grow', 0);
  succeed([binary, 'snapshot', `${server.recorder.pid}`]);
  assert.equal(await server.finish(), 0);
  assert.deepEqual([countOf(server, 'Session'), countOf(server, 'Session', '--snapshot', '1')], [2234, 1234]);
  const grown = server.json('diff').rows.find(({ type }) => type === 'Session');
  assert.equal(grown.count_change, 1000);
  assert.ok(edgesOf(grown).includes('forgotten'));
  // In reverse, the largest change is a loss, and a short table must still show it.
  const largest = server.json('diff').rows[0].type;
  const shrunk = server.text('diff', '--snapshots', '2,1', '--limit', '3').split('\n');
  assert.ok(shrunk.some((line) => /^ *-/.test(line) && line.endsWith(`  ${largest}`)), shrunk.join('\n'));
});

// The engine's own count says what was freed.
testEachRuntime('dropped', 'each holder retains what dropping it frees, within 2%', async ({ command, waiting }, context) => {
  const server = await recordServer(context, { command: command() });
  succeed([binary, 'snapshot', `${server.pid}`]);
  server.recorder.stdin.write('drop\n');
  const freed = Object.entries(JSON.parse(await server.nextLine()));
  assert.equal(await server.finish(), 0);
  const { rows, finalizing } = server.json('heap');
  const results = freed.map(([type, bytes]) => ({ type, freed: bytes, retained: rows.find((row) => row.type === type)?.retained ?? 0 }));
  assertAtLeast(results.length, 8, 'holders');
  assert.deepEqual(results.filter((each) => each.freed < 4e6 || Math.abs(each.retained / each.freed - 1) > 0.02), []);

  if (!waiting) return;
  const [type, count, isAmongLargest = type === 'Resource'] = waiting;
  assert.equal(finalizing.find((row) => row.type === type)?.count, count, 'objects that wait for finalizers');
  if (isAmongLargest) assert.match(server.text('heap'), /Another [\d.]+ \w+ in \d+ objects is dead, and waits for finalizers to run: .*50 Resource/);
});
