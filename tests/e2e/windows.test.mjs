// `jitscope start`, `stop` and `snapshot`, several times on one recording.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { detached, isSampled, startRecorder, startTarget } from './attach_harness.mjs';
import { Recording, assertAtLeast, assertNear, binary, eventually, fileWith, host, node, program, recordServer, run, succeed } from './harness.mjs';

const control = (action, server) => succeed([binary, action, `${server.recorder.pid}`]).stderr;
const fileIn = (message) => new Recording(/(\/.*?\.jitscope)/.exec(message)[1]);
const filesOf = (server) => fs.readdirSync(path.dirname(server.file)).sort();
const marksIn = (recording) => recording.top().rows.map((row) => row.name).filter((name) => /^(window|between)/.test(name));

/** Runs `work` in a window, and checks that the file is complete and lasts as long as the window. */
async function inWindow(server, work) {
  const beforeStart = performance.now();
  const recording = fileIn(control('start', server));
  const afterStart = performance.now();
  await work();
  const beforeStop = performance.now();
  assert.equal(fileIn(control('stop', server)).file, recording.file);
  const longest = performance.now() - beforeStart;
  const info = recording.json('info');
  assert.deepEqual([info.complete, info.warnings], [true, []]);
  assert.ok(info.duration_ns / 1e6 >= beforeStop - afterStart && info.duration_ns / 1e6 <= longest, `the file lasts ${info.duration_ns} ns, the window at most ${longest} ms`);
  return recording;
}

test('each window is a file with its own samples and length, and the first has the name that -o gave', async (context) => {
  const server = await recordServer(context, { flags: ['--paused'] });
  const windows = [];
  for (let i = 1; i <= 3; i++) {
    await server.work('between', 200);
    windows.push(await inWindow(server, () => server.work(`window${i}`, 200)));
  }
  assert.match(run([binary, 'stop', `${server.pid}`]).stderr, /stopped already/);
  const bytes = windows.map(({ file }) => fs.readFileSync(file));
  assert.equal(await server.finish(), 0);
  assert.deepEqual(windows.map(({ file }) => fs.readFileSync(file)), bytes);
  assert.deepEqual(windows.map(({ file }) => path.basename(file)), ['test.jitscope', 'test.000002.jitscope', 'test.000003.jitscope']);
  windows.forEach((window, i) => {
    assert.deepEqual(marksIn(window), [`window${i + 1}`]);
    assertAtLeast(window.top().row('exports.burn').total, 150e6, 'the time in code from before the window');
    assertNear(window.json('info').processes[0].cpu_ns, window.top().total, 40e6, 'the CPU time');
  });
  const all = JSON.parse(succeed([binary, 'top', '--json', ...windows.map(({ file }) => file)]).stdout);
  assert.equal(all.total, windows.reduce((sum, window) => sum + window.top().total, 0));

  const paused = new Recording(`${server.file}.paused`);
  assert.equal(paused.top().samples, 0);
  assert.match(paused.text('jit', '--focus', '^between$'), /between/);
  assert.equal(filesOf(server).length, 4);
});

test('a recording that was not paused goes on after its file is removed, and overwrites no earlier window', async (context) => {
  const server = await recordServer(context, { flags: ['--wall'] });
  const earlier = server.file.replace('.jitscope', '.000002.jitscope');
  fs.writeFileSync(earlier, 'earlier');
  await server.work('window1', 100);
  assert.equal(fileIn(control('start', server)).file, server.file);
  control('stop', server);
  assert.deepEqual(marksIn(server), ['window1']);
  fs.rmSync(server.file);
  await server.work('between', 50);
  const last = fileIn(control('start', server));
  await server.work('window2', 100);
  assert.equal(await server.finish(), 0);
  assert.deepEqual([path.basename(last.file), fs.readFileSync(earlier, 'utf8')], ['test.000003.jitscope', 'earlier']);
  assert.deepEqual([marksIn(last), last.json('info').complete], [['window2'], true]);
  assert.ok(last.top().row('exports.burn').total > 0);
});

// It obeys lines as server.cjs does, but runs them as code.
const evaluator = fileWith(`
  class Order { id = 1 }
  const kept = [];
  function order() { kept.push(new Order()); }
  function orders(count) { for (let i = 0; i < count; i++) order(); }
  require('readline').createInterface({ input: process.stdin }).on('line', async (line) => { await eval(line); console.log('done'); });
  console.log(process.pid);`, 'evaluator.cjs');

for (const flag of ['--calls', '--counts-only']) {
  test(`under ${flag}, a window has exactly its own calls and objects`, async (context) => {
    const server = await recordServer(context, { flags: ['--paused', flag, '--allocs=64'], command: [node, evaluator] });
    for (const count of [300, 500]) {
      await server.work('orders(1000)', '');
      // The agent changes V8's sampler on the program's own thread, so that needs a turn first.
      const window = await inWindow(server, async () => {
        await server.work('new Promise((resolve) => setTimeout(resolve, 100))', '');
        await server.work(`orders(${count})`, '');
      });
      assert.equal(window.json('calls').rows.find((row) => row.name === 'order').calls, count);
      assertNear(window.json('allocs', '--by', 'type').rows.find((row) => row.type === 'Order').count, count, count / 4);
    }
    assert.equal(await server.finish(), 0);
  });
}

