// Input at and past the documented limits, under a cap on memory and on CPU time.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';
import { binary, fileWith, run, scratch } from './harness.mjs';

const capped = (words, megabytes = 1024) => run(['sh', '-c', `ulimit -v ${megabytes * 1024}; ulimit -t 30; ulimit -s 8192; exec "$@"`, 'sh', binary, ...words]);

function assertRefused(words, cause, megabytes) {
  const { status, stderr } = capped(words, megabytes);
  assert.match(stderr, cause);
  assert.equal(status, 1);
}

function sparse(head, size) {
  const file = fileWith(head);
  fs.truncateSync(file, size);
  return file;
}

const nested = (depth) => `{"head":${'{"functionName":"f","children":['.repeat(depth - 1)}{"functionName":"leaf","hitCount":1}${']}'.repeat(depth - 1)}}`;
const collapsed = (depth) => `${'f;'.repeat(depth - 1)}leaf 1\n`;

test('a file above 2 GiB is refused unread', () => {
  assertRefused(['top', sparse('main;work 1\n', 3 * 2 ** 30)], /larger than 2 GiB/);
});

test('a file that the memory cannot hold is refused', () => {
  assertRefused(['top', sparse('main;work 1\n', 2 ** 30)], /not enough memory/, 512);
});

test('gzip that unpacks to 8 GiB is refused early, whatever it starts as', () => {
  const filler = zlib.gzipSync(Buffer.alloc(64 << 20, ' '));
  const bomb = (head) => fileWith(Buffer.concat([zlib.gzipSync(head), ...Array(128).fill(filler)]));
  for (const head of ['main;work 1\n', '{"nodes":[']) assertRefused(['top', bomb(head)], /unpacks to over 500 times its size/);
  assertRefused(['heap', bomb('{"snapshot":{"meta":{"node_fields":[')], /header is over 1 MiB/);
});

test('a stack of 100,000 frames goes through every report and export, and a deeper one is refused', () => {
  const output = path.join(scratch(), 'output');
  const exports = ['pprof', 'firefox', 'chrome', 'speedscope', 'cpuprofile', 'collapsed', 'svg'].map((format) => ['export', '--format', format, '-o', output]);
  for (const content of [nested, collapsed]) {
    const file = fileWith(content(100_000));
    assert.equal(JSON.parse(capped(['top', file, '--json']).stdout).rows[0].name, 'leaf');
    for (const words of [['top'], ['top', '--tree'], ['top', '--tree', '--json'], ['top', '--callers', 'leaf'], ['diff', file], ['view', '--no-open', '-o', output], ...exports]) {
      const { status, stderr } = capped([...words, file]);
      assert.equal(status, 0, `${words.join(' ')}\n${stderr}`);
    }
    assertRefused(['top', fileWith(content(100_001))], /more than 100000 frames/);
  }
});

test('the trees of a deep chain with a sample in each frame show their largest rows', () => {
  const ids = Array.from({ length: 50_000 }, (_, i) => i + 1);
  for (const nameOf of [(id) => `f${id}`, () => 'f']) {
    const nodes = ids.map((id) => ({ id, parent: id > 1 ? id - 1 : undefined, callFrame: { functionName: nameOf(id) } }));
    const file = fileWith(JSON.stringify({ nodes, samples: ids }));
    assert.match(capped(['top', file, '--callers', '.']).stdout, /Callers: .*\n(.*\n){81} +smaller rows are left out/);
    assert.equal(JSON.parse(capped(['top', file, '--callers', '.', '--json', '--limit', '3']).stdout).callers.length, 3);
    assert.equal(JSON.parse(capped(['top', file, '--tree', '--json']).stdout).tree.at(-1).depth, ids.length - 1);
  }
});

test('the svg of many deep stacks keeps the widest boxes, and marks the rest', () => {
  const deep = Array.from({ length: 100 }, (_, i) => `main;start${i};${'f;'.repeat(1000)}leaf 1\n`).join('');
  const svg = capped(['export', fileWith(`${deep}main;${'g;'.repeat(1000)}hot 100\n`), '--format', 'svg', '-o', '-']).stdout;
  const titles = [...svg.matchAll(/<g><title>(.*?)<\/title>/g)].map(([, title]) => title);
  assert.ok(titles.includes('hot (100, 50.00%)'));
  assert.deepEqual([titles.length, titles.filter((title) => title === '[more frames] (0.50%)').length], [30_100, 100]);
});

test('brackets that nest ten million deep get an error, and overflow no stack', () => {
  const brackets = '['.repeat(1e7);
  assertRefused(['top', fileWith(`{"nodes":${brackets}`)], /not valid JSON/);
  assertRefused(['heap', fileWith(`{"snapshot":{"other":[],"meta":{"node_fields":[],"more":${brackets}`)], /at byte \d+/);
});
