// Runs the library and the agents of the `asan` preset inside the stock runtimes, under ASan and UBSan.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, binary, build, Recording, root, run, scratch, succeed } from '../e2e/harness.mjs';
import { testEachRuntime } from '../e2e/runtimes/index.mjs';

const sanitized = path.join(root, 'build-asan/lib');

// The recorder finds its agents beside itself. The preload stays plain, since every process loads it.
const tree = scratch();
const recorder = path.join(tree, 'bin/jitscope');
fs.cpSync(binary, recorder);
fs.cpSync(sanitized, path.join(tree, 'lib'), { recursive: true, verbatimSymlinks: true });
fs.cpSync(path.join(build, 'lib/jitscope/libjitscope-preload.so'), path.join(tree, 'lib/jitscope/libjitscope-preload.so'));

const env = {
  LD_PRELOAD: succeed(['g++', '-print-file-name=libasan.so']).stdout.trim(),
  // The runtimes handle their own faults, and never free much of their memory.
  ASAN_OPTIONS: 'verify_asan_link_order=0:detect_leaks=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0',
  UBSAN_OPTIONS: 'print_stacktrace=1',
};

test('the agents are built with the sanitizers', () => {
  for (const file of ['libjitscope.so', 'jitscope/v8.so', 'jitscope/deno.so', 'jitscope/bun.so', 'jitscope/dart.so', 'jitscope/jvm.so', 'jitscope/spidermonkey-102.so', 'jitscope/libmono-profiler-jitscope.so']) {
    const symbols = succeed(['nm', '--dynamic', path.join(sanitized, file)]).stdout;
    assert.match(symbols, /__asan_report_load/, file);
    assert.match(symbols, /__ubsan_handle/, file);
  }
});

// Each mode has a report that must not be empty, which proves that the agent did that work. `needs` is the
// known-answer program that only runtimes with that feature have.
const modes = [
  { flags: ['--wall', '--async'], report: 'top', needs: 'split' },
  { flags: ['--calls', '--calls-timeline'], report: 'calls', needs: 'calls' },
  { flags: ['--allocs=4k'], report: 'lifetimes', needs: 'objects' },
  { flags: ['--heap'], report: 'heap', needs: 'knownHeap' },
];

for (const { flags, report, needs } of modes) {
  testEachRuntime('suddenEnd', `the sanitizers find nothing in ${flags.join(' ')}`, ({ command, version, runsUnderAsan = true, asanOptions = '' }, context) => {
    if (!runsUnderAsan) return context.skip('it does not start under ASan');
    const recording = new Recording();
    const settings = Object.entries({ ...env, ASAN_OPTIONS: `${env.ASAN_OPTIONS}:${asanOptions}` }).map((entry) => entry.join('='));
    // GCC 12's sanitizers cannot cope with the address randomisation of newer kernels.
    const result = run(['setarch', '-R', recorder, 'record', '-o', recording.file, ...flags, '--', 'env', ...settings, ...command(), 'return', '1000']);
    assert.doesNotMatch(result.stderr, /Sanitizer|runtime error/);
    assert.equal(result.status, 0, result.stderr);
    if (version[needs]) assertAtLeast(recording.json(report).rows.length, 1, `the rows of ${report}`);
  });
}
