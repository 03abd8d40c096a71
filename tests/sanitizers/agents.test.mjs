// Runs the library and the agents of the `asan` preset inside the stock runtimes, under ASan and UBSan.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assembly, assertAtLeast, binary, build, compileDart, dart, gjs, node, onPath, program, Recording, root, run, scratch, succeed, testWith } from '../e2e/harness.mjs';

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
  for (const file of ['libjitscope.so', 'jitscope/v8.so', 'jitscope/dart.so', 'jitscope/spidermonkey-102.so', 'jitscope/libmono-profiler-jitscope.so']) {
    const symbols = succeed(['nm', '--dynamic', path.join(sanitized, file)]).stdout;
    assert.match(symbols, /__asan_report_load/, file);
    assert.match(symbols, /__ubsan_handle/, file);
  }
});

const runtimes = [
  { name: 'node', needed: node, command: () => [node, program('sudden_end.cjs')] },
  { name: 'mono', needed: onPath('mcs'), command: () => ['mono', assembly('SuddenEnd')] },
  { name: 'gjs', needed: gjs, command: () => [gjs, program('gjs/sudden_end.js')] },
  { name: 'dart', needed: dart, command: () => [dart, compileDart('kernel', 'sudden_end')] },
];

// Each mode has a report that must not be empty, which proves that the agent did that work.
const modes = [
  { flags: ['--wall', '--async'], report: 'top' },
  { flags: ['--calls', '--calls-timeline'], report: 'calls' },
  { flags: ['--allocs=4k'], report: 'lifetimes' },
  { flags: ['--heap'], report: 'heap' },
];

for (const { name, needed, command } of runtimes) {
  for (const { flags, report } of modes) {
    testWith(needed, name, `the sanitizers find nothing in ${flags.join(' ')} on ${name}`, () => {
      const recording = new Recording();
      const settings = Object.entries(env).map((entry) => entry.join('='));
      // GCC 12's sanitizers cannot cope with the address randomisation of newer kernels.
      const result = run(['setarch', '-R', recorder, 'record', '-o', recording.file, ...flags, '--', 'env', ...settings, ...command(), 'return', '1000']);
      assert.doesNotMatch(result.stderr, /Sanitizer|runtime error/);
      assert.equal(result.status, 0, result.stderr);
      assertAtLeast(recording.json(report).rows.length, 1, `the rows of ${report}`);
    });
  }
}
