// Attaching to each runtime, in programs that were started without jitscope and have compiled their code already.
import assert from 'node:assert/strict';
import path from 'node:path';
import { attach, cycle, cycleCount, detached, isSampled, procText, startRecorder, startTarget } from './attach_harness.mjs';
import { assertAtLeast, assertCalls, assertNear, binary, dart, eventually, fullTestWith, gjs, javaClass, lineOf, monos, nodes, onPath, program, Recording, scratch, shareOf, succeed, testEachDart, testEachJava, testWith } from './harness.mjs';
import { testEachGjs } from './runtimes/spidermonkey.mjs';

const source = (name) => program(`attach/${name}`);

function cpuMsOf(pid) {
  const [user, system] = procText(pid, 'stat').split(') ')[1].split(' ').slice(11, 13);
  return 10 * (Number(user) + Number(system));
}

/** Records while `work` runs. By default, that is until the target has used one more second of CPU time. */
async function recordWhile({ pid }, flags, work = () => useCpu(pid, 1000)) {
  const { child, finished } = startRecorder(pid, flags);
  await eventually(() => isSampled(pid) || child.exitCode !== null);
  await work();
  child.kill('SIGINT');
  const recording = await finished;
  assert.equal(recording.status, 0, recording.stderr);
  await detached(pid);
  return recording;
}

function useCpu(pid, ms) {
  const end = cpuMsOf(pid) + ms;
  return eventually(() => cpuMsOf(pid) >= end);
}

function assertNamed(recording) {
  const unknown = shareOf(recording.stacks(), (names) => names.includes('[unknown]'));
  assert.ok(unknown < 0.01, `${unknown} of the time has an unknown frame`);
}

/** Attaches to a program that splits its time 60/30/10. */
async function recordSplit(target, names, work) {
  const recording = await recordWhile(target, ['--hz', '5000'], work);
  const top = recording.top();
  const whole = top.sum('self', (row) => names.includes(row.name));
  assertAtLeast(whole / top.total, 0.5, 'the share of the three functions');
  names.forEach((name, i) => assertNear((100 * top.row(name).self) / whole, [60, 30, 10][i], 3, name));
  assertNamed(recording);
  return recording;
}

const warningsOf = (recording) => JSON.stringify(recording.json('info').warnings);
const sessionsIn = (recording) => recording.json('heap').rows.find((row) => row.type === 'Session')?.count;

function snapshotOf({ pid }) {
  const recording = new Recording();
  succeed([binary, 'snapshot', `${pid}`, '-o', recording.file]);
  return recording;
}

/** The program must go on working, and the mappings that we leave must not grow with the cycles. */
async function survivesCycles(target, flags) {
  const rounds = async () => Number((await target.ask()).match(/^alive (\d+)$/)[1]);
  const ourMappings = () => procText(target.pid, 'maps').split('\n').filter((line) => line.includes('memfd:jitscope')).length;
  let first;
  await cycle(target, {
    flags,
    count: Math.max(cycleCount, 3 * flags.length),
    async check() {
      for (const before = await rounds(); (await rounds()) === before; );
      assert.equal(ourMappings(), (first ??= ourMappings()));
    },
  });
}

const SPLIT = ['sixty', 'thirty', 'Small.ten'];

