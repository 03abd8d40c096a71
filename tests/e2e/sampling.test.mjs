import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Recording, assertAtLeast, assertNear, assertSplit, build, host, node, program, record, scratch, shareOf, succeed, testEachNode } from './harness.mjs';

// Another user may not be able to reach the checkout or the runtimes.
function copyForAnyUser(nodePath) {
  const folder = scratch();
  fs.chmodSync(folder, 0o777);
  const prefix = path.dirname(path.dirname(fs.realpathSync(nodePath)));
  succeed(['cp', '-a', path.join(build, 'bin'), path.join(build, 'lib'), program('split.cjs'), program('burn.cjs'), folder]);
  if (!fs.existsSync(path.join(prefix, 'conda-meta'))) {
    fs.copyFileSync(nodePath, path.join(folder, 'bin/node'));
  } else {
    succeed(['sh', '-c', 'cp -a "$0/bin/node" "$1/bin" && cp -a "$0"/lib/*.so* "$1/lib"', prefix, folder]);
  }
  return folder;
}

for (const [sampler, name] of [['auto', /perf_event|cpu_timer/], ['timer', /cpu_timer/]]) {
  testEachNode(`a 60/30/10 split is within 3 points with --sampler ${sampler}`, (path) => {
    const recording = record([path, program('split.cjs')], { flags: ['--sampler', sampler] });
    assertSplit(recording);
    const info = recording.json('info');
    assert.match(info.sampler, info.warnings.some((text) => text.includes('refused')) || sampler === 'timer' ? name : /perf_event/);
    assertNear(info.processes[0].total / info.processes[0].cpu_ns, 1, 0.05, 'sampled over used CPU time');
  });
}

testEachNode('the split holds for a user who is not root, with both samplers', (nodePath) => {
  const folder = copyForAnyUser(nodePath);
  const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  for (const sampler of ['auto', 'timer']) {
    succeed(['bin/jitscope', 'record', '--sampler', sampler, '--', 'bin/node', 'split.cjs'], { cwd: folder, env: { OPENSSL_CONF: '/dev/null' }, ...nobody });
    assert.notEqual(fs.statSync(path.join(folder, 'profile.jitscope')).uid, 0);
    assertSplit(new Recording(path.join(folder, 'profile.jitscope')));
  }
  fs.rmSync(folder, { recursive: true });
});

for (const action of ['refuse', 'kill']) {
  test(`CPU timers take over in a sandbox that answers perf_event_open with ${action}`, () => {
    const recording = record([node, program('split.cjs')], { prefix: [host('without_perf'), action] });
    assertSplit(recording);
    const info = recording.json('info');
    assert.equal(info.sampler, 'cpu_timer');
    assert.equal(info.complete, true);
    assert.match(info.warnings.join(), /perf_event_open was refused/);
  });
}

test('time in the kernel goes to the function that made the system call', () => {
  const recording = record([node, program('kernel_time.cjs')]);
  const truth = JSON.parse(recording.stdout);
  const top = recording.top();
  const [kernel, user] = ['inKernel', 'inUser'].map((name) => top.row(name).total);
  assertAtLeast(truth.inKernel / (truth.inKernel + truth.inUser), 0.2, 'the true share of the kernel');
  assertNear(kernel / (kernel + user), truth.inKernel / (truth.inKernel + truth.inUser), 0.08, 'the share of the kernel');
});

test('--hz changes the number of samples and not the time', () => {
  const [slow, fast] = ['50', '200'].map((hz) => record([node, program('split.cjs'), '4'], { flags: ['--hz', hz] }).top());
  assertAtLeast(fast.samples / slow.samples, 2.5, 'the ratio of samples');
  assertNear(fast.total / slow.total, 1, 0.15, 'the ratio of times');
});

testEachNode('--wall gives waiting functions their time, with whole stacks', (path) => {
  const recording = record([path, program('waiting.cjs')], { flags: ['--wall'] });
  const took = JSON.parse(recording.stdout);
  const top = recording.top('--thread', 'main');
  for (const name of ['sleeps', 'waitsForChild']) assertNear(top.row(name).total / 1e6, took[name], took[name] / 5, name);
  assertAtLeast(top.row('computes').total / 1e6, 250, 'computes');
  assertAtLeast(top.row('uv_run').total / 1e6, 150, 'the idle event loop');
  const stacks = recording.stacks('--thread', 'main').filter(({ names }) => !['[waiting for a CPU]', '[jitscope]'].includes(names[0]));
  assertAtLeast(shareOf(stacks, (names) => names.includes('node::Start')), 0.97, 'the share of whole stacks');
});

test('without --wall, waiting takes no time', () => {
  const top = record([node, program('waiting.cjs')]).top();
  assertNear(top.row('computes').total / 1e6, 300, 75, 'computes');
  assertNear(top.sum('total', (row) => row.name === 'sleeps') / 1e6, 0, 30, 'sleeps');
});

for (const flags of [['--hz', '10000'], ['--wall'], ['--wall', '--sampler', 'timer']]) {
  test(`blocking calls never fail with EINTR under ${flags.join(' ')}`, () => {
    const recording = record([host('native_host'), 'blocking'], { flags });
    assert.equal(recording.stdout, '0\n');
    assertAtLeast(recording.top().samples, 50, 'samples');
  });
}

testEachNode('threads that allocate hard finish with the same result at 10 kHz', (path) => {
  const recording = record([path, program('stress.cjs')], { flags: ['--hz', '10000'] });
  assert.equal(recording.stdout, succeed([path, program('stress.cjs')]).stdout);
  assert.equal(recording.top().threads.filter(({ name }) => name.startsWith('worker')).length, 6);
});

test('a stack 3,000 deep is whole', () => {
  const recording = record([node, '--no-opt', program('deep.cjs'), '3000']);
  const stacks = recording.stacks('--focus', '^bottom$');
  const isWhole = (names) => names.includes('node::Start') && names.filter((name) => name === 'descend').length === 3001;
  assertAtLeast(shareOf(stacks, isWhole), 0.99, 'the share of whole stacks');
  const top = recording.top();
  assert.ok(top.row('descend').total <= top.total, 'recursion counts once');
});

test('a stack past the limit is marked and counted as truncated', () => {
  const recording = record([node, program('deep.cjs'), '6000']);
  assertAtLeast(shareOf(recording.stacks('--focus', '^bottom$'), (names) => names[0] === '[truncated]'), 0.99);
  const info = recording.json('info');
  assertAtLeast(info.counters.truncated_stacks, 30);
  assert.match(info.warnings.join(), /truncated/);
});
