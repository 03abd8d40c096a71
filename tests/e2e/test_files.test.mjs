// top --by test: the time of each test file, wherever its work runs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { installed } from '../transparency/tools.mjs';
import { assertAtLeast, assertNear, binary, node, record, run, scratch, testWith, testsAll } from './harness.mjs';

const BURNT_MS = { a: 600, b: 200, c: 400 };

// The work is in a timer of another file, so no test file is on its stack.
function project(header) {
  const folder = scratch();
  fs.writeFileSync(path.join(folder, 'package.json'), '{}');
  fs.writeFileSync(path.join(folder, 'slow.cjs'), `let sum = 0;
    function burn(ms) { for (const end = process.threadCpuUsage().user + ms * 1000; process.threadCpuUsage().user < end; ) for (let i = 0; i < 1e5; i++) sum += i % 7; }
    exports.slow = (ms) => new Promise((resolve) => setTimeout(() => resolve(burn(ms))));`);
  for (const [name, ms] of Object.entries(BURNT_MS)) fs.writeFileSync(path.join(folder, `${name}.test.js`), `${header}\ntest('${name}', () => slow(${ms}), 600000);\n`);
  return folder;
}

const REQUIRED = "const { slow } = require('./slow.cjs');";
const IMPORTED = "import { slow } from './slow.cjs';";
const runners = [
  ['Jest', installed('jest/bin/jest.js'), ['--runInBand'], REQUIRED],
  ['Vitest', installed('vitest/vitest.mjs'), ['run', '--globals', '--maxWorkers=1'], IMPORTED],
  ...(testsAll ? [
    ['Jest with workers', installed('jest/bin/jest.js'), ['--maxWorkers=2', '--no-cache'], REQUIRED],
    ['Vitest in one thread', installed('vitest/vitest.mjs'), ['run', '--globals', '--maxWorkers=1', '--pool=threads', '--no-isolate'], IMPORTED],
    ['node --test', '--test', [], `${REQUIRED} const test = (name, body) => require('node:test')(name, body);`],
  ] : []),
];

for (const [name, tool, words, header] of runners) {
  testWith(tool, name, `under ${name}, each test file has the work that it asked for, and its set-up`, () => {
    const recording = record([node, tool, ...words], { cwd: project(header) });
    const timeOf = (top, file) => top.rows.find((row) => row.file.endsWith(`/${file}.test.js`))?.total ?? 0;
    const [burning, all] = [recording.top('--by', 'test', '--focus', '^burn$'), recording.top('--by', 'test')];
    for (const [file, ms] of Object.entries(BURNT_MS)) {
      assertNear(timeOf(burning, file) / burning.total, ms / 1200, 0.03, `the share of ${file}`);
      assertAtLeast(timeOf(all, file), timeOf(burning, file) + 2e6, `all the time of ${file}`);
    }
    assert.equal(all.sum('total', () => true), all.total);
    assert.match(recording.text('top', '--by', 'test'), /By test file[^]*a\.test\.js/);
  });
}

testWith(installed('vitest/vitest.mjs'), 'Vitest', "under Vitest, functions have their lines in the user's file", () => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, 'hot.test.ts'), `type Count =\n  | number\n  | bigint;\n\n\n\n\n\n\n\n\n\n\n\nexport function hot() {\n  for (let i = 0; i < 3e7; i++) Math.random();\n}\ntest('hot', hot, 600000);\n`);
  const { file, line } = record([node, installed('vitest/vitest.mjs'), 'run', '--globals'], { cwd }).top().row('hot');
  assert.deepEqual([path.basename(file), line], ['hot.test.ts', 15]);
});

test('a run without test files is explained', () => {
  const { status, stderr } = run([binary, 'top', record([node, '-e', '0']).file, '--by', 'test']);
  assert.deepEqual([status, /ran no test file/.test(stderr)], [1, true]);
});
