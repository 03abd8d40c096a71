// `record --native-allocs`, on programs whose use of malloc is known.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assembly, assertAtLeast, assertNear, binary, dart, eventually, fileWith, gjs, host, node, onPath, program, record, recordServer, run, scratch, succeed, testEachMono, testEachNode, testWith, tool } from './harness.mjs';

const MIB = 1 << 20;
const FLAGS = ['--native-allocs=32k'];
const addon = host('libmalloc_addon.so');
const library = (name) => ['/usr/lib/x86_64-linux-gnu', '/usr/lib64'].map((folder) => path.join(folder, name)).find((file) => fs.existsSync(file));
const sumOf = (rows, name, key = 'bytes') => rows.filter((row) => row.name === name).reduce((sum, row) => sum + row[key], 0);
const leaksOf = (recording, ...flags) => recording.json('lifetimes', '--leaks', '--native', ...flags);
const namesOf = ({ rows }) => rows.map((row) => row.name);

/** Allows five standard errors. */
const assertBytes = (actual, expected, what, interval = 32768) => assertNear(actual, expected, 5 * Math.sqrt(expected * interval), what);

const KNOWN_TYPES = {
  tiny: 'malloc', huge: 'malloc', zeroed: 'calloc', resized: 'realloc', resized_array: 'realloc', aligned: 'aligned_alloc', old_aligned: 'memalign', paged: 'valloc',
  posix_aligned: 'posix_memalign', object: 'operator new', array: 'operator new', without_throw: 'operator new', aligned_object: 'operator new', kept: 'malloc', handed_over: 'malloc',
};

function assertKnown(recording, interval) {
  assert.equal(recording.stdout, 'bad_alloc\n');
  assert.doesNotMatch(recording.stderr, /built in|not recorded/);
  const { rows, memory } = recording.json('allocs');
  assert.equal(memory, 'native');
  for (const [name, type] of Object.entries(KNOWN_TYPES)) {
    assertBytes(sumOf(rows, name), 64 * MIB, name, interval);
    assert.equal(sumOf(rows, name, 'alive_bytes'), name === 'kept' ? sumOf(rows, name) : 0, name);
    assert.equal(rows.find((row) => row.name === name).type.replace('reallocarray', 'realloc'), type);
  }
  return rows;
}

test('each way to allocate is counted once, at its caller, and each free is seen', () => {
  const rows = assertKnown(record([host('malloc_known')], { flags: FLAGS }));
  assert.equal(sumOf(rows, 'huge'), 64 * MIB);
  assertNear(sumOf(rows, 'tiny', 'count') / (4 * MIB), 1, 0.12);
});

test('the default interval has no bias for threads that allocate less than it', () => {
  assertKnown(record([host('malloc_known')], { flags: ['--native-allocs'] }), 512 << 10);
});

for (const name of ['libjemalloc.so.2', 'libtcmalloc_minimal.so.4']) {
  testWith(library(name), name, `a preloaded ${name} is sampled, and stays the allocator`, () => {
    const prefix = ['env', `LD_PRELOAD=${library(name)}`];
    const recording = record([...prefix, host('malloc_known')], { flags: [...FLAGS, '--program', 'malloc_known'] });
    assertKnown(recording);
    assert.ok(!recording.top('--native').rows.some((row) => /_int_malloc|__libc_calloc/.test(row.name)));
    assert.equal(record([node, '-p', 'process.env.LD_PRELOAD'], { flags: FLAGS, prefix }).stdout, `${library(name)}\n`);
  });
}

test('errno, failures, cancellation, signals, forks, plugins and the exit are as they were', () => {
  for (const interval of ['1', '64k']) {
    const recording = record([host('malloc_edges'), host('libmalloc_plugin.so')], { flags: [`--native-allocs=${interval}`] });
    assert.equal(recording.stdout, 'ok\n');
    const { rows } = recording.json('allocs');
    assertNear(sumOf(rows, 'survives_failed_resize', 'alive_bytes'), MIB, 2);
    assertNear(sumOf(rows, 'use_new'), 10 * MIB, 2);
    assert.equal(sumOf(rows, 'use_new', 'alive_bytes'), 0);
    assert.equal(sumOf(rows, 'in_forked_child'), 0);
  }
});

