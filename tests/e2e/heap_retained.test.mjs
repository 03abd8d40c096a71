// Retained sizes and retaining paths in the harder cases.
import assert from 'node:assert/strict';
import path from 'node:path';
import { inBrowser, testInBrowser } from './browser.mjs';
import { assertAtLeast, assertNear, fileWith, gjs, nodes, program, record, scratch, testEachNode, testWith } from './harness.mjs';

const rowOf = (heap, type) => heap.json('heap').rows.find((row) => row.type === type);
const lastEdges = ({ path: steps }, count) => steps.slice(-count).map(({ edge }) => edge).join(' ');

for (const [label, needed, command] of [['Node', nodes[0].path, [nodes[0].path]], ['gjs', gjs, [gjs]]]) {
  testWith(needed, label, `paths are ranked by retained bytes and a dictionary is one, on ${label}`, () => {
    const recording = record([...command, program('heap_paths.js')], { flags: ['--heap'] });
    const why = (type) => recording.json('heap', '--why', type).rows;
    const [heaviest, ...lighter] = why('Image');
    assert.deepEqual([lastEdges(heaviest, 2), heaviest.count, lighter.map(({ count }) => count)], ['originals []', 2, [30, 20, 10]]);
    assertNear(heaviest.retained / 2.08e6, 1, 0.02, 'what the two retain');
    assert.deepEqual(why('Account').map((row) => [lastEdges(row, 2), row.count]), [['byName (key)', 300], ['byAddress (key)', 3], ['roles owner', 1], ['roles guest', 1]]);
  });
}

testInBrowser("the page has the terminal's paths, and its notes", () => {
  const script = `require(process.argv[1]); let data = new Array(4e6).fill(0.5); gc(); data = null;`;
  const recording = record([nodes[0].path, '--expose-gc', '-e', script, program('heap_paths.js')], { flags: ['--heap'] });
  const file = path.join(scratch(), 'page.html');
  recording.text('view', '-o', file, '--no-open');
  return inBrowser(file, async (page) => {
    await page.getByRole('button', { name: 'Heap', exact: true }).click();
    await page.getByRole('button', { name: 'Types' }).click();
    for (const type of ['Image', 'Account']) {
      await page.getByRole('searchbox').fill(type);
      await page.locator('aside h1').getByText(type, { exact: true }).waitFor();
      const shown = [...(await page.locator('aside').innerText()).matchAll(/([\d.]+ \w+) is retained by (\d+) of \d+, held like this/gi)].map((match) => match.slice(1).reverse().join().toLowerCase());
      const printed = [...recording.text('heap', '--why', type).matchAll(/^(\d+) of .*\(([\d.]+ \w+) retained/gm)].map((match) => match.slice(1).join().toLowerCase());
      assert.deepEqual([shown, shown.length], [printed, 3]);
    }
    assert.match(await page.locator('main').innerText(), /was alive earlier/);
  });
});

testEachNode("the snapshot at exit has a module's variables, although its last callback has run", (node) => {
  // A compile that is under way would hold the objects that it looks at.
  const command = [node, '--expose-gc', '--no-concurrent-recompilation', program('ended_module.cjs')];
  const recording = record(command, { flags: ['--heap', '--allocs'] });
  assert.equal(rowOf(recording, 'Entry')?.count, 5000);
  const edges = recording.json('heap', '--why', 'Entry').rows[0].path.map(({ edge }) => edge);
  assert.ok(edges.includes('(module scope at exit)') && edges.includes('cache'), edges.join());
  // Neither a call that has returned nor an old copy of a module comes back to life.
  assert.deepEqual([rowOf(recording, 'Temporary'), rowOf(recording, 'Reloaded').count], [undefined, 1]);
  // A module that is alive anyway still belongs to what holds it. Its string has two bytes for a character.
  assertNear(rowOf(recording, 'Exported').retained / (4 << 20), 1, 0.02, 'what the export retains');
  assert.doesNotMatch(recording.text('heap'), /--heap=SECONDS/);

  const late = record([...command, 'linger'], { flags: ['--heap'] });
  assert.equal(rowOf(late, 'Entry'), undefined, 'a running program must free what it would without us');
  assert.match(late.text('heap'), /variables of the main script were collected/);
});

testEachNode('a snapshot at exit says what the program had let go of, and what waits for a finalizer', (node) => {
  const script = fileWith(`let data = new Array(4e6).fill(0.5); gc(); data = null;
    class Due {}
    globalThis.registry = new FinalizationRegistry(() => {});
    for (let i = 0; i < 20; i++) (() => registry.register({}, new Due()))();
    process.exit();`, 'ends.js');
  const recording = record([node, '--expose-gc', script], { flags: ['--heap'] });
  const { peak, finalizing } = recording.json('heap');
  assert.equal(finalizing.find((row) => row.type === 'Due')?.count, 20);
  assertAtLeast(peak, 32e6, 'the peak');
  assert.match(recording.text('heap'), /\d MB was alive earlier in the run.*--heap=SECONDS/);
});

testWith(gjs, 'gjs', "an array retains the bytes that GLib has lent it, which the engine's count leaves out", () => {
  const script = 'globalThis.file = new (class File { bytes = new imports.gi.GLib.Bytes(new Uint8Array(8 << 20)).toArray(); })();';
  assertNear(rowOf(record([gjs, '-c', script], { flags: ['--heap'] }), 'File').retained / (8 << 20), 1, 0.02, 'what it retains');
});
