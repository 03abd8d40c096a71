// Each export is loaded by its real consumer, which must show the numbers of `top`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { inBrowser, testInBrowser } from './browser.mjs';
import { assertNear, eventually, host, node, onPath, program, record, root, run, scratch, succeed, testWith, tool, totalOf } from './harness.mjs';

const recording = record([node, '--expose-gc', '-e', 'require(process.argv[1]); require(process.argv[2])', program('collect.cjs'), program('nested.cjs')]);
const watched = ['inner', 'middle', 'outer', 'allocate', 'node::Start'];

function exported(format, source = recording) {
  const file = path.join(scratch(), `out.${{ firefox: 'json', speedscope: 'speedscope.json' }[format] ?? format}`);
  source.text('export', '--format', format, '-o', file);
  return file;
}

test('collapsed stacks add up to the totals of top', () => {
  const top = recording.top();
  const stacks = recording.stacks();
  assert.equal(totalOf(stacks), top.total);
  for (const { name, self, total } of top.rows.filter((row) => watched.includes(row.name) && row.kind === 'managed')) {
    assert.equal(totalOf(stacks.filter(({ names }) => names.at(-1) === name)), self);
    assert.equal(totalOf(stacks.filter(({ names }) => names.includes(name))), total);
  }
  assert.deepEqual(watched.map((name) => top.row(name).kind), ['managed', 'managed', 'managed', 'managed', 'native']);
});

const go = tool('go', 'go') ?? onPath('go');
const pprof = (file, ...flags) =>
  succeed([go, 'tool', 'pprof', '-top', '-symbolize=none', '-nodefraction=0', ...flags, file], { env: { CGO_ENABLED: '0', GOROOT: undefined }, timeout: 900_000 }).stdout;

testWith(go, 'Go', 'go tool pprof shows the totals of top', () => {
  const file = exported('pprof');
  const top = recording.top();
  const table = pprof(file, '-unit=ns');
  assert.equal(Number(/of (\d+)ns total/.exec(table)[1]), top.total);
  const rows = [...table.matchAll(/^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)ns +\S+% +(.*)$/gm)];
  for (const name of watched) {
    const [, self, total] = rows.find((row) => row[3] === name) ?? [null, 0, 0];
    assert.deepEqual([Number(self), Number(total)], ['self', 'total'].map((key) => top.sum(key, (row) => row.name === name)), name);
  }
  assert.match(pprof(file, '-sample_index=samples'), new RegExp(`of ${top.samples} total`));
  const hottest = recording.top('--lines').rows.find(({ kind }) => kind === 'managed');
  const place = hottest.line === 0 ? hottest.file : `${hottest.file}:${hottest.line}`;
  assert.ok(pprof(file, '-lines').includes(`${hottest.name} ${place}\n`), place);
  assert.match(pprof(exported('pprof', record([node, program('names.mjs')]))), /semi;colon/);
});

const objects = record([node, '--expose-gc', program('objects.cjs'), 'lives'], { flags: ['--allocs=1k'] });
const sumOf = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

testWith(go, 'Go', 'go tool pprof shows the totals of allocs and lifetimes', () => {
  const file = exported('pprof', objects);
  const { rows } = objects.json('lifetimes', '--by', 'type');
  for (const [index, key] of Object.entries({ alloc_objects: 'count', alloc_space: 'bytes', inuse_objects: 'alive', inuse_space: 'alive_bytes' })) {
    const table = pprof(file, `-sample_index=${index}`, '-tagfocus=type=^Immortal$', ...(index.endsWith('space') ? ['-unit=B'] : []));
    const [, shown, total] = /accounting for (\d+)B?, \S+ of (\d+)B? total/.exec(table);
    assertNear(Number(total), sumOf(rows, key), rows.length, index);
    assertNear(Number(shown), rows.find(({ type }) => type === 'Immortal')[key], 20, `${index} of Immortal`);
    assert.match(table, new RegExp(`flat%.*\\n +${shown}B? .* make\\n`));
  }
  assert.equal(Number(/of (\d+)ns total/.exec(pprof(file, '-unit=ns'))[1]), objects.top().total);
});