test('a process that starts between windows is sampled only in the next', async (context) => {
  const server = await recordServer(context, { command: [node, evaluator] });
  control('stop', server);
  const ask = (line) => server.work(`child.stdin.write('${line}\\n'); new Promise((resolve) => child.stdout.on('data', (text) => /done/.test(text) && resolve()))`, '');
  await server.work(`globalThis.child = require('child_process').spawn(process.execPath, [${JSON.stringify(program('server.cjs'))}])`, '');
  await ask('between 100');
  assert.deepEqual(marksIn(await inWindow(server, () => ask('window2 100'))), ['window2']);
  await server.work('child.stdin.end()', '');
  assert.equal(await server.finish(), 0);
});

test('a snapshot goes into the open file, and between windows into a file of its own', async (context) => {
  const server = await recordServer(context, { flags: ['--paused', '--heap'], command: [node, evaluator] });
  const ordersIn = (recording) => recording.json('heap').rows.find((row) => row.type === 'Order').count;
  const snapshot = async () => {
    await server.work('orders(1000)', '');
    return fileIn(control('snapshot', server));
  };
  assert.equal((await snapshot()).file, server.file);
  control('start', server);
  control('stop', server);
  const first = ordersIn(server);
  assertNear(first, 1000, 2);
  for (const more of [1000, 2000]) {
    const own = await snapshot();
    assert.deepEqual([own.json('info').complete, ordersIn(own)], [true, first + more]);
  }
  assert.equal(ordersIn(await inWindow(server, snapshot)), first + 3000);
  assert.equal(await server.finish(), 0);
  assert.deepEqual(filesOf(server), [...[2, 3, 4, 5].map((number) => `test.00000${number}.jitscope`), 'test.jitscope']);
  assert.equal(ordersIn(new Recording(server.file.replace('.jitscope', '.000005.jitscope'))), first + 3000);
});

test('--rotate makes no files between windows, and --duration counts only the time in windows', async (context) => {
  const server = await recordServer(context, { flags: ['--paused', '--rotate', '100ms', '--duration', '2'] });
  control('start', server);
  control('stop', server);
  const files = filesOf(server);
  await server.work('between', 300);
  assert.deepEqual(filesOf(server), files);
  control('start', server);
  await server.work('window2', 100);
  await eventually(() => /recording has ended/.test(run([binary, 'start', `${server.pid}`]).stderr));
  assert.equal(await server.finish(), 0);
  const later = filesOf(server).slice(files.length).map((name) => path.join(path.dirname(server.file), name));
  const top = JSON.parse(succeed([binary, 'top', '--json', ...later]).stdout);
  assert.deepEqual(top.rows.map((row) => row.name).filter((name) => /^(window|between)/.test(name)), ['window2']);
});

test('a recording into a device has one window', async (context) => {
  const server = await recordServer(context, { flags: ['--paused'], recording: new Recording('/dev/null') });
  control('start', server);
  control('stop', server);
  assert.match(run([binary, 'start', `${server.pid}`]).stderr, /recording has ended/);
  assert.equal(await server.finish(), 0);
});

test('a process that was attached to with --paused has windows too', async (context) => {
  const target = await startTarget(context, [host('attach_target'), 'split', 'answer']);
  const recording = new Recording();
  const { child, finished } = startRecorder(target.pid, ['--paused'], { recording });
  await eventually(() => fs.existsSync(recording.file));
  for (let i = 0; i < 2; i++) {
    const hasSamples = () => filesOf(recording).filter((name) => name.endsWith('.jitscope')).every((name) => new Recording(path.join(path.dirname(recording.file), name)).top().samples > 50);
    assert.ok((await inWindow({ recorder: child }, () => eventually(hasSamples))).top().row('sixty').self > 0);
    await eventually(() => !isSampled(target.pid));
  }
  child.kill('SIGINT');
  assert.equal((await finished).status, 0);
  await detached(target.pid);
});

for (const isBetweenWindows of [false, true]) {
  test(`stop --final ends the recording for good, ${isBetweenWindows ? 'between windows' : 'in a window'}`, async (context) => {
    const server = await recordServer(context);
    await server.work('first', 100);
    if (isBetweenWindows) control('stop', server);
    assert.ok(succeed([binary, 'stop', '--final', `${server.pid}`]).stderr.includes(`${server.file} is complete`));
    assert.match(run([binary, 'start', `${server.pid}`]).stderr, /not being recorded/);
    assert.ok(server.top().row('first').total > 0);
    assert.equal(await server.finish(), 0);
  });
}
