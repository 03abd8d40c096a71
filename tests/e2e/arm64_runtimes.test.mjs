// Runs cases of the runtimes' own test files on the runtimes for arm64. runtimes/arm64.mjs does the same for the
// known-answer programs.
import assert from 'node:assert/strict';
import path from 'node:path';
import { armGjs, armJava, armMono, armNode } from './arm64_programs.mjs';
import { assembly, fullTestWith, node, record, run } from './harness.mjs';

const NODE_CASES = {
  v8_frames: ['a builtin without a frame'],
  v8_events: ['deopts have the reasons', 'collections are those'],
  allocation_sites: ['inlined functions and constructors', 'the contents of every kind of buffer'],
  awaiters: ['a chain that is too long'],
  call_counts: ['counts are exact'],
};

const CASES = [
  ...[20, 22, 24, 26].map((major) => [armNode(major), NODE_CASES]),
  [armNode(24), { v8_lifetimes: ['objects die when the program drops them'] }],
  [armMono, { mono: ['every kind of method'], allocation_sites: ['small methods'], call_counts: ['counts are exact'] }],
  [armJava, { java: ['compiles have their tiers', 'collections have their kinds'] }],
  [armGjs, { spidermonkey: ['frames have classes', 'stacks are whole'], gjs_lifetimes: ['gjs finds each known death'] }],
];

const test = (runtime, name, body) => process.arch !== 'arm64' && fullTestWith(runtime.path, runtime.label, `${name}, on ${runtime.label}`, body);
const beside = (name) => path.join(import.meta.dirname, name);

for (const [runtime, files] of CASES) {
  for (const [file, names] of Object.entries(files)) {
    test(runtime, `${file}: ${names.join('; ')}`, () => {
      const pattern = `--test-name-pattern=^(${names.join('|')}).*, on ${runtime.label}$`;
      const command = [node, '--import', beside('on_arm64.mjs'), '--test-reporter=tap', pattern, beside(`${file}.test.mjs`)];
      const { stdout } = run(command, { timeout: 900_000 });
      assert.match(stdout, new RegExp(`^# pass ${names.length}\\n# fail 0$`, 'm'));
    });
  }
}

test(armMono, 'exact lifetimes are refused with the reason, and the program runs as always', () => {
  const { stdout, stderr } = record([armMono.path, assembly('Traced', ['mcs', '-unsafe']), 'SystemCalls'], { flags: ['--exact-lifetimes'] });
  assert.equal(stdout, '16808 5 123\n');
  assert.match(stderr, /cannot clear new frames/);
});