testWith(go, 'Go', 'go tool pprof selects by the labels of record', () => {
  const [red, blue] = ['red', 'blue'].map((color) => record([node, program('split.cjs'), '1'], { flags: ['--label', `color=${color}`] }));
  const file = path.join(scratch(), 'both.pprof');
  red.text('export', blue.file, '--format', 'pprof', '-o', file);
  const [, shown, total] = /accounting for (\d+)ns, \S+ of (\d+)ns total/.exec(pprof(file, '-unit=ns', '-tagfocus=color=blue'));
  assert.deepEqual([Number(shown), Number(total)], [blue.top().total, red.top().total + blue.top().total]);
});

const node24 = tool('node24', 'node');

/** Loads the recording's export, and gives `check` a function that queries the loader. */
async function inFirefoxProfiler(source, check) {
  // Its daemon's socket needs a short path.
  const options = { cwd: scratch(), env: { PROFILER_CLI_SESSION_DIR: succeed(['mktemp', '-d']).stdout.trim() } };
  const cli = (...args) => run([node24, path.join(root, 'node_modules/.bin/profiler-cli'), ...args], options);
  try {
    cli('load', exported('firefox', source), '--session', 'test'); // May give up while the daemon goes on loading.
    await eventually(() => cli('profile', 'info', '--session', 'test').status === 0);
    check((...args) => JSON.parse(cli(...args, '--session', 'test', '--json').stdout));
  } finally {
    cli('stop', 'test');
    succeed(['rm', '-r', options.env.PROFILER_CLI_SESSION_DIR]);
  }
}

testWith(node24, 'Node 24', "the Firefox Profiler's loader shows the totals of top", () =>
  inFirefoxProfiler(recording, (query) => {
    const top = recording.top('--thread', 'main');
    const { functions } = query('thread', 'functions', '--thread', 't-0', '--limit', '100000');
    assertNear(functions.reduce((sum, row) => sum + row.selfSamples, 0), top.total / 1e6, 1e-3, 'the total');
    for (const name of watched) {
      const shown = functions.find((row) => row.name === name);
      assertNear(shown?.selfSamples ?? 0, top.sum('self', (row) => row.name === name) / 1e6, 1e-3, name);
      assertNear(shown?.totalSamples ?? 0, top.sum('total', (row) => row.name === name) / 1e6, 1e-3, name);
    }
    const markers = query('thread', 'markers', '--thread', 't-0').byType;
    assert.equal(markers.find(({ markerName }) => markerName === 'GC major').count, recording.json('gc').rows.filter(({ kind }) => kind === 'major').length);
  }),
);

testWith(node24, 'Node 24', "the Firefox Profiler's loader shows a host's spans and calls as markers", () =>
  inFirefoxProfiler(record([host('example/tiny_jit'), program('small.tiny')], { flags: ['--calls-timeline'] }), (query) => {
    const { byType } = query('thread', 'markers', '--thread', 't-0');
    assert.deepEqual(Object.fromEntries(byType.map(({ markerName, count }) => [markerName, count])), { Call: 7, Compile: 3, 'GC code': 2, run: 1 });
  }),
);

testWith(node24, 'Node 24', "the Firefox Profiler's loader shows allocated and retained bytes, a memory track and markers", () =>
  inFirefoxProfiler(objects, (query) => {
    const { rows, samples } = objects.json('lifetimes', '--by', 'function');
    const make = rows.find(({ name }) => name === 'make');
    for (const [strategy, key] of [['js-allocations', 'bytes'], ['native-retained-allocations', 'alive_bytes']]) {
      const { functions } = query('thread', 'functions', '--thread', 't-0', '--strategy', strategy, '--limit', '100000');
      assertNear(functions.find(({ name }) => name === 'make').selfSamples, make[key], samples, strategy);
    }
    assert.deepEqual(query('counter', 'list').counters.map(({ category }) => category), ['Memory']);
    assert.equal(query('thread', 'markers', '--thread', 't-0').byType.find(({ markerName }) => markerName === 'Allocation').count, samples);
  }),
);

