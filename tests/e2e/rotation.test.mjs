import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { assembly, assertAtLeast, assertNear, binary, dart, eventually, gjs, host, monos, node, program, record, Recording, recordServer, run, scratch, succeed, testEachNode, testWith, totalOf } from './harness.mjs';

const partsOf = ({ file }) => fs.readdirSync(path.dirname(file)).sort().filter((name) => name.startsWith('test.')).map((name) => new Recording(path.join(path.dirname(file), name)));
const rotated = (command, ...flags) => partsOf(record(command, { flags: ['--rotate', '300ms', ...flags] }));
const together = (parts, command, ...flags) => JSON.parse(succeed([binary, command, ...parts.map(({ file }) => file), '--json', ...flags]).stdout);
const sum = (values) => values.reduce((a, b) => a + b, 0);

function sumsBy(rowsOfEach, keyOf, key) {
  const sums = {};
  for (const row of rowsOfEach.flat()) sums[keyOf(row)] = (sums[keyOf(row)] ?? 0) + row[key];
  return sums;
}

/** Each file alone must name each sample as all of them together do. */
function assertStandAlone(parts) {
  assertAtLeast(parts.length, 3, 'the number of files');
  const place = ({ name, file, line }) => `${name} ${file}:${line}`;
  const alone = parts.map((part) => part.top('--lines').rows);
  assert.deepEqual(sumsBy(alone, place, 'self'), sumsBy([together(parts, 'top', '--lines').rows], place, 'self'));
  const infos = parts.map((part) => part.json('info'));
  const all = together(parts.toReversed(), 'info');
  assert.deepEqual([all.complete, all.processes.length, all.processes[0].ending], [true, 1, 'exited']);
  assert.ok(infos.every(({ complete, counters }) => complete && counters.unknown_records === 0));
  assert.equal(sum(infos.map(({ counters }) => counters.samples.written)), all.processes[0].samples);
  assert.equal(sum(infos.map(({ processes }) => processes[0].cpu_ns)), all.processes[0].cpu_ns);
}

const programs = [
  ['Node, whose code moves', node, () => [node, '--expose-gc', program('leaky_server.cjs')]],
  ['the example, whose code moves and is replaced', true, () => [host('example/tiny_jit')]],
  ['Mono', monos[0].path, () => ['mono', assembly('Split'), '5']],
  ['gjs', gjs, () => [gjs, '-m', program('gjs/split.js'), '5']],
  ['Dart', dart, () => [dart, 'run', program('dart/split.dart'), '5']],
];
for (const [label, needed, command] of programs) {
  testWith(needed, label, `each file of a series opens alone, on ${label}`, () => assertStandAlone(partsOf(record(command(), { flags: ['--rotate', '100ms', '--hz', '500'] }))));
}

test('a leak is found across a series, and each file knows the objects that were alive before it', () => {
  const parts = rotated([node, '--expose-gc', program('leaky_server.cjs'), 'leak'], '--allocs=4k');
  assert.equal(together(parts, 'lifetimes', '--leaks').rows[0].type, 'Audit');
  assert.equal(sum(parts.map((part) => part.json('allocs').samples)), together(parts, 'allocs').samples);
  assert.equal(sum(parts.map((part) => part.json('gc').rows.length)), together(parts, 'gc').rows.length);
  const upTo = parts.slice(0, -1);
  const inUse = (files) => sumsBy([together(files, 'top', '--sample-index', 'inuse_space').rows], ({ name }) => name, 'self');
  const [alone, all] = [upTo.slice(-1), upTo].map(inUse);
  assertAtLeast(all.audit, 3e6);
  for (const name of Object.keys({ ...alone, ...all })) assertNear(alone[name] ?? 0, all[name] ?? 0, 100, name);
});

testEachNode('code that the engine has freed is not carried into later files, and live code keeps its name', (runtime) => {
  const recording = record([runtime, '--expose-gc', '--no-compilation-cache', program('fresh_functions.cjs')], { flags: ['--rotate', '250ms', '--hz', '200'] });
  const parts = partsOf(recording);
  const carried = parts.at(-1).json('jit').existing;
  const { loads, existing } = together(parts, 'jit');
  assertAtLeast(loads, 20_000);
  assert.ok(carried < existing + loads / 3, `${carried} of ${loads} are carried`);
  const top = together(parts, 'top');
  assertAtLeast(top.rows.find(({ name }) => name === 'survivor').total, 400e6, 'the time of the function that was made first');
  assert.ok(sum(top.rows.filter(({ name }) => name === '[unknown]').map(({ total }) => total)) < top.total / 100);
});

test('calls are counted exactly across a series, and those that are open go on in the next file', () => {
  const parts = rotated([node, program('split.cjs'), '6'], '--calls=burn', '--calls-timeline');
  const burns = (report) => report.rows.find(({ name }) => name.endsWith('burn'))?.calls ?? 0;
  assert.equal(burns(together(parts, 'calls')), 18);
  assert.equal(sum(parts.map((part) => burns(part.json('calls')))), 18);
  assert.equal(together(parts, 'calls', '--timeline').timeline.length, 18);
  assert.ok(parts.slice(1, -1).some((part) => part.json('calls', '--timeline').timeline[0]?.start_ns === 0));
});

