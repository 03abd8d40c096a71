import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertAtLeast, lineOf, program, record, scratch, succeed, testEachNode } from './harness.mjs';

testEachNode('deopts have the reasons that --trace-deopt prints, and their lines', (node) => {
  const file = program('deopt.cjs');
  const recording = record([node, '--allow-natives-syntax', '--trace-deopt', file]);
  const { rows } = recording.json('jit');
  for (const name of ['readX', 'caller']) {
    const traced = [...recording.stdout.matchAll(/reason: (.*?)\): begin.*?<JSFunction (\w+) /g)].filter((match) => match[2] === name);
    assertAtLeast(traced.length, 1, `deopts of ${name}`);
    const { deopts, reasons } = rows.find((row) => row.name === name);
    assert.equal(deopts, traced.length);
    assert.deepEqual(reasons, [{ reason: traced[0][1], kind: 'eager', count: deopts, name: 'readX', file, line: lineOf(file, '// fails here') }]);
  }
  assert.match(recording.text('jit'), /readX +\d +wrong map/);
});

testEachNode('collections are those that --trace-gc prints', (node) => {
  const recording = record([node, '--expose-gc', '--trace-gc', '--no-incremental-marking', '--min-semi-space-size=4', program('collect.cjs')]);
  const { rows, summary } = recording.json('gc');
  const traced = (pattern) => recording.stdout.match(pattern).length;
  assert.equal(rows.filter(({ kind }) => kind === 'minor').length, traced(/Scavenge/g));
  assert.equal(rows.filter(({ kind }) => kind === 'major').length, traced(/ms: Mark-Compact/g));
  assert.equal(rows.filter(({ kind, reason }) => kind === 'major' && reason === 'forced').length, 5);
  rows.slice(1).forEach((row, i) => assert.ok(row.start_ns >= rows[i].start_ns));
  assert.equal(summary.at(-1).max_ns, Math.max(...rows.map((row) => row.duration_ns)));
  assertAtLeast(recording.top().tiers.gc, 20e6, 'sampled collection time');
});

testEachNode('workers, children and pool threads each appear under their own process and thread', (node) => {
  const recording = record(['sh', '-c', `"$0" "$1"; true`, node, program('family.cjs')]);
  const info = recording.json('info');
  assert.equal(info.processes.length, 3);
  assert.equal(info.complete, true);
  const [main, shellChild, clusterChild] = info.processes.map(({ pid }) => pid);
  const expected = { inMain: [main, 'main'], inShellChild: [shellChild, 'main'], inClusterChild: [clusterChild, 'main'], inFirstWorker: [main, 'worker 1'], inLaterWorker: [main, 'worker 2'] };
  for (const [name, place] of Object.entries(expected)) {
    assert.deepEqual(recording.top('--focus', `^${name}$`).threads.map(({ pid, name }) => [pid, name]), [place], name);
  }
  assert.deepEqual(recording.top('--pid', `${shellChild}`).rows.filter((row) => row.name in expected).map((row) => row.name), ['inShellChild']);

  const pool = recording.top('--focus', '(?i)pbkdf2_?(derive|hmac)');
  assertAtLeast(pool.total, 50e6, 'time in the thread pool');
  assert.notEqual(pool.threads[0].name, 'main');
  assert.match(recording.text('top'), new RegExp(`share +time +pid +process\n[^]*${clusterChild}[^]*Hottest`));
});

testEachNode("the user's own NODE_OPTIONS still hold", (node) => {
  const preload = path.join(scratch(), 'own.cjs');
  fs.writeFileSync(preload, 'globalThis.preloaded = true;');
  const env = { NODE_OPTIONS: `--require "${preload}" --stack-trace-limit=77` };
  const recording = record([node, '-p', '[globalThis.preloaded, Error.stackTraceLimit].join()'], { env });
  assert.equal(recording.stdout, 'true,77\n');
  assert.equal(recording.json('info').processes.length, 1);
});

testEachNode('the program finds the same modules, arguments and code cache version', (node) => {
  const command = [node, '-p', 'JSON.stringify([Object.keys(require.cache), process.execArgv, v8.cachedDataVersionTag()])'];
  for (const flags of [[], ['--allocs', '--heap']]) assert.equal(record(command, { flags }).stdout, succeed(command).stdout);
});

testEachNode('functions from a code cache are named', (node) => {
  const cache = path.join(scratch(), 'cache');
  const source = JSON.stringify('function cached(n) { let x = 0; while (n--) x = (x * 3 + 1) & 0xffff; return x; }; cached');
  succeed([node, '--jitless', '-e', `const s = new vm.Script(${source}); s.runInThisContext()(1); fs.writeFileSync(process.argv[1], s.createCachedData())`, cache]);
  const recording = record([node, '--jitless', '-p', `const s = new vm.Script(${source}, { cachedData: fs.readFileSync(process.argv[1]) }); s.runInThisContext()(1e7); s.cachedDataRejected`, cache]);
  assert.equal(recording.stdout, 'false\n');
  assert.equal(recording.top().rows[0].name, 'cached');
});

testEachNode("V8's own profiler can run at the same time", (node) => {
  const folder = scratch();
  const recording = record([node, '--cpu-prof', '--cpu-prof-name=own.json', program('split.cjs'), '2'], { cwd: folder });
  assert.equal(recording.top().rows[0].name, 'sixty');
  assert.match(fs.readFileSync(path.join(folder, 'own.json'), 'utf8'), /"sixty"/);
});