const timeline = record([node, '--expose-gc', '-e', `function inner() { gc(); } function outer() { inner(); inner(); } outer(); import(process.argv[1]).then(({ run }) => run())`, program('calls/known.mjs')], {
  flags: ['--calls=!tiny', '--calls-timeline', '--min-duration', '20us'],
});

test("DevTools' trace engine nests the calls of the chrome export, with collections inside them", async () => {
  await import('@paulirish/trace_engine/analyze-trace.mjs'); // For its stand-ins for the DOM.
  const { TraceModel } = await import('@paulirish/trace_engine/models/trace/trace.js');
  const { traceEvents } = JSON.parse(fs.readFileSync(exported('chrome', timeline)));
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(traceEvents);
  const threads = [...model.parsedTrace().data.Renderer.processes.values()].flatMap((process) => [...process.threads.values()]);
  const flatten = (nodes, above = []) =>
    [...nodes].flatMap(({ entry, children }) => [{ entry, above }, ...flatten(children, [...above, entry])]);
  const shown = flatten(threads.find(({ name }) => name === 'main').tree.roots);

  const withoutPlace = ({ name, args }) => name.replace(` ${path.basename(args.file)}:${args.line}`, '');
  const calls = shown.filter(({ entry }) => entry.cat === 'call').map(({ entry, above }) => [withoutPlace(entry), Math.round(entry.dur * 1000), above.length]);
  assert.deepEqual(calls, timeline.json('calls', '--timeline').timeline.map(({ name, duration_ns, depth }) => [name, duration_ns, depth]));
  assert.ok(shown.some(({ entry }) => entry.cat === 'call' && /^\(anonymous\) known\.mjs:\d+$/.test(entry.name)));
  const collections = shown.filter(({ entry }) => entry.name === 'GC major' && entry.args.detail === 'forced');
  assert.deepEqual(collections.map(({ above }) => above.map(({ name }) => name)), [['outer', 'inner'], ['outer', 'inner']]);
  assert.ok(shown.some(({ entry }) => entry.name === 'Compiled fib'));
});

testWith(node24, 'Node 24', "the Firefox Profiler's loader shows a runtime's calls beside its collections and compiles", () =>
  inFirefoxProfiler(timeline, (query) => {
    const counts = Object.fromEntries(query('thread', 'markers', '--thread', 't-0').byType.map(({ markerName, count }) => [markerName, count]));
    assert.equal(counts.Call, timeline.json('calls', '--timeline').timeline.length);
    assert.ok(counts['GC major'] >= 2 && counts.Compile >= 20);
  }),
);

/** The samples of a CPU profile in DevTools' model, by the name of their function. */
function countsIn(model) {
  const counts = {};
  for (const id of model.samples) counts[model.nodeById(id).functionName] = (counts[model.nodeById(id).functionName] ?? 0) + 1;
  return counts;
}

test("DevTools' trace engine finds the samples of the chrome and cpuprofile exports", async () => {
  await import('@paulirish/trace_engine/analyze-trace.mjs');
  const { TraceModel } = await import('@paulirish/trace_engine/models/trace/trace.js');
  const { CPUProfileDataModel } = await import('@paulirish/trace_engine/models/cpu_profile/CPUProfileDataModel.js');
  const trace = TraceModel.Model.createWithAllHandlers();
  await trace.parse(JSON.parse(fs.readFileSync(exported('chrome'))).traceEvents);
  const [{ pid }] = recording.json('info').processes;
  const { Samples, Renderer } = trace.parsedTrace().data;
  const { parsedProfile } = Samples.profilesInProcess.get(pid).get(pid);
  const { profileCalls } = Renderer.processes.get(pid).threads.get(pid);
  const file = new CPUProfileDataModel(JSON.parse(fs.readFileSync(exported('cpuprofile'))));

  const samples = recording.top('--sample-index', 'samples');
  assert.equal(file.samples.length, samples.total);
  for (const model of [parsedProfile, file]) assert.equal(countsIn(model).inner, samples.row('inner').self);
  const shown = profileCalls.filter(({ callFrame }) => callFrame.functionName === 'outer').reduce((sum, { dur }) => sum + dur, 0);
  assertNear(shown * 1000, recording.top().row('outer').total, recording.top().row('outer').total / 100, 'the time of outer');
});

