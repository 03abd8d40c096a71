// Exact lifetimes on Node.
import assert from 'node:assert/strict';
import path from 'node:path';
import { assertAtLeast, fileWith, fullTestWith, nodes, program, record, root, succeed, testEachNode } from './harness.mjs';
import { assertBoundedLifetimes, assertKnownLifetimes, objectsOf, verified } from './traced_heap.mjs';

const known = (node) => [node, '--expose-gc', program('known_lifetimes.js')];
const traced = (node, ...words) => [node, '--expose-gc', program('traced.cjs'), ...words];
const flags = ['--exact-lifetimes'];
const TURNED_OFF = /compilers \(Sparkplug, Maglev, TurboFan\).*concurrent and incremental collection.*escape analysis/;

testEachNode('objects die when the program drops them', (node) => {
  assert.equal(assertKnownLifetimes(known(node)).length, 22);
  assert.deepEqual(assertKnownLifetimes(traced(node, 'handles')), ['request']);
});

testEachNode('=EVERY keeps within its bound', (node) => {
  assertBoundedLifetimes(known(node));
  assert.equal(verified(traced(node, 'survivors'), { flags: ['--exact-lifetimes=1000'] }).stdout, '4999950000\n');
});

testEachNode('the trace agrees with the collector on objects that change in place, and says what was off', (node) => {
  const command = traced(node, 'shapes');
  const recording = verified(command);
  assert.equal(recording.stdout, succeed(command).stdout);
  const { warnings } = recording.json('info');
  assert.equal(warnings.length, 1, warnings.join('\n'));
  assert.match(warnings[0], TURNED_OFF);
});

testEachNode('a traced program behaves as always', (node) => {
  const command = traced(node, 'systemCalls,others,signals,limits,coverage');
  const { stdout, stderr } = record(command, { flags });
  assert.equal(stdout, succeed(command).stdout);
  assert.match(stderr, /leave out the objects of worker threads/);
  assert.doesNotMatch(stderr, /ends early/);
  record(traced(node, 'crash'), { flags, status: 139 });
});

testEachNode('what is reachable when the program ends is alive', (node) => {
  for (const end of ['early', 'late']) {
    const objects = objectsOf(record(traced(node, 'exit', end), { flags }), 'Kept');
    assert.deepEqual(objects.slice(-2).map(({ died }) => died === null), [true, false]);
  }
});

testEachNode('what defeats the tracer is named, and the program goes on', (node, major) => {
  for (const [command, reason] of [
    [traced(node, 'optimise'), /ends early: the program has turned on a compiler/],
    ...(major >= 26 ? [[traced(node, 'switchStacks'), /ends early: WebAssembly code runs on a stack of its own/]] : []),
  ]) {
    const { stdout, stderr } = record(command, { flags });
    assert.equal(stdout, succeed(command).stdout);
    assert.match(stderr, reason);
  }
});

testEachNode('a trace goes with calls and a heap snapshot, and the program outlives --duration', (node) => {
  assertAtLeast(verified(traced(node, 'exit'), { flags: ['--heap', '--calls'] }).json('heap').nodes, 100);
  assert.equal(record(traced(node, 'outlast'), { flags: [...flags, '--duration', '1s'] }).stdout, 'unharmed\n');
});

for (const node of nodes) {
  fullTestWith(node.path, node.label, `the trace of tsc agrees with full marks, on ${node.label}`, () => {
    const source = fileWith('export const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);', 'sum.ts');
    const { verification } = verified([node.path, path.join(root, 'node_modules/typescript/lib/_tsc.js'), '--lib', 'es5', '--noEmit', source], { cwd: path.dirname(source) });
    assertAtLeast(verification.checked, 100_000);
  });
}
