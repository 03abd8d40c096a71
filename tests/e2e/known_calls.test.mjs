// One program, with known calls, on each runtime.
import assert from 'node:assert/strict';
import { lineOf, record } from './harness.mjs';
import { assertKnownCalls } from './known_answers.mjs';
import { testEachRuntime } from './runtimes/index.mjs';

testEachRuntime('calls', 'counts are exact', ({ command, source, threads, isEmulated, declaration }) => {
  const thrower = assertKnownCalls(record(command(), { flags: ['--calls'] }), { threads, isEmulated })('thrower');
  assert.equal(thrower.file, source);
  if (declaration) assert.equal(thrower.line, lineOf(source, declaration));
});
