import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertAtLeast, assertCalls, lineOf, onPath, program, record, scratch, shareOf, succeed, testWith, totalOf } from './harness.mjs';
import { testEachGjs } from './runtimes/spidermonkey.mjs';

const shapes = program('gjs/shapes.js');

function script(name, text) {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, text);
  return file;
}

const busy = (name) => `function ${name}() { let sum = 0; for (let i = 0; i < 2e8; i++) sum = (Math.imul(sum, 33) + i) | 0; return sum; }`;

// Version 102 notes only where Ion's basic blocks start.
testEachGjs('time and allocations are on the right lines in each tier, or on none', ({ major, gjs }) => {
  const source = program('gjs/lines.js');
  const tiers = { ion: {}, baseline: { JIT_OPTION_normalIonWarmUpThreshold: '2000000000' } };
  tiers['baseline-interpreter'] = { JIT_OPTION_baselineJitWarmUpThreshold: '2000000000' };
  for (const [tier, env] of Object.entries(major > 102 ? tiers : { ion: {} })) {
    const recording = record([gjs, '-m', source], { flags: ['--allocs=16k'], env });
    const top = recording.top('--lines');
    assertAtLeast(top.tiers[tier] / top.total, 0.05, `the share of ${tier}`);
    for (const name of ['loops', 'inlined', 'parses', 'makes']) {
      const line = major > 102 ? lineOf(source, `// ${name}`) : 0;
      const time = top.sum('own', (row) => row.name === name);
      assertAtLeast(top.sum('own', (row) => row.name === name && (row.line ?? 0) === line) / time, 0.8, `the share of the line of ${name} in ${tier}`);
    }
    const site = recording.json('allocs', '--by', 'line').rows.find(({ name }) => name === 'makes');
    assert.equal(site.line, lineOf(source, major > 102 ? '// makes' : 'function makes'));
  }
});

testEachGjs('frames have classes, tiers and inlining, and mix with native ones through GLib', ({ gjs }) => {
  const recording = record([gjs, '-m', shapes]);
  assert.equal(recording.stdout, '2000\n');
  const stacks = recording.stacks();
  assertCalls(stacks, '__libc_start_call_main', 'burn', 'Größe.measure');
  assertCalls(stacks, '__libc_start_call_main', 'burn', 'Old.method');
  assertCalls(stacks, '__libc_start_call_main', 'burn', 'outer', 'inner');
  assertCalls(stacks, '__libc_start_call_main', '(top level) shapes.js:1', 'g_main_loop_run', 'onIdle');

  const top = recording.top();
  assertAtLeast(top.tiers.ion / top.total, 0.4, 'the share of Ion');
  const jit = recording.json('jit');
  assert.equal(jit.inferred_loads, jit.loads);
  assert.equal(jit.rows.find((row) => row.name === 'outer').tiers.ion, 1);
  const bailouts = jit.rows.find((row) => row.name === 'add').reasons;
  assert.ok(bailouts.some(({ file, line }) => file === shapes && line === lineOf(shapes, 'bails out here')), JSON.stringify(bailouts));

  const pauses = recording.json('gc').rows.map(({ kind, reason }) => `${kind} ${reason}`);
  assert.equal(pauses.filter((pause) => pause === 'major API').length, 2);
  assert.ok(pauses.includes('minor OUT_OF_NURSERY'));
});

testEachGjs('a builtin of the stripped engine has its name, and a collection its callers', ({ major, gjs }) => {
  const file = script('json.js', 'function parses() { return JSON.parse(`[${"[1],".repeat(9999)}0]`); } for (let i = 0; i < 1500; i++) parses();');
  const recording = record([gjs, '-m', file]);
  const stacks = recording.stacks('--thread', 'main');
  assertAtLeast(shareOf(stacks, (names) => names.includes('JSON.parse')), 0.5, 'the share of JSON.parse');
  assertCalls(stacks, '__libc_start_call_main', 'parses', 'JSON.parse');
  assertCalls(stacks.filter(({ names }) => !names.includes('exit')), '__libc_start_call_main', major > 102 ? 'Minor GC' : 'js::Nursery::collect');
  assert.match(recording.text('top'), /is JSON\./);
});

// A module that exports `spin`, which counts its argument down to 0.
const WASM = '0,97,115,109,1,0,0,0,1,5,1,96,1,127,0,3,2,1,0,7,8,1,4,115,112,105,110,0,0,10,16,1,14,0,3,64,32,0,65,1,107,34,0,13,0,11,11';

