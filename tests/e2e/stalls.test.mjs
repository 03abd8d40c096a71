import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import test from 'node:test';
import { inBrowser, testInBrowser } from './browser.mjs';
import { assertAtLeast, assertNear, binary, fileWith, lineOf, node, program, record, recordServer, run, scratch, succeed, testEachNode } from './harness.mjs';

const file = program('stalls.cjs');
const ms = (ns) => ns / 1e6;
const isIn = (name) => (row) => row.stack.some((frame) => frame.name === name);
const onCpu = (row) => ms(row.duration_ns - row.off_cpu_ns);

function recordStalls(nodePath, thread, flags) {
  const fifo = path.join(scratch(), 'fifo');
  succeed(['mkfifo', fifo]);
  const recording = record([nodePath, '--expose-gc', file, thread, fifo], { flags });
  return Object.assign(recording, JSON.parse(recording.stdout));
}

testEachNode("--wall gives each known stall its length and its cause, in a worker's loop", (nodePath) => {
  const recording = recordStalls(nodePath, 'worker', ['--wall']);
  const { rows, loops } = recording.json('stalls');
  const found = {};
  for (const [name, length] of Object.entries(recording.stalls)) {
    const row = (found[name] = rows.find(isIn(name)) ?? assert.fail(`no ${name} in ${recording.text('stalls')}`));
    assertNear(ms(row.duration_ns), length, 30 + length / 10, name);
    assert.equal(row.thread, 'worker 1');
    assert.notEqual(row.tid, row.pid);
  }
  assert.deepEqual([found.compute.name, found.compute.file, found.compute.line], ['spin', file, lineOf(file, 'function spin')]);
  assert.deepEqual([found.readSlowFile.blocking_call, found.runChild.blocking_call], ['readFileSync', 'execFileSync']);
  for (const name of ['readSlowFile', 'runChild']) assertAtLeast(ms(found[name].blocking_ns), 240, name);
  assertAtLeast(ms(found.collect.gc_ns) / onCpu(found.collect), 0.8, 'the share of collection');
  assertNear(ms(found.compute.gc_ns + found.compute.blocking_ns), 0, 30);
  assert.deepEqual(rows.filter(isIn('shortTurn')).filter((row) => onCpu(row) > 100), []);
  assertNear(loops.find(({ thread }) => thread === 'worker 1').utilization, recording.utilization, 0.07);
});

testEachNode('turns that follow each other at once keep their own lengths', (nodePath) => {
  const script = fileWith(`const { burn } = require(${JSON.stringify(program('burn.cjs'))});
    const lengths = [];
    function step() {
      const start = performance.now();
      burn(lengths.length % 2 ? 60 : 30, () => Math.random());
      lengths.push(performance.now() - start);
      if (lengths.length < 12) setImmediate(step);
      else setTimeout(() => console.log(JSON.stringify(lengths)), 10);
    }
    setTimeout(() => setImmediate(step), 100);`, 'chain.cjs');
  const recording = record([nodePath, script]);
  const { rows, unresolved } = recording.json('stalls');
  const found = rows.filter(isIn('step')).sort((a, b) => a.start_ns - b.start_ns);
  assert.deepEqual([found.length, unresolved], [12, []]);
  JSON.parse(recording.stdout).forEach((length, i) => assertNear(ms(found[i].duration_ns), length, 15, `turn ${i}`));
});

const plain = recordStalls(node, 'main', []);

test('CPU samples show the stalls that compute, and count no waiting', () => {
  const { rows } = plain.json('stalls');
  // On a crowded machine, a long wait for the CPU cuts a turn in pieces.
  for (const [name, cpu] of [['compute', 300], ['chainPromises', 200]]) {
    const pieces = rows.filter(isIn(name));
    assertNear(pieces.reduce((sum, row) => sum + onCpu(row), 0), cpu, cpu / 3, name);
    for (const row of pieces) assert.ok(ms(row.duration_ns) < plain.stalls[name] + 10, name);
  }
  assert.deepEqual(rows.filter(isIn('shortTurn')).filter((row) => onCpu(row) > 100), []);
  assert.deepEqual(rows.filter(isIn('readSlowFile')), []);
  assert.deepEqual(rows.map((row) => row.duration_ns), rows.map((row) => row.duration_ns).sort((a, b) => b - a));
  assert.match(plain.text('stalls'), /busy +of +event loop[^]*spin ← exports.burn +\S*stalls.cjs:\d+[^]*record with --wall/);
  assert.match(plain.text('top'), /s +is the longest of \d+ stalls of the event loop[^]*`jitscope\s+stalls`/);
});

test('a selection picks stalls, and does not change them', () => {
  const { rows } = plain.json('stalls');
  const row = rows.find(isIn('compute'));
  assert.deepEqual(plain.json('stalls', '--focus', '^compute$').rows, rows.filter(isIn('compute')));
  assert.deepEqual(plain.json('stalls', '--from', `${row.start_ns + 1}ns`, '--to', `${row.start_ns + row.duration_ns}ns`).rows, [row]);
  assert.deepEqual(plain.json('stalls', '--min-duration', '60').rows, []);
});

test('a saturated HTTP server has only its slow requests as stalls', async (context) => {
  const server = await recordServer(context, { command: [node, program('stalling_server.cjs')] });
  const options = { host: '127.0.0.1', port: Number(await server.nextLine()), agent: new http.Agent({ keepAlive: true }) };
  const get = async (url) => once((await once(http.get({ ...options, path: url }), 'response'))[0].resume(), 'end');
  let sent = 0;
  await Promise.all(Array.from({ length: 32 }, async () => {
    while (++sent < 4000) await get(sent % 1000 === 0 ? '/report' : '/');
  }));
  options.agent.destroy();
  assert.equal(await server.finish(), 0);
  const { rows } = server.json('stalls');
  assertNear(rows.filter(isIn('buildReport')).reduce((sum, row) => sum + onCpu(row), 0), 600, 200, 'the time of the reports');
  assert.deepEqual(rows.filter((row) => !isIn('buildReport')(row) && onCpu(row) > 60), []);
});

test('input without an event loop is explained', () => {
  assert.match(record([node, program('split.cjs'), '0.2']).text('stalls'), /No sample .* is in an event loop|Found no turn/);
  const { status, stderr } = run([binary, 'stalls', fileWith('main;a 1\n')]);
  assert.equal(status, 1);
  assert.match(stderr, /has no native frames of the event loop/);
});

testInBrowser("the page's timeline has the loop's utilisation and its stalls", () => {
  const page = path.join(scratch(), 'page.html');
  plain.text('view', '-o', page, '--no-open');
  const { rows, loops } = plain.json('stalls');
  const row = rows.find(isIn('compute'));
  return inBrowser(page, async (tab) => {
    const canvas = tab.locator('.track', { hasText: `loop, ${(100 * loops[0].utilization).toFixed(1)}% busy` }).locator('canvas');
    const { width } = await canvas.boundingBox();
    await canvas.hover({ position: { x: (width * (row.start_ns + row.duration_ns / 2)) / plain.json('info').duration_ns, y: 5 } });
    await tab.getByText(`Stall of ${ms(row.duration_ns).toFixed(ms(row.duration_ns) < 99.95 ? 1 : 0)} ms in spin`).or(tab.getByText(`Stall of ${(row.duration_ns / 1e9).toFixed(2)} s in spin`)).waitFor();
  });
});
