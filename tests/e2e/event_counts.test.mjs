// Counts of events must not mislead: a sum over processes is no repeat, and "not recorded" is not "none".
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { inBrowser, inOne, testInBrowser } from './browser.mjs';
import { fileWith, fullTestWith, gjs, host, node, record, Recording, scratch, testWith, tool } from './harness.mjs';
import { pageOf } from './page.mjs';

// `once` is deoptimized once in each of six processes and isolates, and `often` so many times in the first.
const deopts = fileWith(
  `const { isMainThread, Worker } = require('worker_threads');
   function once(o) { return o.x; }
   function often(o) { return o.x + 1; }
   function surprise(f) { %PrepareFunctionForOptimization(f); %ClearFunctionFeedback(f); f({ x: 1 }); %OptimizeFunctionOnNextCall(f); f({ x: 1 }); f({ y: 1, x: 1 }); }
   surprise(once);
   for (let i = 0; i < process.argv[2]; i++) surprise(often);
   if (isMainThread && process.argv[2]) {
     for (let i = 0; i < 3; i++) new Worker(__filename);
     for (let i = 0; i < 2; i++) require('child_process').execFileSync(process.execPath, ['--allow-natives-syntax', __filename]);
   }`,
  'deopts.cjs',
);

testInBrowser('a deopt in each of many processes and isolates is no loop, and hides none', async () => {
  for (const repeats of [0, 5]) {
    const recording = record([node, '--allow-natives-syntax', deopts, String(repeats)]);
    const { rows } = recording.json('jit');
    const once = rows.find(({ name }) => name === 'once');
    assert.deepEqual([once.deopts, once.most_deopts_on_a_thread], [6, 1]);
    assert.match(recording.text('jit'), /6 on 6 threads +once /);
    const expected = repeats > 0 ? [[String(rows.find(({ name }) => name === 'often').deopts), 'often']] : [];
    const loopsIn = (text) => [...text.matchAll(/(\d+)[x×] *(\w+) was deoptimized/g)].map((match) => match.slice(1));
    assert.deepEqual(loopsIn(recording.text('top')), expected);
    await inBrowser(pageOf(recording), async (page) => {
      await page.getByRole('group', { name: 'Compiling' }).waitFor();
      const items = await page.getByRole('region', { name: 'Worth a look' }).getByRole('listitem').allTextContents();
      assert.deepEqual(loopsIn(items.join('\n')), expected);
    }, inOne);
  }
});

/** The kinds of events that `gc` and `jit` call not recorded, which must then have no count. */
function unrecordedIn(recording, ...flags) {
  const [gc, jit] = ['gc', 'jit'].map((report) => recording.json(report, ...flags));
  const kinds = Object.keys({ ...gc.not_recorded, ...jit.not_recorded });
  const counts = { collections: gc.recorded || null, compiles: jit.loads, deopts: jit.deopts, moves: jit.moves, evictions: jit.evictions };
  assert.deepEqual(Object.keys(counts).filter((kind) => counts[kind] === null), kinds);
  const text = recording.text('gc', ...flags) + recording.text('jit', ...flags);
  for (const kind of kinds) {
    assert.match(text, new RegExp(`^Not recorded in .*: .*${kind}`, 'm'));
    assert.doesNotMatch(text, kind === 'collections' ? /no garbage/i : new RegExp(`\\b0 ${kind}`));
  }
  return kinds;
}

const ALL = ['collections', 'compiles', 'deopts', 'moves', 'evictions'];

function foreign(...words) {
  const recording = record([host('perf_jit'), ...words], { cwd: scratch() });
  fs.rmSync(`/tmp/perf-${recording.json('info').processes[0].pid}.map`, { force: true });
  return recording;
}

test('a program without an adapter has only the events of its files for perf', () => {
  assert.deepEqual(unrecordedIn(foreign()), ALL);
  assert.deepEqual(unrecordedIn(foreign('map')), ['collections', 'deopts', 'moves', 'evictions']);
  const dumped = foreign('dump');
  assert.deepEqual(unrecordedIn(dumped), ['collections', 'deopts', 'moves']);
  assert.deepEqual(unrecordedIn(dumped, '--from', '1000s'), ['collections', 'deopts', 'moves']);

  const { loads, deopts, moves } = new Recording(fileWith('1000 10 first\n2000 10 second\n')).json('jit');
  assert.deepEqual([loads, deopts, moves], [2, null, null]);
});

test('none is still none, and a process that cannot report is named beside one that can', () => {
  const recording = record([node, '-e', 'child_process.spawnSync(process.argv[1])', host('perf_jit')], { flags: ['--program', 'perf_jit'], cwd: scratch() });
  const [parent, child] = recording.json('info').processes.map(({ pid }) => String(pid));
  assert.deepEqual(unrecordedIn(recording, '--pid', parent, '--from', '1000s'), []);
  assert.match(recording.text('gc', '--pid', parent, '--from', '1000s'), /no garbage collection/);
  assert.deepEqual(unrecordedIn(recording, '--pid', child), ALL);
  const { recorded, not_recorded: missing } = recording.json('gc');
  assert.deepEqual([recorded, missing], [true, { collections: [Number(child)] }]);
  assert.match(recording.text('jit'), new RegExp(`Not recorded in process ${child} `));
});

test('an adapter that has given up records no events', () => {
  assert.deepEqual(unrecordedIn(record([node, '--build-snapshot', fileWith('', 'entry.js')], { cwd: scratch() })), ALL);
});

testWith(gjs, 'gjs', 'SpiderMonkey does not tell where its code goes', () => {
  assert.deepEqual(unrecordedIn(record([gjs, '-c', 'for (const end = Date.now() + 200; Date.now() < end; );'])), ['moves', 'evictions']);
});

fullTestWith(tool('dart2', 'dart'), 'Dart 2', 'Dart 2 records no deopts', () => {
  assert.deepEqual(unrecordedIn(record([tool('dart2', 'dart'), fileWith('void main() {}', 'main.dart')])), ['deopts']);
});

fullTestWith(tool('node18', 'node'), 'Node 18', 'Node 18 records no deopts, which the page says too', () => {
  const recording = record([tool('node18', 'node'), '-e', '0']);
  assert.deepEqual(unrecordedIn(recording), ['deopts']);
  return inBrowser(pageOf(recording), async (page) => assert.match(await page.getByRole('group', { name: 'Compiling' }).textContent(), /\d compiles, deopts not recorded$/));
});
