// What Chromium, Node, perf and gjs write, against what their own tools make of it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';
import { inBrowser, testInBrowser } from './browser.mjs';
import { assertAtLeast, assertCalls, assertNear, binary, fileWith, gjs, host, node, onPath, program, Recording, run, scratch, succeed, testWith } from './harness.mjs';

/** Checks the samples, the time and the collections of a trace against DevTools' model. */
async function assertAsInDevTools(file) {
  await import('@paulirish/trace_engine/analyze-trace.mjs'); // For its stand-ins for the DOM.
  const { TraceModel } = await import('@paulirish/trace_engine/models/trace/trace.js');
  const { traceEvents } = JSON.parse(fs.readFileSync(file));
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(traceEvents);
  const profiles = [...model.parsedTrace().data.Samples.profilesInProcess.values()].flatMap((threads) => [...threads.values()]);
  const names = profiles.flatMap(({ rawProfile, parsedProfile }) => rawProfile.samples.map((id) => parsedProfile.nodeById(id).functionName));
  const trace = new Recording(fileWith(zlib.gzipSync(fs.readFileSync(file))));
  const samples = trace.top('--sample-index', 'samples');
  assert.deepEqual([samples.total, samples.row('sixty').self], [names.length, names.filter((name) => name === 'sixty').length]);
  const wall = profiles.reduce((sum, { parsedProfile }) => sum + parsedProfile.profileEndTime - parsedProfile.profileStartTime, 0);
  const top = trace.top('--sample-index', 'wall');
  assertNear(top.total / 1e6, wall, 0.001);
  assert.equal(trace.top().total, top.total - top.sum('self', ({ name }) => name === '(idle)'));
  assert.equal(trace.json('gc').rows.length, traceEvents.filter(({ name, ph }) => /^M(in|aj)orGC$/.test(name) && ph !== 'E').length);
  return trace;
}

test("Node's trace events have DevTools' totals", async () => {
  const cwd = scratch();
  succeed([node, '--expose-gc', '--no-turbo-inlining', '--no-maglev-inlining', '--trace-event-categories=v8,node.console,disabled-by-default-v8.cpu_profiler', '-e', `
    const session = new inspector.Session();
    session.connect();
    session.post('Profiler.enable');
    session.post('Profiler.start');
    console.time('work');
    process.argv[2] = 2;
    require(${JSON.stringify(program('split.cjs'))});
    console.timeEnd('work');
    gc();
    session.post('Profiler.stop');`], { cwd });
  const trace = await assertAsInDevTools(path.join(cwd, 'node_trace.1.log'));
  assert.equal(trace.top().row('sixty').file, program('split.cjs'));
  assert.deepEqual(trace.json('markers').rows.map(({ name }) => name), ['time::work']);
});

testInBrowser("Chromium's trace has DevTools' totals, and its measures select a time", async () => {
  const file = path.join(scratch(), 'trace.json');
  await inBrowser(fileWith('<!doctype html>', 'empty.html'), async (page) => {
    const browser = page.context().browser();
    await browser.startTracing(page, { path: file, categories: ['devtools.timeline', 'v8', 'blink.user_timing', 'disabled-by-default-v8.cpu_profiler'] });
    await page.addScriptTag({ content: `
      function sixty() { for (let i = 0, kept; i < 3e7; i++) kept = globalThis.sink = [i]; }
      function other() { for (let i = 0; i < 3e7; i++) globalThis.sink = i; }
      performance.mark('start');
      sixty();
      performance.measure('first', 'start');
      other();` });
    await browser.stopTracing();
  }, { browsers: ['Chromium'] });
  const trace = await assertAsInDevTools(file);
  assertAtLeast(trace.json('gc').rows.length, 1);
  const first = trace.top('--from', 'first', '--to', 'first');
  assertAtLeast(first.row('sixty').self / trace.top().row('sixty').self, 0.9);
  assertNear(first.sum('self', ({ name }) => name === 'other') / trace.top().row('other').self, 0, 0.1);
});

const PERF_RECORD = ['perf', 'record', '-e', 'cpu-clock:u', '--no-buildid-cache'];
const canRecord = onPath('perf') && run([...PERF_RECORD, '-o', path.join(scratch(), 'probe'), 'true']).status === 0;

