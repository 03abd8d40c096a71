// A leak is found wherever it is and whatever else is recorded, and no leak is ruled out without evidence.
import assert from 'node:assert/strict';
import test from 'node:test';
import { inBrowser, inOne, testInBrowser } from './browser.mjs';
import { assembly, assertAtLeast, assertNear, binary, dart, gjs, node, program, record, succeed, testEachMono, testEachNode, testWith } from './harness.mjs';

const allocs = '--allocs=16k';
const otherModes = [[], ['--heap'], ['--heap', '--wall', '--calls']];

function assertFound(command, flags, { type = 'Session', maker = 'open', count = 200_000, ...options } = {}) {
  const { rows } = record(command, { flags: [allocs, ...flags], ...options }).json('lifetimes', '--leaks');
  const leak = rows.find((row) => row.type === type) ?? assert.fail(`no ${type} with ${flags}, only ${rows.map((row) => row.type)}`);
  assert.equal(leak.name.split('.').at(-1), maker);
  assertNear(leak.alive / count, 1, 0.3, `the leaked objects over the truth, with ${flags},`);
}

const onNode = (path, ...words) => [path, '--expose-gc', program('sessions.js'), ...words];

testEachNode("a leak in a function's variables is found with other modes too", (path) => {
  for (const flags of otherModes) assertFound(onNode(path), flags);
});

testEachNode('a leak is found in a worker that has ended, and when the program exits or throws', (path) => {
  for (const flags of otherModes.slice(0, 2)) assertFound(onNode(path, 'worker'), flags);
  assertFound(onNode(path, 'exit'), ['--heap']);
  assertFound(onNode(path, 'throw'), ['--heap'], { status: 1 });
});

testEachNode('leaked Buffers count with their contents, also if there are only six', (path) => {
  assertFound(onNode(path, 'buffers'), [], { type: 'ArrayBuffer contents', maker: 'receive', count: 2000 });
  assertFound(onNode(path, 'huge'), [], { type: 'ArrayBuffer contents', maker: 'receive', count: 6 });
});

testWith(gjs, 'gjs', "a leak in a function's variables is found with other modes too, on gjs", () => {
  for (const flags of otherModes) assertFound([gjs, program('sessions.js')], flags);
});

testEachMono("a leak in a method's variables is found with other modes too", (mono) => {
  const command = [mono, assembly('Sessions')];
  for (const flags of otherModes) assertFound(command, flags);
});

testWith(dart, 'Dart', "a leak in a function's variables is found with a snapshot too, on Dart", () => {
  for (const flags of otherModes.slice(0, 2)) assertFound([dart, 'run', program('dart/sessions.dart')], flags);
});

function verdictOf(words, flags) {
  const recording = record(onNode(node, ...words), { flags });
  const { stdout, stderr } = succeed([binary, 'lifetimes', '--leaks', recording.file]);
  return { text: stdout + stderr, ...recording.json('lifetimes', '--leaks') };
}

test('an all-clear says what size of leak it rules out', () => {
  const { text, rows, rules_out_bytes } = verdictOf(['tight'], ['--allocs=32k']);
  assert.deepEqual([rows, rules_out_bytes], [[], 32 * 32768]);
  assert.match(text, /No site kept growing .* rules out a steady leak of 1\.0 MB or more/);
});

test('with too few samples there is no all-clear', () => {
  const { text, rows, rules_out_bytes, full_collections } = verdictOf([], ['--allocs=1g']);
  assert.deepEqual([rows, rules_out_bytes], [[], null]);
  assertAtLeast(full_collections, 5);
  assert.match(text, /Growth could not be judged[^]*full collections ran, but too few objects were sampled/);
});

test('the collection for a snapshot at exit gives no all-clear', () => {
  const { text, rules_out_bytes } = verdictOf(['calm'], [allocs, '--heap']);
  assert.equal(rules_out_bytes, null);
  assert.match(text, /no full collection ran before the program ended/);
});

testInBrowser('the page gives the verdict and the warning of the terminal', async () => {
  const recording = record(onNode(node, 'calm'), { flags: [allocs] });
  const file = `${recording.file}.html`;
  recording.text('view', '-o', file, '--no-open');
  await inBrowser(file, async (page) => {
    assert.match(await page.getByRole('region', { name: 'Growing sites' }).textContent(), /Growth could not be judged\..*no full collection ran/);
  }, inOne);
});