for (const node of nodes) {
  const testNode = (name, body, test = testWith) => test(node.path, node.label, `${name}, on ${node.label}`, body);
  const start = (context, name, mode = '', options = []) => startTarget(context, [node.path, ...options, source(name), mode]);

  testNode('functions inlined into a running loop have their shares, callers and lines at each attach', async (context) => {
    const target = await start(context, 'split.cjs', 'busy');
    await attach(target.pid, ['--duration', '0.05']);
    const recording = await recordSplit(target, SPLIT);
    assertCalls(recording.stacks(), 'endless', 'sixty');
    assert.equal(recording.top('--lines').row('sixty').line, lineOf(source('split.cjs'), 'The line of sixty'));
    assert.equal(recording.json('info').processes[0].runtime, 'node');
  });

  testNode('optimised code that the event loop calls has its shares', async (context) => {
    assertCalls((await recordSplit(await start(context, 'split.cjs', 'served'), SPLIT)).stacks(), 'serve', 'batch', 'sixty');
  }, fullTestWith);

  for (const tier of ['interpreter', 'baseline']) {
    testNode(`old code in the ${tier} tier has names and lines`, async (context) => {
      const options = ['--no-opt', '--no-maglev', tier === 'baseline' ? '--sparkplug' : '--no-sparkplug'];
      const target = await start(context, 'split.cjs', 'cold', options);
      const recording = await recordWhile(target, [], () => useCpu(target.pid, 500));
      assertNamed(recording);
      assertCalls(recording.stacks(), 'serve', 'batch', 'sixty');
      assert.equal(recording.top('--lines').row('sixty').line, lineOf(source('split.cjs'), 'The line of sixty'));
    }, tier === 'baseline' ? fullTestWith : testWith);
  }

  testNode('old WebAssembly and regular expressions have names', async (context) => {
    const target = await start(context, 'other_code.cjs');
    const recording = await recordWhile(target, [], () => useCpu(target.pid, 400));
    assertNamed(recording);
    for (const name of ['countDown', 'RegExp']) assertCalls(recording.stacks(), 'round', name);
  });

  testNode('workers are recorded, whether they start before the attach or after it', async (context) => {
    const target = await start(context, 'split.cjs', 'workers');
    const recording = await recordSplit(target, SPLIT, async () => {
      assert.equal(await target.ask(), 'done');
      await useCpu(target.pid, 1000);
    });
    assertAtLeast(recording.top().row('lateWork').total, 1);
  });

  testNode('objects that old code allocates together get their own samples', async (context) => {
    const target = await start(context, 'objects.cjs');
    const recording = await recordWhile(target, ['--allocs=64k', '--heap']);
    const bytesOf = (type) => recording.json('allocs', '--type', `^${type}$`).rows.reduce((sum, row) => sum + row.bytes, 0);
    assertNear(bytesOf('Left') / (bytesOf('Left') + bytesOf('Right')), 0.5, 0.05, 'the share of Left');
    assert.ok(recording.json('gc').rows.some((row) => row.kind === 'minor'));
    assert.equal(sessionsIn(recording), 5000);
  });

  testNode('an idle program gives a snapshot and its waiting time', async (context) => {
    const target = await start(context, 'objects.cjs', 'idle');
    assert.equal(sessionsIn(snapshotOf(target)), 5000);
    await detached(target.pid);
    const recording = await attach(target.pid, ['--wall', '--duration', '0.2']);
    assert.ok(recording.stacks().some(({ names }) => names.includes('uv_run')));
    assert.doesNotMatch(warningsOf(recording), /blocked/);
  });

  testNode('a thread that is blocked at the attach is named once it runs, and a warning says so', async (context) => {
    const target = await start(context, 'objects.cjs', 'blocked');
    const recording = await recordWhile(target, [], async () => {
      assert.equal(await target.ask(), 'ready');
      await useCpu(target.pid, 200);
    });
    assert.match(warningsOf(recording), /blocked in native code/);
    assertAtLeast(shareOf(recording.stacks(), (names) => names.includes('makePairs')), 0.5);
  });

  testNode('a program under load survives many attaches', async (context) => {
    await survivesCycles(await start(context, 'load.cjs'), [['--wall'], ['--allocs']]);
  });
}

let service;
function monoService() {
  if (service) return service;
  service = path.join(scratch(), 'Service.exe');
  succeed(['mcs', '-debug', '-optimize', `-out:${service}`, source('Service.cs')]);
  return service;
}

for (const mono of monos) {
  const testMono = (name, body) => testWith(mono.path && onPath('mcs'), mono.label, `${name}, on ${mono.label}`, body);
  const start = (context, mode) => startTarget(context, [mono.path, monoService(), mode]);

  testMono('old JIT methods have their shares, callers and lines at each attach', async (context) => {
    const target = await start(context, 'split');
    assert.match(warningsOf(await attach(target.pid, ['--allocs', '--duration', '0.05'])), /allocations are not recorded/);
    const recording = await recordSplit(target, ['Service.Sixty', 'Service.Thirty', 'Service.Ten']);
    assertCalls(recording.stacks(), 'System.Threading.ThreadHelper.ThreadStart', 'Service.Sixty');
    assert.equal(recording.top('--lines').rows[0].line, lineOf(source('Service.cs'), 'The line of Sixty'));
  });

  testMono('old AOT methods have names, and collections and static fields are recorded', async (context) => {
    const target = await start(context, 'sort');
    const snapshot = snapshotOf(target);
    assert.equal(sessionsIn(snapshot), 5000);
    assert.match(JSON.stringify(snapshot.json('heap', '--why', 'Session').rows[0]), /static field.*sessions/);
    await detached(target.pid);
    const recording = await recordWhile(target, []);
    assertNamed(recording);
    assertCalls(recording.stacks(), 'Service.Sort', 'System.Number.UInt32ToDecStr');
    assert.ok(recording.json('gc').rows.some((row) => row.kind === 'minor'));
  });

  testMono('a program under load survives many attaches', async (context) => {
    await survivesCycles(await start(context, 'load'), [['--wall'], ['--heap']]);
  });
}

const startGjs = (context, mode) => startTarget(context, [gjs, '-m', program('gjs/service.js'), mode]);

for (const mode of ['busy', 'served']) {
  testWith(gjs, 'gjs', `a ${mode} gjs has its shares at each attach, and a warning says what is missing`, async (context) => {
    const target = await startGjs(context, mode);
    await attach(target.pid, ['--duration', '0.05']);
    assert.match(warningsOf(await recordSplit(target, ['sixty', 'thirty', 'ten'])), /no class names/);
  });
}

