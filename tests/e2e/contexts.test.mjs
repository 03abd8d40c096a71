// --calls traces code in the contexts of node:vm, and so under Jest and Vitest.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { fileWith, program, record, scratch, succeed, testEachNode } from './harness.mjs';

const modes = [['--calls'], ['--calls', '--counts-only']];

function recordUnchanged(command, flags) {
  const recording = record(command, { flags });
  assert.equal(recording.stdout, succeed(command).stdout);
  return recording.json('calls');
}

testEachNode('each way to run code in node:vm is counted exactly', (node) => {
  for (const flags of modes) {
    const { rows, untraced, unwound, unmatched } = recordUnchanged([node, '--experimental-vm-modules', program('calls/contexts.cjs')], flags);
    const counts = {};
    for (const { name, calls } of rows) if (/\d$/.test(name)) counts[name] = (counts[name] ?? 0) + calls;
    const names = ['shared900000', 'here7', 'fresh5', 'plain2', 'wrapped4', 'moved1', 'made6', 'nameless1', 'steps2', 'waits3', 'top1', 'nested8'];
    assert.deepEqual(counts, Object.fromEntries(names.map((name) => [name, Number(/\d+/.exec(name))])));
    const placesIn = (file) => rows.filter((row) => row.file === file).map(({ line, column }) => [line, column]);
    assert.deepEqual([placesIn('/wrapped.js'), placesIn('/moved.js')], [[[1, 20]], [[11, 118]]]);
    assert.deepEqual([untraced.map(({ file }) => file), unwound, unmatched], [['/extended.js'], 0, 0]);
  }
});

testEachNode('neither code in a context nor its host can tell', (node) => {
  for (const flags of modes) {
    const { rows, untraced } = recordUnchanged([node, program('calls/watchful.cjs')], flags);
    assert.deepEqual([untraced, rows.find(({ file, name }) => file === '/thrown.js' && name === 'g').calls], [[], 1]);
  }
});

testEachNode('a code cache is accepted, and has no hooks', (node) => {
  const command = (action, file) => [node, '--experimental-vm-modules', program('calls/cached.cjs'), action, file];
  const [plain, traced] = ['plain', 'traced'].map((name) => path.join(scratch(), name));
  succeed(command('make', plain));
  const expected = succeed(command('use', plain)).stdout;
  assert.match(expected, /^false 1\nfalse 1\ntrue 1\nfalse 2 /);
  record(command('make', traced), { flags: ['--calls'] });
  assert.ok(!fs.readFileSync(traced).includes('jitscopeEnter'));
  assert.equal(succeed(command('use', traced)).stdout, expected);
  const recording = record(command('use', plain), { flags: ['--calls=of*'] });
  assert.equal(recording.stdout, expected);
  assert.deepEqual(recording.json('calls').rows.map(({ name, calls }) => name + calls).sort(), ['ofFunction1', 'ofModule1', 'ofScript1', 'ofScript1', 'ofScript1']);
});

testEachNode('contexts are still collected', (node) => {
  const script = fileWith(`const vm = require('vm');
    const script = new vm.Script('async function work() { return new Error().stack; } for (let i = 0; i < 2000; i++) work(); Object');
    const made = Array.from({ length: 30 }, () => new WeakRef(script.runInNewContext()));
    (async () => {
      for (let i = 0; i < 500 && made.filter((each) => each.deref()).length > 2; i++) {
        await new Promise((resolve) => setTimeout(resolve, 10));
        await gc({ type: 'major', execution: 'async', flavor: 'last-resort' });
      }
      console.log(made.filter((each) => each.deref()).length <= 2);
    })();`, 'many.cjs');
  for (const flags of modes) {
    const recording = record([node, '--expose-gc', script], { flags });
    assert.equal(recording.stdout, 'true\n');
    assert.equal(recording.json('calls').rows.find(({ name }) => name === 'work').calls, 60000);
  }
});

testEachNode('all that the hooks expose in a context belongs to that context', (node) => {
  // Each prototype chain must end in the context's own Object.prototype, or be empty.
  const walk = `const seen = new Set();
    const visit = (value) => {
      if (Object(value) !== value || seen.has(value)) return;
      seen.add(value);
      visit(Object.getPrototypeOf(value));
      if (ArrayBuffer.isView(value)) return visit(value.buffer);
      for (const key of Reflect.ownKeys(value)) Object.values(Object.getOwnPropertyDescriptor(value, key)).forEach(visit);
    };
    [$jitscopeEnter, $jitscopeLeave, $jitscopeCounts, $jitscopeBegin, $jitscopeBegin(0), Function.prototype.toString].forEach(visit);
    seen`;
  const script = fileWith(`const seen = require('vm').runInNewContext(require('fs').readFileSync(process.argv[2], 'utf8'));
    console.log(seen.size > 10, [...seen].filter((value) => value instanceof Object || value === Object.prototype).length, (() => 1)());`, 'host.cjs');
  for (const flags of modes) assert.equal(record([node, script, fileWith(walk)], { flags }).stdout, 'true 0 1\n');
});

testEachNode('a context that is made at the end of the stack works, or is not made', (node) => {
  const script = fileWith(`const vm = require('vm');
    const script = new vm.Script('(function works() { return 1; })()');
    const contexts = [];
    (function descend() {
      try { descend(); } catch {}
      if (contexts.length < 20) contexts.push(vm.createContext());
    })();
    console.log(contexts.map((context) => script.runInContext(context)).join(''));`, 'deep.cjs');
  assert.equal(recordUnchanged([node, '--stack-size=200', script], ['--calls=works']).calls, 20);
});

testEachNode("V8's coverage is unchanged for a script that was traced before the coverage began", (node) => {
  const text = `const double = (x) => x * 2; function sign(x) { if (x < 0) return -1; return x > 9 ? double(x) : 1; }
    function never() {} async function later(x) { await x; for (const each of [1, 2]) { if (each > 5) throw x; sign(each); } return x || 0; }
    class Box { get size() { return 1; } }
    async () => { sign(-1); await later(1); return new Box().size; }`;
  const script = fileWith(`const session = new (require('inspector/promises').Session)();
    const run = require('vm').runInNewContext(${JSON.stringify(text)}, {}, { filename: 'early.js' });
    (async () => {
      session.connect();
      await session.post('Profiler.enable');
      await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
      await run();
      const { result } = await session.post('Profiler.takePreciseCoverage');
      for (const each of result.find(({ url }) => url === 'early.js').functions) console.log(JSON.stringify(each));
    })();`, 'covered.cjs');
  assert.match(succeed([node, script]).stdout, /"sign".*"count":3.*"count":0/);
  for (const flags of modes) assert.equal(recordUnchanged([node, script], flags).rows.find(({ name }) => name === 'sign').calls, 3);
});