test('a thread that waits through a whole file keeps its stack there', () => {
  const [, , third] = rotated([node, '-e', 'function nap() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500); } nap()'], '--wall').slice(2);
  const stacks = third.stacks('--thread', 'main');
  assertAtLeast(totalOf(stacks.filter(({ names }) => names.includes('nap'))) / totalOf(stacks), 0.9);
});

test('--keep bounds the files while the program runs, and a second run leaves those of the first', async (context) => {
  const flags = ['--rotate', '100ms', '--keep', '3', '--label', 'service=shop', '--label', 'query=a=b'];
  const server = await recordServer(context, { flags });
  for (let i = 0; i < 5; i++) {
    await server.work('busy', 200);
    assert.ok(partsOf(server).length <= 3);
  }
  succeed([binary, 'snapshot', `${server.pid}`]);
  assert.equal(await server.finish(), 0);
  const kept = partsOf(server);
  assert.equal(kept.length, 3);
  assert.doesNotMatch(kept[0].file, /00000[12]\./);
  for (const part of kept) assert.deepEqual(part.json('info').labels, { service: 'shop', query: 'a=b' });

  const { stderr } = record([node, '-e', '0'], { flags, recording: server });
  assert.match(stderr, /next: jitscope top '.*test\.'\*\.jitscope\n/);
  assert.deepEqual(partsOf(server).slice(0, 3), kept);
  assert.equal(together(partsOf(server), 'info').processes.length, 2);
  assert.match(run([binary, 'top', server.file]).stderr, /its series is .*test\.\*\.jitscope/);
  assert.match(succeed([binary, 'top', kept[0].file, kept[2].file]).stderr, /files of the series are missing/);
  assert.match(run([binary, 'top', kept[0].file, kept[0].file]).stderr, /the same part/);
});

test('a program that ends as a new file is due is in the last file', async (context) => {
  const server = await recordServer(context, { flags: ['--rotate', '100ms', '--keep', '1', '--allocs'] });
  await server.work('busy', 200);
  const isInState = (pid, state) => fs.readFileSync(`/proc/${pid}/stat`, 'utf8').includes(`) ${state} `);
  process.kill(server.recorder.pid, 'SIGSTOP');
  await eventually(() => isInState(server.recorder.pid, 'T'));
  process.kill(server.pid, 'SIGKILL');
  await eventually(() => isInState(server.pid, 'Z'));
  await sleep(150);
  process.kill(server.recorder.pid, 'SIGCONT');
  await server.exitStatus();
  const [last, ...others] = partsOf(server);
  assert.deepEqual([others, last.json('info').processes.map(({ pid }) => pid)], [[], [server.pid]]);
});

test('a program that starts late has the whole interval in the first file', () => {
  const [first] = rotated(['sh', '-c', 'sleep 0.4; "$0" "$1" 3', node, program('split.cjs')]);
  assertAtLeast(first.json('info').duration_ns, 700e6, 'the length of the first file');
});

test('a heap snapshot stays in one file, and is found among several', () => {
  const parts = partsOf(record([node, program('split.cjs'), '2'], { flags: ['--rotate', '100ms', '--heap'] }));
  assert.equal(parts.filter((part) => part.json('info').snapshots.some(({ failure }) => failure === null)).length, 1);
  assertAtLeast(together(parts, 'heap').nodes, 10_000);
});

test('unrelated recordings add up, each in its own time', () => {
  const [first, second] = [1, 2].map(() => record([node, '--expose-gc', program('objects.cjs'), 'lives'], { flags: ['--allocs=8k'] }));
  const top = together([second, first], 'top');
  assert.equal(top.total, first.top().total + second.top().total);
  assert.equal(together([second, first], 'top', '--pid', `${second.json('info').processes[0].pid}`).total, second.top().total);
  assert.equal(together([second, first], 'top', '--to', `${first.json('info').duration_ns + 1}ns`).total, first.top().total);
  const alive = (report) => report.rows.find(({ type }) => type === 'Immortal').alive;
  assertNear(alive(together([first, second], 'lifetimes')), alive(first.json('lifetimes')) + alive(second.json('lifetimes')), 1);
});

test('bad options for a service get exit status 2 and the cause', () => {
  const cases = [
    [['--keep', '2'], /requires --rotate/],
    [['--rotate', '1ms'], /at least 100ms/],
    [['--rotate', '1', '--keep', '0'], /--keep/],
    [['--rotate', '1', '--exact-lifetimes'], /excludes/],
    [['--label', 'prod'], /not KEY=VALUE/],
    [['--label', 'pid=1'], /its own label pid/],
    [['--label', 'a=1', '--label', 'a=2'], /given twice/],
  ];
  for (const [flags, cause] of cases) {
    const { status, stderr } = run([binary, 'record', ...flags, '--', 'true'], { cwd: scratch() });
    assert.equal(status, 2, flags.join(' '));
    assert.match(stderr, cause);
  }
});
