// Objects belong to the function and line that make them, however the JIT has compiled those.
import assert from 'node:assert/strict';
import { assembly, assertAtLeast, assertNear, fullTestWith, lineOf, program, record, testEachDart, testEachMono, testEachNode, tool } from './harness.mjs';
import { testEachGjs } from './runtimes/spidermonkey.mjs';

const LEAST_SHARE = 0.95;
const sumOf = (rows, key = 'bytes') => rows.reduce((sum, row) => sum + row[key], 0);
const sitesOf = (command, interval = '8k') => record(command, { flags: [`--allocs=${interval}`] }).json('allocs', '--by', 'line').rows;

/** `makers` has the function that makes each type. A comment in `file` marks its line. */
function assertSites(rows, file, makers, { hasLines = true } = {}) {
  for (const [type, maker] of Object.entries(makers)) {
    const all = rows.filter((row) => row.type === type && row.file === file);
    const isRight = ({ name, line }) => name.split('.').at(-1) === maker && (!hasLines || line === lineOf(file, `// ${type}`));
    assertAtLeast(sumOf(all, 'samples'), 100, `samples of ${type}`);
    assertAtLeast(sumOf(all.filter(isRight)) / sumOf(all), LEAST_SHARE, `the share of ${type} from ${maker}, beside ${all.map(({ name, line }) => `${name}:${line}`)},`);
  }
}

const script = program('orders.js');
const makers = { Item: 'pick', Order: 'place', Receipt: 'confirm' };
const scriptMakers = { ...makers, Object: 'describe', Function: 'remind', Array: 'split', Address: 'route', Parcel: 'ship' };

testEachNode('inlined functions and constructors have their own objects and lines', (node, major) => {
  for (const flags of [[], ...(major >= 24 ? [['--max-opt=2'], ['--no-maglev']] : [])]) assertSites(sitesOf([node, ...flags, script]), script, scriptMakers);
});

testEachGjs('inlined functions have their own objects', ({ major, gjs }) => assertSites(sitesOf([gjs, script]), script, scriptMakers, { hasLines: major > 102 }));

testEachMono('small methods have their own objects and lines', (mono) => assertSites(sitesOf([mono, assembly('Orders')]), program('mono/Orders.cs'), makers));

testEachDart('inlined functions have their own objects and lines', (dart) => {
  const file = program('dart/orders.dart');
  assertSites(sitesOf([dart, 'run', file]), file, makers);
});

testEachNode("Acorn's objects come from the same lines with and without inlining", (node, major) => {
  const withoutInlining = ['--no-turbo-inlining', ...(major >= 24 ? ['--no-maglev-inlining'] : [])];
  const [inlined, apart] = [[], withoutInlining].map((flags) => Map.groupBy(sitesOf([node, ...flags, program('parse_often.cjs')], '4k'), ({ type }) => type));
  const sharesOf = (rows) => new Map([...Map.groupBy(rows, ({ name, line }) => `${name}:${line}`)].map(([site, same]) => [site, sumOf(same) / sumOf(rows)]));
  // With fewer samples than these, chance alone makes two runs differ by over 5%.
  const types = [...inlined].filter(([, rows]) => sumOf(rows, 'samples') > 400 * rows.length ** 0.75).map(([type]) => type);
  assertAtLeast(types.length, 4, `the number of types in ${types}`);
  for (const type of types) {
    const [ours, theirs] = [inlined, apart].map((byType) => sharesOf(byType.get(type)));
    assertAtLeast([...ours].reduce((sum, [site, share]) => sum + Math.min(share, theirs.get(site) ?? 0), 0), LEAST_SHARE, `the share of ${type} that agrees`);
  }
});

const buffers = program('buffers.js');

function assertContents(rows, functions) {
  for (const name of functions) assertNear(sumOf(rows.filter((row) => row.name === name)) / (128 << 20), 1, 0.1, `the bytes of ${name} over the truth`);
}

const nodeFunctions = ['typedArrays', 'arrayBuffers', 'zeroed', 'pooled', 'encoded', 'derived', 'read'];

testEachNode('the contents of every kind of buffer count once, for the function that asks for it', (node) => {
  const recording = record([node, buffers], { flags: ['--allocs=16k'] });
  const { rows } = recording.json('lifetimes', '--type', 'contents');
  assertContents(recording.json('allocs', '--type', 'contents').rows, nodeFunctions);
  const zeroed = rows.find(({ name }) => name === 'zeroed');
  assertAtLeast(zeroed.died_young / zeroed.count, 0.8, 'the share that died young');
  assert.deepEqual(recording.json('info').warnings, []);
});

for (const major of [18, 25]) {
  const node = tool(`node${major}`, 'node');
  fullTestWith(node, `Node ${major}`, `so they do on Node ${major}, where nothing is inlined`, () => assertContents(sitesOf([node, '--jitless', buffers], '16k').filter(({ type }) => type.includes('contents')), nodeFunctions));
}

testEachGjs('so they do', ({ gjs }) => assertContents(sitesOf([gjs, buffers], '16k'), ['typedArrays', 'arrayBuffers']));

testEachNode("the 64 KiB that Node borrows for each read from a socket are not the program's", (node) => {
  const { rows } = record([node, '--expose-gc', program('leaky_server.cjs'), 'tight'], { flags: ['--allocs=8k'] }).json('allocs', '--type', 'contents');
  assertNear(sumOf(rows) / 6000, 500, 490, 'the bytes of contents for each request');
});