testWith(gjs, 'gjs', 'gjs gives allocations, collections and a snapshot, also if it ends while attached', async (context) => {
  const target = await startGjs(context, 'load');
  const { finished } = startRecorder(target.pid, ['--allocs=16k', '--heap']);
  await eventually(() => isSampled(target.pid));
  await useCpu(target.pid, 300);
  target.child.stdin.end();
  assert.deepEqual(await target.exited, [0, null]);
  const recording = await finished;
  assertAtLeast(recording.json('allocs', '--type', '^Item$').rows.length, 1);
  assert.ok(recording.json('gc').rows.some((row) => row.kind === 'minor'));
  assert.equal(sessionsIn(recording), 5000);
});

testEachGjs('code that was compiled before an attach has its lines', async (engine, context) => {
  const service = program('gjs/service.js');
  const target = await startTarget(context, [engine.gjs, '-m', service, 'served']);
  const recording = await attach(target.pid, ['--duration', '1']);
  assert.equal(recording.top('--lines').row('sixty').line, engine.major > 102 ? lineOf(service, 'i < 600') : 0);
});

testWith(onPath('cjs'), 'cjs', 'an attach to an unknown version of SpiderMonkey says why only native code is named', async (context) => {
  const target = await startTarget(context, ['cjs', '-c', 'print("ready"); for (;;);']);
  assert.match(warningsOf(await attach(target.pid, ['--duration', '0.2'])), /does not know this version of spidermonkey, so only its native code/);
});

testWith(gjs, 'gjs', 'gjs under load survives many attaches', async (context) => {
  await survivesCycles(await startGjs(context, 'load'), [['--wall'], ['--allocs', '--heap']]);
});

const dartFiles = {};
function dartService(kind, dart) {
  const key = `${kind} ${dart}`;
  if (!dartFiles[key]) {
    dartFiles[key] = path.join(scratch(), kind === 'kernel' ? 'service.dill' : 'service');
    succeed([dart, 'compile', kind, '-o', dartFiles[key], source('service.dart')]);
  }
  return kind === 'kernel' ? [dart, dartFiles[key]] : [dartFiles[key]];
}

testEachDart('old JIT code has its shares, it gives a snapshot, and a warning says what is missing', async (dart, context) => {
  const target = await startTarget(context, [...dartService('kernel', dart), 'split']);
  assert.equal(sessionsIn(snapshotOf(target)), 5000);
  await detached(target.pid);
  assert.match(warningsOf(await recordSplit(target, ['sixty', 'thirty', 'ten'])), /collections, deopts and isolates/);
  const { finished } = startRecorder(target.pid, ['--heap']);
  await eventually(() => isSampled(target.pid));
  target.child.stdin.end();
  assert.deepEqual(await target.exited, [0, null]);
  assert.equal(sessionsIn(await finished), 5000);
});

fullTestWith(dart, 'Dart', 'a compiled Dart program has names', async (context) => {
  const recording = await recordWhile(await startTarget(context, [...dartService('exe', dart), 'split']), []);
  assertNamed(recording);
  assertAtLeast(shareOf(recording.stacks(), (names) => names.includes('split')), 0.8);
});

testEachDart('a program under load survives many attaches', async (dart, context) => {
  await survivesCycles(await startTarget(context, [...dartService('kernel', dart), 'load']), [['--wall'], ['--heap']]);
});

testEachJava('old code has its shares, callers and lines', async (java, context) => {
  const recording = await recordSplit(await startTarget(context, [java, ...javaClass('Split'), 'serve']), ['Split.sixty', 'Split.thirty', 'Split.ten']);
  assertCalls(recording.stacks(), 'start_thread', 'Split.round', 'Burn.during', 'Split.sixty');
  assert.equal(recording.top('--lines').row('Split.sixty').line, lineOf(program('java/Split.java'), 'hot in sixty'));
  assert.deepEqual([recording.json('info').processes[0].runtime, warningsOf(recording)], ['java', '[]']);
});

testEachJava('each attach samples allocations, and an idle program gives a snapshot', async (java, context) => {
  const target = await startTarget(context, [java, '-Xmn2m', ...javaClass('Split'), 'serve']);
  for (let i = 0; i < 2; i++) {
    const recording = await recordWhile(target, ['--allocs=64k']);
    assert.equal(recording.json('allocs').rows[0].type, 'long[]');
    assert.ok(recording.json('gc').rows.some((row) => row.kind === 'minor'));
  }
  assert.equal(sessionsIn(snapshotOf(await startTarget(context, [java, ...javaClass('KnownHeap'), 'serve']))), 1234);
});

testEachJava('the program survives cycles', async (java, context) => {
  await survivesCycles(await startTarget(context, [java, '-Xmn2m', ...javaClass('Split'), 'serve']), [[], ['--allocs=4k', '--heap', '--wall']]);
});
