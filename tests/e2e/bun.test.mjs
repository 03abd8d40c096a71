// What is particular to Bun. known_*.test.mjs have the rest.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { assertOnlyNative, bun, editedCopy, oldBun, quietVariables, recordUnharmed } from '../deno_and_bun/releases.mjs';
import { assertAtLeast, fileWith, fullTestWith, program, record, scratch, succeed, testWith } from './harness.mjs';

const testBun = (name, body) => testWith(bun.path, bun.label, name, body);
const env = quietVariables();
const timeOf = (top, pattern) => top.sum('self', ({ name }) => pattern.test(name));

testBun('the program and its children see no variable, descriptor or file of ours', () => {
  const recording = recordUnharmed([bun.path]);
  assertAtLeast(timeOf(recording.top(), /^work#/), 30e6, 'the time of work');
  assert.deepEqual(recording.json('info').processes.map(({ runtime, version }) => [runtime, version]), [['bun', '1.5.0']]);
});

testBun('the variable whose place the option takes is intact, even as the only one', () => {
  const script = `console.log(process.env.DO_NOT_TRACK, require('bun:ffi').dlopen('libc.so.6', { getenv: { args: ['ptr'], returns: 'cstring' } }).symbols.getenv(Buffer.from('DO_NOT_TRACK\\0')) + '');
    (function spin() { for (const end = Date.now() + 200; Date.now() < end; ); })();`;
  const recording = record(['env', '-i', 'DO_NOT_TRACK=1', bun.path, fileWith(script, 'only.cjs')]);
  assert.equal(recording.stdout, '1 1\n');
  assertAtLeast(timeOf(recording.top(), /^spin#/), 1, 'the time of spin');
});

for (const [tier, options] of Object.entries({ baseline: { BUN_JSC_useDFGJIT: '0' }, dfg: { BUN_JSC_useFTLJIT: '0' }, ftl: {} })) {
  testBun(`${tier} code has its name and tier`, () => {
    const top = record([bun.path, program('split.cjs'), '2'], { env: { ...env, ...options } }).top('--focus', '^sixty#');
    assertAtLeast(top.tiers[tier] / top.total, 0.5, `the share of ${tier}`);
  });
}

testBun('regular expressions and WebAssembly have names', () => {
  const top = record([bun.path, program('regexp_and_wasm.cjs')], { env }).top();
  assertAtLeast(timeOf(top, /^RegExp \/\(a\|b\)\+c\/$/), 200e6, 'the time of the regular expression');
  assertAtLeast((top.tiers['wasm-bbq'] ?? 0) + (top.tiers['wasm-omg'] ?? 0), 200e6, 'the time of WebAssembly');
});

testBun('code from a bytecode cache gets a warning, whose advice brings the names back', () => {
  const loader = fileWith(`require('node:module').enableCompileCache(__dirname); require(${JSON.stringify(program('split.cjs'))});`, 'loader.cjs');
  const command = [bun.path, loader, '1'];
  succeed(command, { env });
  const cached = record(command, { env });
  assert.match(cached.top().rows[0].name, /^\(cached\)#/);
  assert.match(cached.stderr, /NODE_DISABLE_COMPILE_CACHE=1/);
  assert.match(record(command, { env: { ...env, NODE_DISABLE_COMPILE_CACHE: '1' } }).top().rows[0].name, /^sixty#/);
});

testBun('workers have names, and give their result at 5,000 Hz in every mode', () => {
  const command = [bun.path, program('stress.cjs')];
  const recording = record(command, { env, flags: ['--hz', '5000', '--wall', '--allocs', '--calls', '--heap', '--async'] });
  assert.equal(recording.stdout, succeed(command, { env }).stdout);
  assertAtLeast(recording.top('--focus', '^churn#').threads.length, 2, 'threads');
  for (const mode of [/calls are not traced/, /allocations are not recorded/, /snapshots are not taken/, /no awaiters/]) assert.match(recording.stderr, mode);
  assert.match(recording.text('gc'), /not recorded/i);
});

testBun("the user's own jitdump is written, and a warning says what that costs", () => {
  const folder = scratch();
  const recording = record([bun.path, program('split.cjs'), '1'], { env: { ...env, BUN_JSC_useJITDump: '1', BUN_JSC_jitDumpDirectory: folder } });
  assert.match(recording.stderr, /Bun has one jitdump, and BUN_JSC_useJITDump is set/);
  assert.ok(fs.readFileSync(`${folder}/${fs.readdirSync(folder)[0]}`).includes('sixty#'));
});

testBun('a later version runs unharmed, and is told why it has no names', () => {
  assertOnlyNative([editedCopy(bun.path, 'Bun v1.5.0', 'Bun v1.9.0')], 'jitscope knows Bun 1.5, and this is Bun 1.9.0');
});

fullTestWith(oldBun.path, oldBun.label, `so does ${oldBun.label}`, () => assertOnlyNative([oldBun.path], 'this is Bun 1.2.23'));
