import assert from 'node:assert/strict';
import path from 'node:path';
import { assertAtLeast, binary, fileWith, program, record, root, run, succeed, testsAll } from './harness.mjs';
import { testEachGjs } from './runtimes/spidermonkey.mjs';
import { assertBoundedLifetimes, assertKnownLifetimes, objectsOf, verified } from './traced_heap.mjs';

const known = (gjs) => [gjs, '-m', program('known_lifetimes.js')];
const PROBES = `class Probe {}
  globalThis.kept = [];
  function make(count) { for (let i = 0; i < count; i++) kept[i % 10] = new Probe(); }`;

// Ten probes are alive at the end, and each of the others dies as the tenth after it is made.
function assertTenAreKept(recording, count) {
  const probes = objectsOf(recording, 'Probe');
  assert.equal(probes.length, count);
  assert.deepEqual(probes.map(({ died }) => died ?? 'alive'), probes.map((_, index) => probes[index + 10]?.born ?? 'alive'));
}

testEachGjs('gjs finds each known death', ({ gjs }) => {
  assert.equal(assertKnownLifetimes(known(gjs)).length, 22);
});

testEachGjs('gjs keeps within the bound of =EVERY', ({ gjs }) => assertBoundedLifetimes(known(gjs)));

testEachGjs('what gjs holds for signals, sources and wrappers dies when gjs drops it', ({ gjs }) => {
  assert.deepEqual(assertKnownLifetimes([gjs, '-m', program('gjs/host_lifetimes.js')]), ['signal', 'timeout', 'wrapper', 'weakRef']);
});

testEachGjs("TypeScript's transpiler gives the same output on gjs, and its lifetimes agree with full marks", ({ gjs }) => {
  const command = [gjs, '-m', path.join(root, 'bench/workloads/transpile.js'), program('async.ts')];
  const recording = verified(command);
  assert.equal(recording.stdout, succeed(command).stdout);
  assertAtLeast(recording.verification.checked, 50_000, 'checked objects');
  assert.match(recording.stderr, /Ion, the nursery and incremental collection were turned off/);
});

testEachGjs('the report of gjs leaves out what a collector without its nursery held', ({ gjs }) => {
  const recording = verified([gjs, fileWith(`${PROBES} make(5000)`)]);
  assert.deepEqual(new Set(recording.json('lifetimes').live_heap.map((point) => point.held_bytes)), new Set([null]));
  assert.match(recording.text('lifetimes'), /^What was live\n +at +allocation +live\n/m);
  assert.match(run([binary, 'lifetimes', '--waste', recording.file]).stderr, /--waste needs a collector with a nursery/);
});

for (const [ending, code, status, env] of [
  ['a collection', 'imports.system.gc()', 0, {}],
  ['an exit', 'imports.system.exit(3)', 3, {}],
  ['an exception', 'throw 1', 1, {}],
  ['a run without generated code', '', 0, { GJS_DISABLE_JIT: '1' }],
]) {
  testEachGjs(`a trace of gjs is whole after ${ending}`, ({ gjs }) => {
    assertTenAreKept(verified([gjs, fileWith(`${PROBES} make(5000); ${code}`)], { status, env }), 5000);
  });
}

// Ten seconds after a callback, gjs compacts its heap if the process has grown.
if (testsAll) testEachGjs('a trace of gjs follows objects through a compaction', ({ gjs }) => {
  const text = `${PROBES} const { GLib } = imports.gi;
    const loop = new GLib.MainLoop(null, false);
    make(50000);
    const { addressOf } = imports.system;
    const before = kept.map((probe) => addressOf(probe)).join();
    GLib.timeout_add(GLib.PRIORITY_DEFAULT, 100, () => kept.map((probe) => addressOf(probe)).join() === before || (loop.quit(), false));
    loop.run();
    make(5000);`;
  assertTenAreKept(verified([gjs, fileWith(text)]), 55000);
});

testEachGjs('gjs goes on when the recording stops, and the trace has only right deaths', ({ gjs }) => {
  const stop = `imports.gi.GLib.spawn_command_line_sync('${binary} stop --final ' + new imports.gi.Gio.Credentials().get_unix_pid());`;
  const recording = record([gjs, fileWith(`${PROBES} make(50000); ${stop} make(2e6); print('done')`)], { flags: ['--exact-lifetimes'] });
  assert.equal(recording.stdout, 'done\n');
  const deaths = objectsOf(recording, 'Probe').slice(10, -11).map(({ born, died }) => died - born);
  assertAtLeast(deaths.length, 25_000, 'probes');
  assert.deepEqual(new Set(deaths), new Set([10]));
});

testEachGjs('what JSON.parse makes dies when the program drops it, though the tracer skips its long lists', ({ gjs }) => {
  const text = `const json = JSON.stringify(Array(30000).fill([]));
    function parse() { for (let i = 0; i < 2; i++) JSON.parse(json); }
    parse();`;
  const { rows } = verified([gjs, fileWith(text)]).json('lifetimes', '--objects', '--focus', '^JSON.parse$');
  assert.deepEqual(rows.map(({ died }) => died), rows.map((_, index) => rows[index <= 30000 ? 30000 : 60001].born));
});

testEachGjs('another host of SpiderMonkey runs unharmed, and is told once why it has no exact lifetimes', ({ host }) => {
  const recording = record([host, fileWith('print(1)'), fileWith('print(1)')], { flags: ['--exact-lifetimes'] });
  assert.match(recording.stdout, /^1\n1\n/);
  assert.equal(recording.stderr.match(/no exact lifetimes: .* only gjs .*--allocs/g).length, 1);
});
