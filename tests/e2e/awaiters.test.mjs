// record --async: a stack continues through the async functions that await it.
import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { denos, quietVariables } from '../deno_and_bun/releases.mjs';
import { assertAtLeast, assertNear, compileDart, fileWith, gjs, node, program, record, testEachDart, testEachNode, testWith, totalOf } from './harness.mjs';

/** The share of `work` that each chain of the named functions has, outermost first. */
function chainsOf(stacks, names) {
  const working = stacks.filter((stack) => stack.names.includes('work'));
  const shares = new Map();
  for (const stack of working) {
    const chain = stack.names.filter((name) => names.includes(name)).join(' ');
    shares.set(chain, (shares.get(chain) ?? 0) + stack.ns / totalOf(working));
  }
  return shares;
}

/** `ways` has the chains from each route's callee down to the caller of `work`. */
function assertRoutes(stacks, ways, others = []) {
  const shares = chainsOf(stacks, ['heavy', 'light', ...others, ...ways.flatMap((way) => way.split(' '))]);
  const shareOf = (routes, some) => routes.flatMap((route) => some.map((way) => shares.get(`${route} ${way}`) ?? 0)).reduce((a, b) => a + b);
  assertAtLeast(shareOf(['heavy', 'light'], ways), 0.995, `the right chains, among ${JSON.stringify([...shares])},`);
  assertNear(shareOf(['heavy'], ways), 0.75, 0.03, 'the share of heavy');
  for (const way of ways) assertAtLeast(shareOf(['heavy', 'light'], [way]), 0.5 / ways.length, `the share of ${way}`);
}

const NODE_WAYS = ['direct helper', 'all helper', 'allSettled helper', 'race helper', 'callback', 'returned helper', 'rejected failing', 'iterated produce', 'shared helper'];

testEachNode('two routes that share a helper are told apart, in time and in allocations', (node) => {
  const recording = record([node, program('awaiters.mjs'), '2'], { flags: ['--async', '--allocs=256k', '--hz', '2000'] });
  assertRoutes(recording.stacks(), NODE_WAYS, ['latecomer']);
  assertRoutes(recording.stacks('--sample-index', 'alloc_space'), NODE_WAYS, ['latecomer']);
});

for (const { label, path: deno } of denos) {
  testWith(deno, label, `so they are in time, or a warning says that they are not, on ${label}`, () => {
    const recording = record([deno, 'run', '--allow-all', program('awaiters.mjs'), '2'], { flags: ['--async', '--hz', '2000'], env: quietVariables() });
    if (label === 'Deno 2.9.10') assert.match(recording.stderr, /stacks have no awaiters/);
    else assertRoutes(recording.stacks(), NODE_WAYS, ['latecomer']);
  });
}

const DART_WAYS = ['direct helper', 'all helper', 'record helper', 'limited helper', 'chained helper', 'returned helper', 'rejected failing', 'iterated produce'];

for (const kind of ['kernel', 'aot-snapshot']) {
  testEachDart(`two routes that share a helper are told apart, in a Dart ${kind}`, (dart) => {
    const file = compileDart(kind, 'awaiters', dart);
    const recording = record([kind === 'kernel' ? dart : path.join(path.dirname(dart), 'dartaotruntime'), file, '400'], { flags: ['--async', '--allocs', '--hz', '2000'] });
    assertRoutes(recording.stacks(), DART_WAYS);
    if (kind === 'kernel') assertRoutes(recording.stacks('--sample-index', 'alloc_space'), DART_WAYS);
  });
}

test('without --async, the callers end at the await', () => {
  assert.deepEqual([...chainsOf(record([node, program('awaiters.mjs'), '0.3']).stacks(), ['heavy', 'light']).keys()], ['']);
});

testEachNode('a blocking call has its awaiters under --wall, in a worker too', (node) => {
  const script = fileWith(`const { Worker, isMainThread } = require('node:worker_threads');
    function work() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300); }
    async function helper() { await null; work(); }
    async function route() { await helper(); }
    if (isMainThread) new Worker(__filename);
    route();`, 'blocked.cjs');
  const recording = record([node, script], { flags: ['--async', '--wall'] });
  const stacks = recording.stacks();
  assertAtLeast(chainsOf(stacks, ['route', 'helper']).get('route helper'), 0.99);
  assertAtLeast(totalOf(stacks.filter(({ names }) => names.includes('route'))), 450e6);
});

testEachNode('a chain that is too long to follow says so, and a cycle ends', (node) => {
  const script = fileWith(`function work() { for (const end = process.cpuUsage().user + 2e5; process.cpuUsage().user < end; ); }
    async function deep(depth) { await null; depth > 0 ? await deep(depth - 1) : work(); }
    async function route() { await deep(1000); cycle(); }
    function cycle() {
      let resolve;
      const ring = new Promise((given) => (resolve = given));
      ring.then(() => {}).then(resolve);
      (async () => { await null; work(); })().then(resolve);
    }
    route();`, 'long.cjs');
  const stacks = record([node, script], { flags: ['--async'] }).stacks();
  assertAtLeast(chainsOf(stacks, ['route', '[more awaiters]']).get('[more awaiters]'), 0.99);
});

testWith(gjs, 'gjs', 'a runtime without awaiters says so', () => {
  assert.match(record([gjs, '-c', 'print()'], { flags: ['--async'] }).stderr, /stacks have no awaiters/);
});
