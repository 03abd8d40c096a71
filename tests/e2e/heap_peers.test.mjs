// DevTools and memlab must agree with `heap`, on V8's own snapshot and on an exported one.
import assert from 'node:assert/strict';
import path from 'node:path';
import { heapPeers, writeShopSnapshot } from '../../bench/heap_peers.mjs';
import { Recording, assembly, assertNear, onPath, record, scratch, succeed, testWith, tool } from './harness.mjs';

const node24 = tool('node24', 'node');

function assertPeersAgree(heap, file, type, tolerance) {
  const { nodes, total, rows } = heap.json('heap');
  for (const [name, command] of Object.entries(heapPeers(node24, scratch()))) {
    const theirs = JSON.parse(succeed([...command, file, type]).stdout.trim().split('\n').at(-1));
    assert.deepEqual([theirs.nodes, theirs.total], [nodes, total], name);
    assertNear(theirs.retained / rows.find((row) => row.type === type).retained, 1, tolerance, `${type} in ${name}`);
  }
}

testWith(node24, 'Node 24', "retained sizes in V8's snapshot are those of DevTools and memlab", () => {
  const file = path.join(scratch(), 'shop.heapsnapshot');
  writeShopSnapshot(node24, file, 20_000);
  assertPeersAgree(new Recording(file), file, 'Sessions', 0.001);
});

testWith(node24 && onPath('mcs'), 'Node 24 or Mono', "Mono's heap opens in DevTools and memlab, and in `heap` again", () => {
  const recording = record(['mono', assembly('KnownHeap'), 'return'], { flags: ['--heap'] });
  const file = path.join(scratch(), 'mono.heapsnapshot');
  recording.text('export', '--format', 'heapsnapshot', '-o', file);
  assertPeersAgree(recording, file, 'Registry', 0);
  const named = (heap) => heap.json('heap').rows.filter(({ type }) => !/string/i.test(type));
  assert.deepEqual(named(new Recording(file)), named(recording));
});