/** Loads a file in speedscope and saves it again, which gives each profile as speedscope understood it. */
async function inSpeedscope(file) {
  let saved;
  await inBrowser(path.join(root, 'node_modules/speedscope/dist/release/index.html'), async (page) => {
    await page.setInputFiles('input[type=file]', file);
    await page.waitForFunction(() => document.title !== 'speedscope');
    const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Control+s')]);
    saved = JSON.parse(fs.readFileSync(await download.path()));
  }, { browsers: ['Chromium'] });
  return saved.profiles.map(({ name, unit, startValue, events }) => {
    const [selves, opened, stack] = [new Map(), [], []];
    let time = startValue;
    for (const { type, frame, at } of events) {
      if (stack.length > 0) selves.set(stack.at(-1), (selves.get(stack.at(-1)) ?? 0) + at - time);
      time = at;
      if (type === 'O') opened.push(saved.shared.frames[frame].name);
      if (type === 'O') stack.push(opened.at(-1));
      else stack.pop();
    }
    return { name, unit, selves, opened, total: [...selves.values()].reduce((a, b) => a + b, 0) };
  });
}

testInBrowser('speedscope shows the totals of top in its own format, in collapsed stacks and in a cpuprofile', async () => {
  const top = recording.top();
  // It gives the last sample of a cpuprofile no time.
  for (const [format, scale, tolerance] of [['speedscope', 1, 0], ['collapsed', 1, 0], ['cpuprofile', 1000, top.total / 20]]) {
    const profiles = await inSpeedscope(exported(format));
    assertNear(scale * sumOf(profiles, 'total'), top.total, tolerance, format);
    assertNear(scale * profiles[0].selves.get('inner'), top.row('inner').self, tolerance / 10, format);
  }
});

testInBrowser('speedscope shows allocated and live bytes by type, and the timeline of calls', async () => {
  const profiles = await inSpeedscope(exported('speedscope', objects));
  const immortal = objects.json('lifetimes', '--by', 'type').rows.find(({ type }) => type === 'Immortal');
  for (const [title, key] of [['Allocated bytes', 'bytes'], ['Live bytes', 'alive_bytes']]) {
    const { unit, selves } = profiles.find(({ name }) => name === title);
    assert.equal(unit, 'bytes');
    assertNear(selves.get('Immortal'), immortal[key], 1, title);
  }
  const calls = (await inSpeedscope(exported('speedscope', timeline))).find(({ name }) => name.startsWith('Calls: main'));
  assert.deepEqual(calls.opened.slice(0, 3), ['outer', 'inner', 'inner']);
});

testInBrowser('a browser draws the svg with the shares of top, and names stay text in it', async () => {
  const boxesOf = (page) => page.evaluate(() => [...document.querySelectorAll('g')].map((box) => [box.firstChild.textContent, box.querySelector('rect').getBoundingClientRect().width]));
  await inBrowser(exported('svg'), async (page) => {
    const boxes = await boxesOf(page);
    const top = recording.top();
    assertNear(boxes.find(([title]) => title.startsWith('outer ('))[1] / boxes[0][1], top.row('outer').total / top.total, 0.002);
  });
  await inBrowser(exported('svg', record([node, program('names.mjs')])), async (page) => {
    const titles = (await boxesOf(page)).map(([title]) => title.replace(/ \(.*/, ''));
    for (const name of ['</script>', 'new\\nline', '\\u001b[31mred', '日本😀']) assert.ok(titles.includes(name), name);
  });
});
