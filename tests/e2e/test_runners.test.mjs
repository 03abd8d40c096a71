// --calls counts the user's functions under Jest and Vitest, at their places in the user's files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { cases } from '../transparency/cases.mjs';
import { assertSameOutcome, outcomeOf } from '../transparency/outcome.mjs';
import { installed } from '../transparency/tools.mjs';
import { nodes, root, scratch, testWith, testsAll } from './harness.mjs';

const project = path.join(root, 'tests/transparency/projects/counted');
const COUNTED = [['taxed', 4, 100001], ['Cart.add', 6, 100001], ['total', 8, 2], ['(anonymous)', 10, 100001], ['sum', 11, 100001], ['checkOut', 15, 2]];

/** The same project as ES modules, with `extension` on its source file. */
function asModules(extension) {
  const folder = scratch();
  fs.cpSync(project, folder, { recursive: true });
  const edit = (name, from, to) => fs.writeFileSync(path.join(folder, name), fs.readFileSync(path.join(folder, name), 'utf8').replace(from, to));
  edit('package.json', '"private"', '"type": "module", "private"');
  edit('src/cart.js', 'module.exports =', 'export');
  for (const size of ['large', 'small']) edit(`test/${size}.test.js`, /const (.*) = require.*/, `import $1 from '../src/cart.${extension}';`);
  if (extension === 'ts') edit('src/cart.js', '// A transformer moves these functions to other lines.\n\n', 'type Cents =\n  | number\n  | bigint;');
  fs.renameSync(path.join(folder, 'src/cart.js'), path.join(folder, `src/cart.${extension}`));
  return folder;
}

const jest = installed('jest/bin/jest.js');
const vitest = installed('vitest/vitest.mjs');
const vitestRun = [vitest, 'run', '--globals', '--update', '--test-timeout=600000', '--slowTestThreshold=600000', '--maxWorkers=1'];
const runs = [
  { name: 'Jest with its coverage', like: 'Jest', words: [jest, '--coverage', '--maxWorkers=2'], flags: ['--calls'] },
  // Jest loads a setup file before it starts the coverage.
  { name: "Jest with V8's coverage of a setup file", like: 'Jest', words: [jest, '--runInBand', '--coverage', '--coverageProvider=v8', '--setupFiles=./src/cart.js'], flags: ['--calls'], isLong: true },
  { name: 'Jest in one process', like: 'Jest', words: [jest, '--runInBand'], flags: ['--calls', '--counts-only'], isLong: true },
  { name: 'Jest with ES modules', like: 'Jest', words: ['--experimental-vm-modules', '--no-warnings', jest, '--runInBand'], extension: 'js', flags: ['--calls'], isLong: true },
  { name: 'Vitest', like: 'Vitest', words: vitestRun, extension: 'ts', flags: ['--calls'] },
  { name: 'Vitest with a context for each file', like: 'Vitest', words: [...vitestRun, '--pool=vmThreads'], extension: 'ts', flags: ['--calls', '--counts-only'], isLong: true },
];

for (const { name, like, words, extension, flags } of runs.filter(({ isLong }) => testsAll || !isLong)) {
  // This Vitest needs Node 22.
  for (const node of nodes.filter(({ major }) => like === 'Jest' || major >= 22)) {
    testWith(node.path && jest && vitest, `${node.label} or ${like}`, `${name} is counted exactly, and does the same, on ${node.label}`, () => {
      const model = cases.find((each) => each.name === like);
      // After the duration, Vitest gives advice that depends on it.
      const output = [[/(1 test\)) \d+ms$/gm, '$1'], [/( Duration)[^]*/, '$1'], ...model.output];
      const testCase = { ...model, output, folders: { '.': extension ? asModules(extension) : project }, command: () => [node.path, ...words] };
      const expected = outcomeOf(testCase);
      assert.equal(expected.status, 0, expected.stdout + expected.stderr);
      assert.match(expected.files.get('project/test/small.test.js'), /toMatchInlineSnapshot\(`6`\)/);
      const outcome = outcomeOf(testCase, flags);
      assertSameOutcome(outcome, expected);
      assert.doesNotMatch(outcome.notices, /call hooks|cannot be patched|source map/);
      const { rows, unwound, unmatched } = outcome.recording.json('calls');
      const own = rows.filter(({ file }) => /project\/src\/cart\.[jt]s$/.test(file)).sort((a, b) => a.line - b.line);
      assert.deepEqual(own.filter(({ line }) => line > 0).map((row) => [row.name, row.line, row.calls]), COUNTED);
      assert.deepEqual([unwound, unmatched], [0, 0]);
    });
  }
}