testWith(canRecord, 'a perf that may record', '`perf script` has the totals of `perf report`, with each choice of fields', () => {
  const cwd = scratch();
  const perf = (...args) => succeed(['perf', ...args], { cwd, env: { HOME: cwd, DEBUGINFOD_URLS: '' } }).stdout;
  perf(...PERF_RECORD.slice(1), '-e', 'page-faults:u', '-F', '499', '-g', node, '--perf-basic-prof', '--no-turbo-inlining', '--no-maglev-inlining', program('split.cjs'), '2');
  const [clock, faults] = perf('report', '--stdio', '--no-children', '-g', 'none', '-F', 'period,sample,sym').split('# Samples:').slice(1).map((part) => {
    const rows = [...part.matchAll(/^ *(\d+) +(\d+) +\[.\] (.*)/gm)];
    const sum = (column, pattern = /./) => rows.filter((row) => pattern.test(row[3])).reduce((total, row) => total + Number(row[column]), 0);
    return { period: sum(1), samples: sum(2), sixty: sum(1, /^JS:.'?sixty /) };
  });
  const forms = [[], ['-G'], ['--header', '--ns', '-F', '+pid'], ['--show-task-events', '--show-mmap-events'], ['-F', 'comm,tid,period,event,ip,sym,dso']];
  const files = forms.map((flags) => new Recording(fileWith(perf('script', ...flags))));
  fs.rmSync(`/tmp/perf-${files[2].json('info').processes[0].pid}.map`);
  for (const [index, file] of files.entries()) {
    const top = file.top();
    const found = [top.unit, top.total, top.samples, top.row('sixty').self, top.row('sixty').file, file.top('--sample-index', 'page-faults:u').total];
    assert.deepEqual(found, ['ns', clock.period, clock.samples, clock.sixty, program('split.cjs'), faults.period], forms[index].join(' '));
  }
  assertCalls(files[0].stacks(), 'node::Start', 'sixty');
});

test("samply's addresses are named from the binary on disk, if it is that build", () => {
  for (const [file, name] of [[host('busy'), 'main'], [binary, 'main']]) {
    const [, codeId] = succeed(['readelf', '-n', file]).stdout.match(/Build ID: (\w+)/);
    const [, base] = succeed(['readelf', '-lW', file]).stdout.match(/LOAD +\w+ (\w+)/);
    const address = parseInt(succeed(['nm', file]).stdout.match(new RegExp(`^(\\w+) T ${name}$`, 'm'))[1], 16) - Number(base);
    const withId = (id) => new Recording(fileWith(JSON.stringify({
      meta: { preprocessedProfileVersion: 49, interval: 1, symbolicated: false },
      libs: [{ path: file, codeId: id }],
      threads: [{
        name: 'main',
        stringArray: [`0x${address.toString(16)}`],
        resourceTable: { lib: [0] },
        funcTable: { name: [0], resource: [0] },
        frameTable: { func: [0], address: [address] },
        stackTable: { frame: [0], prefix: [null] },
        samples: { stack: [0], time: [0] },
      }],
    })));
    assert.equal(withId(codeId).top().row(name).total, 1);
    assert.deepEqual(withId('00').top().rows.map((row) => row.name), [`[unknown in ${path.basename(file)}]`]);
  }
});

testWith(gjs, 'gjs', "gjs's dumpHeap file has each of its cells, in heap, diff, view and export", () => {
  const cwd = scratch();
  succeed([gjs, '-c', `
    class Session { secret = ['hunter', 2].join(''); }
    globalThis.forgotten = [];
    for (const name of ['old', 'new']) {
      for (let i = 0; i < 500; i++) forgotten.push(new Session());
      imports.system.gc();
      imports.system.dumpHeap(name);
    }`], { cwd });
  const [old, dump] = ['old', 'new'].map((name) => new Recording(path.join(cwd, name)));
  const arenas = fs.readFileSync(dump.file, 'utf8').split(/^# arena /m).slice(1).map((text) => [Number(text.match(/size=(\d+)/)[1]), text.match(/^0x/gm)?.length ?? 0]);
  const heap = dump.json('heap');
  assert.equal(heap.total, arenas.reduce((sum, [size, count]) => sum + size * count, 0));
  assert.equal(heap.rows.find(({ type }) => type === 'Session').count, 1000);
  assert.match(dump.text('heap', '--why', 'Session'), /forgotten +Array\n +\[\] +Session/);
  assert.match(old.text('diff', dump.file), /\+500 .*Session/);
  assert.match(dump.text('heap', '--strings'), /hunter2/);
  const exported = dump.text('export', '--format', 'heapsnapshot', '-o', '-');
  assert.equal(new Recording(fileWith(exported)).json('heap').total, heap.total);
  assert.doesNotMatch(exported, /hunter2/);
  assert.match(dump.text('view', '-o', '-'), /^<!doctype/i);
});
