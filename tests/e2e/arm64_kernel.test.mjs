// The runtimes for arm64 on Debian's kernel, for what qemu-user lacks: perf events, ptrace, children, and pages of 16 KiB.
import assert from 'node:assert/strict';
import path from 'node:path';
import { armGjs, armJitscope, armMono, armNode } from './arm64_programs.mjs';
import { Recording, assertAtLeast, assertCalls, assertSplit, fullTestWith, lineOf, program, root, scratch, shareOf, succeed, totalOf } from './harness.mjs';

/** Runs a shell script in the machine, in `folder`, and returns the recording that it has made. */
function recordInMachine(folder, script, command) {
  succeed([path.join(root, 'scripts/arm64-vm'), 'env', `jitscope=${armJitscope}`, 'sh', '-ec', script, 'sh', ...command], { cwd: folder, timeout: 900_000 });
  const recording = new Recording(path.join(folder, 'out'));
  const { sampler, complete } = recording.json('info');
  assert.deepEqual([sampler, complete], ['perf_event', true]);
  return recording;
}

// The last command fails if the program has not survived.
const ATTACH = `mkfifo /tmp/input /tmp/output
  "$@" <>/tmp/input >/tmp/output &
  read -r ready </tmp/output
  "$jitscope" record --pid $! --duration 6 --heap -o out
  kill $!`;

const isWhole = (names) => names[0] !== '[incomplete stack]' && !names.includes('[unknown]');
const test = (runtime, name, body) => process.arch !== 'arm64' && fullTestWith(runtime.path, runtime.label, `${name}, on ${runtime.label}`, () => body(scratch()));
const node = armNode(24);

test(node, 'a child process has its shares, its lines and whole stacks', (folder) => {
  const parent = [node.path, '-e', 'child_process.execFileSync(process.execPath, process.argv.slice(1))'];
  const recording = recordInMachine(folder, '"$jitscope" record -o out -- "$@"', [...parent, program('split.cjs'), '60']);
  assertSplit(recording, undefined, 0.5);
  assert.equal(recording.top('--lines').row('sixty').line, lineOf(program('split.cjs'), 'sum, 33'));
  assertAtLeast(shareOf(recording.stacks(), isWhole), 0.99, 'the share of whole stacks');
});

for (const [runtime, command, wait] of [
  [node, [node.path, '-e'], 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)'],
  [armGjs, ['gjs', '-c'], 'imports.gi.GLib.usleep(1000 * ms)'],
]) {
  test(runtime, '--wall gives a compiled function the time that it waits', (folder) => {
    const script = `function waits(ms) { if (ms > 0) ${wait}; } function outer() { for (let i = 0; i <= 3e5; i++) waits(i === 3e5 ? 3000 : +(i % 1e4 === 0)); } outer();`;
    const stacks = recordInMachine(folder, '"$jitscope" record --wall -o out -- "$@"', [...command, script]).stacks('--focus', '^waits$');
    assertAtLeast(totalOf(stacks), 2.7e9, 'the time of the wait');
    assertCalls(stacks, '__libc_start_main_impl', 'outer', 'waits');
  });
}

function compileService(folder) {
  succeed(['mcs', '-debug', '-optimize', '-out:Service.exe', program('attach/Service.cs')], { cwd: folder });
  return 'Service.exe';
}

for (const [runtime, commandIn, names, caller] of [
  [node, () => [node.path, program('attach/split.cjs'), 'served'], ['sixty', 'thirty', 'Small.ten'], 'batch'],
  [armMono, (folder) => ['mono', compileService(folder), 'split'], ['Service.Sixty', 'Service.Thirty', 'Service.Ten'], 'Service.Split'],
  [armGjs, () => ['gjs', '-m', program('gjs/service.js'), 'served'], ['sixty', 'thirty', 'ten'], 'split'],
]) {
  test(runtime, 'an attach gives the hot functions and the callers of old code, and a snapshot', (folder) => {
    const recording = recordInMachine(folder, ATTACH, commandIn(folder));
    // These programs count steps, and the machine's clock also runs while it has no CPU. So only the order is known.
    const top = recording.top();
    assert.deepEqual(top.rows.filter((row) => row.kind === 'managed').slice(0, 3).map((row) => row.name), names);
    assertCalls(recording.stacks(), caller, names[0]);
    // On so slow a machine, sampling may start before all old code has its name. A warning then says so.
    const isLate = JSON.stringify(recording.json('info').warnings).includes('got no CPU time');
    assertAtLeast(shareOf(recording.stacks(...(isLate ? ['--focus', names[0]] : [])), isWhole), 0.99, 'the share of whole stacks');
    assertAtLeast(recording.json('heap').nodes, 5000, 'objects');
  });
}
