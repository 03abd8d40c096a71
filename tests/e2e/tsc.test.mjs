import assert from 'node:assert/strict';
import path from 'node:path';
import { assertAtLeast, lineOf, record, root, shareOf, testEachNode } from './harness.mjs';

const STACKLESS = ['[process start-up]', '[jitscope]', '[kernel]', '[process exit]'];

testEachNode('on tsc, 99% of leaves are named and 99% of main-thread stacks reach the root', (node) => {
  const recording = record([node, path.join(root, 'bench/workloads/tsc.cjs')]);
  assert.equal(recording.stdout, '0 errors\n');
  const top = recording.top();
  assertAtLeast(1 - top.sum('self', (row) => row.kind === 'unknown') / top.total, 0.99, 'the share of named leaves');
  const main = recording.stacks('--thread', 'main').filter(({ names }) => !STACKLESS.includes(names[0]));
  assertAtLeast(shareOf(main, (names) => names[0] === '_start' && names.includes('node::Start')), 0.99, 'the share of whole stacks');
  assertAtLeast(shareOf(main, (names) => !names.includes('[unknown]')), 0.99, 'the share of stacks with every frame named');
  assertAtLeast(recording.top('--focus', 'compiler::|maglev::').threads.length, 2, 'threads that compile');

  const library = path.join(root, 'node_modules/typescript/lib/typescript.js');
  const row = top.row('checkSourceElementWorker');
  assert.deepEqual([row.file, row.line], [library, lineOf(library, 'function checkSourceElementWorker(')]);
  assert.match(recording.text('top').split('\n').slice(0, 24).join('\n'), /% +\w+ +typescript\/lib\/typescript\.js:\d+/);
});
