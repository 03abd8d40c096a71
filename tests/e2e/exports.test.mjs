// Each export is loaded by its real consumer, which must show the numbers of `top`.
import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { assertNear, eventually, host, node, onPath, program, record, root, run, scratch, succeed, testWith, tool, totalOf } from './harness.mjs';

const recording = record([node, '--expose-gc', '-e', 'require(process.argv[1]); require(process.argv[2])', program('collect.cjs'), program('nested.cjs')]);
const watched = ['inner', 'middle', 'outer', 'allocate', 'node::Start'];

function exported(format, source = recording) {
  const file = path.join(scratch(), `out.${format === 'firefox' ? 'json' : format}`);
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
  assert.notEqual(top.row('allocate').total, 0);
});

const go = tool('go', 'go') ?? onPath('go');
testWith(go, 'Go', 'go tool pprof shows the totals of top', () => {
  const pprof = (file, ...flags) =>
    succeed([go, 'tool', 'pprof', '-top', '-symbolize=none', '-nodefraction=0', ...flags, file], { env: { CGO_ENABLED: '0', GOROOT: undefined }, timeout: 900_000 }).stdout;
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
    assert.deepEqual(Object.fromEntries(byType.map(({ markerName, count }) => [markerName, count])), { Call: 7, 'GC code': 2, run: 1 });
  }),
);
