import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertAtLeast, assertCalls, assertSplit, gjs, host, lineOf, onPath, program, record, scratch, shareOf, succeed, testWith, totalOf } from './harness.mjs';

const shapes = program('gjs/shapes.js');
const hasHost = fs.existsSync(host('mozjs_host'));

function script(name, text) {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, text);
  return file;
}

const busy = (name) => `function ${name}() { let sum = 0; for (let i = 0; i < 2e8; i++) sum = (Math.imul(sum, 33) + i) | 0; return sum; }`;

testWith(gjs, 'gjs', 'a 60/30/10 split is within 3 points', () => {
  const source = program('gjs/split.js');
  const recording = record([gjs, '-m', source]);
  assertSplit(recording, undefined, 0.8);
  const { file, line } = recording.top().row('thirty');
  assert.deepEqual([file, line], [source, lineOf(source, 'function thirty')]);
  const info = recording.json('info');
  assert.deepEqual([info.complete, info.processes[0].runtime], [true, 'spidermonkey']);
});

testWith(gjs, 'gjs', 'frames have classes, tiers and inlining, and mix with native ones through GLib', () => {
  const recording = record([gjs, '-m', shapes]);
  assert.equal(recording.stdout, '2000\n');
  const stacks = recording.stacks();
  assertCalls(stacks, '__libc_start_call_main', 'burn', 'Größe.measure');
  assertCalls(stacks, '__libc_start_call_main', 'burn', 'Old.method');
  assertCalls(stacks, '__libc_start_call_main', 'burn', 'outer', 'inner');
  assertCalls(stacks, '__libc_start_call_main', '(top level) shapes.js:1', 'g_main_loop_run', 'g_main_context_dispatch', 'onIdle');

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

testWith(gjs, 'gjs', 'a builtin of the stripped engine has its name, and a collection its callers', () => {
  const file = script('json.js', 'function parses() { return JSON.parse(`[${"[1],".repeat(9999)}0]`); } for (let i = 0; i < 1500; i++) parses();');
  const recording = record([gjs, '-m', file]);
  const stacks = recording.stacks('--thread', 'main');
  assertAtLeast(shareOf(stacks, (names) => names.includes('JSON.parse')), 0.5, 'the share of JSON.parse');
  assertCalls(stacks, '__libc_start_call_main', 'parses', 'JSON.parse');
  assertCalls(stacks.filter(({ names }) => !names.includes('exit')), '__libc_start_call_main', 'js::Nursery::collect');
  assert.match(recording.text('top'), /is JSON\./);
});

testWith(gjs, 'gjs', '--wall gives an interpreted function the time that it waits', () => {
  const stacks = record([gjs, '-m', shapes], { flags: ['--wall'] }).stacks('--thread', 'main');
  assertAtLeast(totalOf(stacks.filter(({ names }) => names.includes('sleeps') && names.includes('g_usleep'))), 250e6, 'the time asleep');
});

testWith(gjs, 'gjs', '--wall gives compiled and inlined functions the time that they wait, with whole stacks', () => {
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
  assertCalls(stacks, '__libc_start_call_main', 'g_main_context_dispatch', 'onIdle', 'loop', 'both', 'nap', 'g_usleep');
  const [brief, long] = ['brief', 'long'].map((name) => totalOf(stacks.filter(({ names }) => names.includes(name))));
  assertAtLeast(brief, 80e6, 'the time of brief');
  assertAtLeast(long, 250e6, 'the time of long');
});

testWith(hasHost, 'libmozjs-102-dev', 'each context of any host is recorded, and its callbacks still run', () => {
  const scripts = ['left', 'right'].map((name) => script(`${name}.js`, `${busy(name)} ${name}(); gc(); for (let i = 0; i < 1e6; i++) globalThis.kept = [i];`));
  const recording = record([host('mozjs_host'), ...scripts]);
  assert.equal(recording.stdout, '2 forced, some minor\n');
  const threads = ['^left$', '^right$'].map((name) => recording.top('--focus', name).threads.map(({ tid }) => tid));
  assert.deepEqual(threads.map((tids) => tids.length), [1, 1]);
  assert.notDeepEqual(threads[0], threads[1]);
  assert.equal(recording.json('gc').rows.filter(({ reason }) => reason === 'API').length, 2);
});

testWith(hasHost, 'libmozjs-102-dev', "the host's own profiler can start and stop in the middle of a script", () => {
  const text = `${busy('during')} ${busy('after')} function start() { profile(true); } start(); during(); profile(false); after(); print('done');`;
  const recording = record([host('mozjs_host'), script('own.js', text)]);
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