test('without the option, malloc is not wrapped', () => {
  const maps = (flags) => record([node, '-p', 'child_process.execSync("cat /proc/self/maps") + fs.readFileSync("/proc/self/maps")'], { flags }).stdout;
  assert.match(maps(FLAGS), /libjitscope-malloc/);
  assert.doesNotMatch(maps(['--allocs']), /libjitscope-malloc/);
  assert.doesNotMatch(succeed(['nm', '-D', '--defined-only', path.join(binary, '../../lib/jitscope/libjitscope-preload.so')]).stdout, /alloc|\bfree|_Zn[wa]/);
});

test('an allocator that is built in gets a warning', () => {
  assert.match(record([host('malloc_replaced')], { flags: FLAGS }).stderr, /allocations of malloc_replaced are not recorded: it has an allocator built in/);
  assert.match(record([host('malloc_beside')], { flags: FLAGS }).stderr, /malloc_beside has jemalloc built in/);
});

test('programs with AddressSanitizer run as they did, with a warning', () => {
  const file = path.join(scratch(), 'checked');
  succeed(['c++', '-fsanitize=address', '-o', file, fileWith('int main() { delete new int; }', 'checked.cpp')]);
  assert.match(record([file], { flags: FLAGS }).stderr, /it uses a sanitizer's allocator/);
});

testWith(onPath('musl-gcc'), 'musl-gcc', 'a child that is linked to musl runs as it did', () => {
  const file = path.join(scratch(), 'musl');
  succeed(['musl-gcc', '-o', file, fileWith('#include <stdio.h>\n#include <stdlib.h>\nint main(void) { char* volatile p = calloc(9, 1); puts(p); free(p); }', 'musl.c')]);
  assert.equal(record([node, '-p', `String(child_process.execSync(${JSON.stringify(`"${file}" 2>&1`)}))`], { flags: FLAGS }).stdout, '\n\n');
});

test('a bad interval and a recording without blocks get clear errors', () => {
  for (const text of ['0', 'all', '2g', 'x', '']) {
    const result = run([binary, 'record', `--native-allocs=${text}`, '--', 'true'], { cwd: scratch() });
    assert.equal(result.status, 2);
    assert.match(result.stderr, /--native-allocs: BYTES must be/);
  }
  const { file } = record([node, '-e', '0'], { flags: ['--allocs'] });
  for (const words of [['allocs', '--native', file], ['diff', '--native-allocs', file, file], ['top', '--sample-index', 'native_inuse_space', file]]) {
    assert.match(run([binary, ...words]).stderr, /has no native allocations; record them with `jitscope record --native-allocs/);
  }
});

const service = (mode, ...flags) => record([host('malloc_service'), mode], { flags: [...FLAGS, ...flags] });
const [steady, leaking] = ['steady', 'leak'].map((mode) => service(mode));

test('a table that fills once and a cache that evicts are no leak, in any part of the run', () => {
  const leaks = leaksOf(steady);
  assert.deepEqual(leaks.rows, []);
  assertAtLeast(leaks.rules_out_bytes, 48 * 32768);
  assert.match(steady.text('lifetimes', '--leaks'), /No site of native memory kept growing up to .* rules out a steady leak/);
  // The cache replaces all of its blocks in a fiftieth of the run.
  const middle = steady.json('info').duration_ns / 2e9;
  assert.deepEqual(leaksOf(steady, '--from', `${middle}`, '--to', `${middle * 1.04}`).rows, []);
});

test('one lost block in 50 is found, even if it is freed at exit, and so is a buffer that keeps doubling', () => {
  const leaks = leaksOf(leaking);
  assert.deepEqual(namesOf(leaks), ['respond']);
  assertBytes(leaks.rows[0].alive_bytes, 2000 * 4096 * (15 / 16), 'the leak');
  assert.deepEqual(namesOf(leaksOf(service('tidy'))), ['respond']);
  assert.deepEqual(namesOf(leaksOf(service('log'))), ['append_to_log']);
});

test('too few samples give no all-clear', () => {
  const recording = record([host('malloc_service'), 'leak', '0'], { flags: ['--native-allocs=1g'] });
  assert.equal(leaksOf(recording).rules_out_bytes, null);
  assert.match(recording.text('lifetimes', '--leaks'), /could not be judged/);
});

test('lifetimes end at free', () => {
  const { rows, precision } = leaking.json('lifetimes');
  const [table, cache, buffer] = ['fill_table', 'remember', 'respond'].map((name) => rows.find((row) => row.name === name));
  assert.equal(precision, 'free');
  assert.deepEqual([table.freed, table.p50_ns], [0, null]);
  assertAtLeast(cache.p50_ns, 20 * 500_000, 'the stay in the cache');
  assert.ok(buffer.p50_ns < cache.p50_ns / 10);
});

test('diff names the site that allocates more', () => {
  const diff = JSON.parse(succeed([binary, 'diff', '--native-allocs', '--json', steady.file, service('log').file]).stdout);
  assert.equal(diff.kind, 'native_allocs');
  assert.equal(diff.rows.find((row) => row.name === 'append_to_log').significant, true);
  assertBytes(diff.rows.find((row) => row.name === 'respond').old, 100_000 * 4096, 'respond');
});

test('each file of a series has the blocks that are still alive, and the whole series has the leak', () => {
  const folder = path.dirname(service('leak', '--rotate', '0.2').file);
  const files = fs.readdirSync(folder).sort().map((name) => path.join(folder, name));
  assertAtLeast(files.length, 3);
  const json = (...words) => JSON.parse(succeed([binary, ...words, '--json']).stdout);
  assertBytes(sumOf(json('allocs', ...files).rows, 'respond'), 100_000 * 4096, 'respond');
  assert.deepEqual(namesOf(json('lifetimes', '--leaks', ...files)), ['respond']);
  assert.equal(sumOf(json('allocs', files.at(-1)).rows, 'fill_table'), 0);
  assertBytes(sumOf(json('top', '--sample-index', 'native_inuse_space', files.at(-1)).rows, 'fill_table', 'self'), 2000 * 4096, 'the table');
  assertAtLeast(json('info', files.at(-1)).processes[0].resident.length, 1);
});

test('a recording that starts late leaves out the blocks before it', async (context) => {
  const script = 'new ArrayBuffer(9e8); console.log(process.pid); setInterval(function later() { new ArrayBuffer(7e7); }, 50); process.stdin.on("end", process.exit).resume()';
  const server = await recordServer(context, { command: [node, '-e', script], flags: [...FLAGS, '--paused'] });
  succeed([binary, 'start', server.pid]);
  await eventually(() => /later/.test(run([binary, 'allocs', server.file]).stdout));
  assert.equal(await server.finish(), 0);
  const sizes = server.json('lifetimes', '--objects').rows.map(({ size }) => size);
  assert.equal(Math.max(...sizes), 7e7);
  assert.match(record([host('malloc_service'), 'steady', '0'], { flags: [...FLAGS, '--delay', '600'] }).stderr, / 0 sampled native blocks/);
});

/** Checks a program of tests/programs/native_memory/. `native` matches the function that calls the allocator in `lose`. */
function assertMixed(command, [borrow, lose], native) {
  const recording = record(command, { flags: [...FLAGS, '--allocs', '--heap'] });
  assert.doesNotMatch(recording.stderr, /built in|allocations of/);
  // gjs copies each string twice, at two sites. Where Mono's own library has lines, the site is in that.
  const [site] = recording.json('allocs', '--native', '--focus', `^${borrow}$`).rows;
  assert.ok([borrow, 'System.Runtime.InteropServices.Marshal.AllocHGlobal'].includes(site.name), site.name);
  assertBytes(site.bytes, 409.6e6, borrow);
  const leaks = leaksOf(recording);
  assert.deepEqual(namesOf(leaks), [lose]);
  assert.match(leaks.rows[0].type, native);
  assertNear(leaks.rows[0].alive_bytes, 38e6, 8e6);
  const stacks = recording.json('allocs', '--native', '--by', 'stack').rows.map(({ stack }) => stack);
  assert.ok(stacks.some((stack) => stack[0].kind !== 'managed' && stack.some(({ name }) => name === lose)));
  assert.deepEqual(stacks.filter(([{ name, file }]) => /jitscope::/.test(name) || /lib\/(lib)?jitscope/.test(file)), []);
  const objects = recording.json('allocs');
  assert.equal(objects.memory, 'managed');
  assert.ok(sumOf(objects.rows, borrow) < 40e6);
}

testEachNode('stacks lead from malloc to JavaScript', (path) => assertMixed([path, program('native_memory/blocks.cjs'), addon], ['borrow', 'lose'], /^lose_block$/));
testEachMono('stacks lead from malloc to C#', (mono) => assertMixed([mono, assembly('NativeBlocks')], ['NativeBlocks.Borrow', 'NativeBlocks.Lose'], /^malloc$/));
testWith(gjs, 'gjs', 'stacks lead from malloc to JavaScript, on gjs', () => assertMixed([gjs, '-m', program('native_memory/blocks.js')], ['borrow', 'lose'], /^g_quark_from_string$/));
testWith(dart, 'Dart', 'stacks lead from malloc to Dart', () => assertMixed([dart, program('native_memory/blocks.dart'), addon], ['borrow', 'lose'], /^lose_block$/));

testEachNode('array buffers count once in each kind of memory, in a child too, and garbage is no leak', (path) => {
  const script = fileWith('function fill() { new ArrayBuffer(1 << 16); }\nlet n = 0;\n(function turn() { for (let i = 0; i < 20; i++) fill(); if (++n < 500) setTimeout(turn, 1); })();', 'buffers.cjs');
  const recording = record([node, '-e', 'child_process.execFileSync(process.argv[1], [process.argv[2]])', path, script], { flags: [...FLAGS, '--allocs=32k'] });
  for (const flags of [[], ['--native']]) {
    const { rows } = recording.json('allocs', ...flags);
    assertNear((sumOf(rows, 'fill') + sumOf(rows, 'turn')) / (10_000 << 16), 1, 0.03);
  }
  assert.deepEqual(leaksOf(recording).rows, []);
  assert.match(recording.text('lifetimes', '--leaks'), /No site of native memory kept growing/);
});

const go = tool('go', 'go');
testWith(go, 'Go', 'the pprof export keeps the two kinds in sample types of their own', () => {
  const recording = record([node, program('native_memory/blocks.cjs'), addon], { flags: [...FLAGS, '--allocs=32k'] });
  const file = path.join(scratch(), 'out.pb.gz');
  recording.text('export', '--format', 'pprof', '-o', file);
  const total = (type) => Number(/of (\d+)B total/.exec(succeed([go, 'tool', 'pprof', '-top', '-symbolize=none', '-unit=B', `-sample_index=${type}`, file], { env: { CGO_ENABLED: '0', GOROOT: undefined }, timeout: 900_000 }).stdout)[1]);
  const blocks = recording.json('allocs', '--native');
  assertNear(total('alloc_space'), recording.json('allocs').bytes, 2);
  assertNear(total('native_alloc_space'), blocks.bytes, 2);
  assertNear(total('native_inuse_space'), blocks.rows.reduce((sum, row) => sum + row.alive_bytes, 0), blocks.rows.length);
});