testEachGjs('stacks are whole through a sort, a getter, a generator and WebAssembly', ({ gjs }) => {
  const text = `const { spin } = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array([${WASM}]))).exports;
    function work(count) { let sum = 0; for (let i = 0; i < count; i++) sum = ((sum << 5) + sum + i) | 0; return sum; }
    const holders = Array.from({ length: 20 }, (_, i) => ({ ['key' + i]: i, get size() { return work(5000); } }));
    const ways = {
      sorts() { [3, 1, 2].sort(function compare(a, b, unused) { return work(20000) + a - b; }); },
      gets() { for (const holder of holders) globalThis.sink = holder.size; },
      yields() { [...(function* numbers() { yield work(50000); yield work(50000); })()]; },
      spins() { spin(200000); },
    };
    for (const way of Object.values(ways)) for (let i = 0; i < 2000; i++) way();`;
  const recording = record([gjs, script('ways.js', text)]);
  const stacks = recording.stacks('--thread', 'main');
  for (const chain of [['sorts', 'compare'], ['gets', 'get size'], ['yields', 'numbers'], ['spins', 'wasm-function[0]']]) assertCalls(stacks, '__libc_start_call_main', '(top level) ways.js:1', ...chain);
  const spin = recording.top().row('wasm-function[0]');
  assert.deepEqual([spin.kind, path.basename(spin.file).split(' ')[0]], ['managed', 'ways.js']);
});

testEachGjs('--wall gives an interpreted function the time that it waits', ({ gjs }) => {
  const stacks = record([gjs, '-m', shapes], { flags: ['--wall'] }).stacks('--thread', 'main');
  assertAtLeast(totalOf(stacks.filter(({ names }) => names.includes('sleeps') && names.includes('g_usleep'))), 250e6, 'the time asleep');
});

testEachGjs('--wall gives compiled and inlined functions the time that they wait, with whole stacks', ({ gjs }) => {
  const text = `const { GLib } = imports.gi;
    function nap(us) { GLib.usleep(us); }
    function brief(us) { nap(us); }
    function long(us) { nap(3 * us); }
    function both(us) { brief(us); long(us); }
    function loop() { for (let i = 1; i <= 4000; i++) both(i < 3980 ? 0 : 5000); }
    GLib.idle_add(0, function onIdle() { loop(); });
    void GLib.MainContext.default().iteration(true);`;
  const recording = record([gjs, script('waits.js', text)], { flags: ['--wall'] });
  const stacks = recording.stacks('--thread', 'main').filter(({ names }) => names.includes('g_usleep'));
  assertCalls(stacks, '__libc_start_call_main', 'g_main_context_iteration', 'onIdle', 'loop', 'both', 'nap', 'g_usleep');
  const [brief, long] = ['brief', 'long'].map((name) => totalOf(stacks.filter(({ names }) => names.includes(name))));
  assertAtLeast(brief, 80e6, 'the time of brief');
  assertAtLeast(long, 250e6, 'the time of long');
});

testEachGjs("a snapshot shows what waits for a registry's callback, and what a job keeps for its WeakRefs", ({ gjs }) => {
  const text = `class Due {} class Target {}
    globalThis.registry = new FinalizationRegistry(() => {});
    (() => { for (let i = 0; i < 20; i++) registry.register({}, new Due()); })();
    globalThis.references = Array.from({ length: 30 }, () => new WeakRef(new Target()));
    imports.system.gc();
    imports.system.exit(0);`;
  const recording = record([gjs, script('weak.js', text)], { flags: ['--heap'] });
  const { rows, finalizing } = recording.json('heap', '--limit', '1000');
  assert.equal(finalizing.find(({ type }) => type === 'Due')?.count, 20);
  assert.equal(rows.find(({ type }) => type === 'Target')?.count, 30);
  assert.match(recording.text('heap', '--why', 'Target'), /targets of WeakRefs/);
});

testEachGjs('each context of any host is recorded, and its callbacks still run', ({ host }) => {
  const scripts = ['left', 'right'].map((name) => script(`${name}.js`, `${busy(name)} ${name}(); gc(); for (let i = 0; i < 1e6; i++) globalThis.kept = [i];`));
  const recording = record([host, ...scripts]);
  assert.equal(recording.stdout, '2 forced, some minor\n');
  const threads = ['^left$', '^right$'].map((name) => recording.top('--focus', name).threads.map(({ tid }) => tid));
  assert.deepEqual(threads.map((tids) => tids.length), [1, 1]);
  assert.notDeepEqual(threads[0], threads[1]);
  assert.equal(recording.json('gc').rows.filter(({ reason }) => reason === 'API').length, 2);
});

testEachGjs("the host's own profiler can start and stop in the middle of a script", ({ host }) => {
  const text = `${busy('during')} ${busy('after')} function start() { profile(true); } start(); during(); profile(false); after(); print('done');`;
  const recording = record([host, script('own.js', text)]);
  assert.match(recording.stdout, /^done\n/);
  for (const name of ['during', 'after']) assertCalls(recording.stacks(), 'start_thread', '(top level) own.js:1', name);
});

for (const [name, reason] of [['cjs', /SpiderMonkey \(\d+\S*\) is not libmozjs-102/], ['js102', /has SpiderMonkey built in/]]) {
  testWith(onPath(name), name, `${name} runs unharmed without the agent, and the reason is given`, () => {
    const command = [name, program('gjs/stress.js')];
    const recording = record(command);
    assert.equal(recording.stdout, succeed(command).stdout);
    assert.match(recording.stderr, reason);
    assertAtLeast(recording.top().samples, 20, 'samples');
  });
}
