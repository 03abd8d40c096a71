import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { inBrowser, inOne, testInBrowser } from './browser.mjs';
import { assertNear, binary, fileWith, node, program, record, run, scratch, succeed } from './harness.mjs';
import { assertShows, hashOf, namedRowsOf, press, status } from './page.mjs';

const flags = ['--calls=keep,grow', '--allocs=2k'];
const [old, again, changed] = ['old', 'old', 'new'].map((word) => record([node, '--no-turbo-inlining', '--no-maglev-inlining', program('changed.cjs'), word], { flags }));
const rowOf = ({ rows }, name) => rows.find((row) => row.name === name);

test('the function that got slower is first, and the one that did not is within its noise', () => {
  const diff = old.json('diff', changed.file);
  assert.deepEqual([diff.kind, diff.unit, diff.old, diff.new, diff.significant], ['cpu', 'ns', old.top().total, changed.top().total, true]);
  assert.deepEqual([diff.rows[0].name, diff.rows[0].significant, rowOf(diff, 'steady').significant], ['changed', true, false]);
  assertNear(diff.rows[0].change / 1e6, 400, 80);
  assert.equal(diff.rows.reduce((sum, row) => sum + row.change, 0), diff.change);
  assert.match(old.text('diff', changed.file), /CPU time: .* beyond the sampling noise[^]*noise +function +where\n +\+\d+ ms .* changed /);
  assert.equal(rowOf(old.json('diff', again.file), 'changed').significant, false);
});

test('calls are compared exactly, and allocations within their noise', () => {
  const calls = old.json('diff', changed.file, '--calls');
  assert.deepEqual(calls.rows.map(({ name, old, change, significant }) => [name, old, change, significant]), [['grow', 100_000, 200_000, true], ['keep', 200_000, 0, false]]);
  const { rows } = old.json('diff', changed.file, '--allocs');
  assert.deepEqual([rows[0].type, rows[0].name, rows[0].significant], ['Grown', 'grow', true]);
  assertNear(rows[0].new_count - rows[0].old_count, 200_000, 25_000);
  assert.equal(rows.find(({ type }) => type === 'Kept').significant, false);
});

test('--fail-above fails on a real change of the total or of one function, and on nothing else', () => {
  const judge = (before, after, limit, ...more) => run([binary, 'diff', before, after, '--fail-above', limit, ...more]);
  const stacks = (a, b) => fileWith(`main;a ${a}\nmain;b ${b}\n`);
  const cases = [
    [old.file, changed.file, '10%', 3, /the total grew by .* --fail-above is 10%/],
    [old.file, changed.file, '500', 0],
    [changed.file, old.file, '10', 0],
    [stacks(6000, 4000), stacks(4000, 6000), '15', 3, /b grew by 20\.0%/],
    [stacks(6000, 4000), stacks(4000, 6000), '25', 0],
    [stacks(6, 4), stacks(9, 6), '10', 0, /too few samples/],
    [old.file, old.file, '-1', 2, /not a percentage/],
  ];
  for (const [before, after, limit, status, message] of cases) {
    const result = judge(before, after, limit);
    assert.equal(result.status, status, result.stderr);
    if (message) assert.match(result.stderr, message);
  }
  assert.deepEqual([again, changed].map(({ file }) => judge(old.file, file, '0', '--calls').status), [0, 3]);
});

test('files that cannot be compared get exit status 1 and the cause', () => {
  const stacks = fileWith('a 1\n');
  const cases = [
    [[old.file, stacks], /measures cpu \(ns\), and .* measures samples/],
    [[stacks, stacks, '--calls'], /has no calls; record them with/],
    [[stacks, stacks, '--allocs'], /has no allocations/],
    [[old.file, '--cpu'], /name OLD and NEW/],
    [[old.file, again.file, '-o', again.file], /the recording itself/],
  ];
  for (const [args, cause] of cases) {
    const { status, stderr } = run([binary, 'diff', ...args]);
    assert.equal(status, 1, args.join(' '));
    assert.match(stderr, cause);
  }
});

testInBrowser('the differential flame graph is red where there is more, blue where less, and grey in the noise', async () => {
  const cases = [[old, changed, [], 'changed', 'steady', 'red'], [changed, old, [], 'changed', 'steady', 'blue'], [old, changed, ['--calls'], 'grow', 'keep', 'red'], [old, changed, ['--allocs'], 'grow', 'keep', 'red']];
  for (const [before, after, kind, moved, same, expected] of cases) {
    const file = path.join(scratch(), 'diff.svg');
    succeed([binary, 'diff', before.file, after.file, ...kind, '-o', file]);
    assert.ok(!fs.readFileSync(file, 'utf8').includes('<script'));
    await inBrowser(file, async (page) => {
      const colorOf = async (name) => {
        const fill = await page.evaluate((lead) => {
          const boxes = [...document.querySelectorAll('g')].filter((box) => box.firstChild.textContent.startsWith(lead)).map((box) => box.querySelector('rect'));
          return getComputedStyle(boxes.sort((a, b) => b.width.baseVal.value - a.width.baseVal.value)[0]).fill;
        }, `${name} (`);
        const [red, , blue] = fill.match(/\d+/g).map(Number);
        return red === blue ? 'grey' : red > blue ? 'red' : 'blue';
      };
      assert.deepEqual([await colorOf(moved), await colorOf(same)], [expected, 'grey'], kind.join());
    }, kind.length === 0 && expected === 'red' ? {} : inOne);
  }
});

test('several runs on each side are judged by their spread', () => {
  const runs = (...counts) => counts.map((count) => fileWith(`main;a ${count}\nmain;b 5000\n`));
  const diff = (before, after, ...flags) => run([binary, 'diff', '--old', ...before, '--new', ...after, ...flags]);
  const steady = runs(9900, 10_000, 10_100);
  const slower = runs(10_900, 11_000, 11_100);

  const found = JSON.parse(diff(steady, slower, '--json').stdout);
  assert.deepEqual([found.old_runs, found.new_runs, found.old, found.new, found.significant], [3, 3, 15_000, 16_000, true]);
  assertNear(found.noise, 4.604 * 100 * Math.sqrt(2 / 3), 0.1); // Student's t at 1%, with 4 degrees of freedom.
  assert.deepEqual(found.rows.filter((row) => row.significant).map(({ name, old_self, new_self }) => [name, old_self, new_self]), [['a', 10_000, 11_000]]);
  assert.match(diff(steady, slower).stdout, /the mean of 3 runs[^]*beyond the run-to-run noise/);
  assert.equal(diff(steady, slower, '--fail-above', '5').status, 3);
  assert.doesNotMatch(/<title>a\b.*/.exec(diff(steady, slower, '-o', '-').stdout)[0], /within noise/);

  const erratic = runs(8000, 11_000, 14_000);
  const unsure = diff(steady, erratic, '--fail-above', '5');
  assert.equal(unsure.status, 0);
  assert.match(unsure.stderr, /the runs differ too much/);
  assert.match(/<title>a\b.*/.exec(diff(steady, erratic, '-o', '-').stdout)[0], /within noise/);

  assert.match(diff([steady[0], steady[0]], slower).stderr, /named twice/);
  assert.match(diff(steady, slower, '--heap').stderr, /one with one/);
  assert.equal(run([binary, 'diff', '--old', ...steady]).status, 2);
});

function pageOfDiff(...words) {
  const file = path.join(scratch(), 'diff.html');
  succeed([binary, 'diff', ...words, '-o', file]);
  return file;
}

/** Goes to the largest box of that name, and tells its colour and the footer's text. */
async function boxOf(page, name) {
  await page.getByRole('searchbox').fill(`^${name}$`);
  await press(page, 'Enter', 'ArrowDown', 'Enter', 'Escape');
  const depth = (await hashOf(page)).zoom.split('.').length;
  const [red, , blue] = await page.getByRole('application').evaluate((element, y) => [...element.querySelector('canvas').getContext('2d').getImageData(900, y - element.scrollTop, 1, 1).data], depth * 19 + 9);
  return [Math.abs(red - blue) < 20 ? 'grey' : red > blue ? 'red' : 'blue', await status(page)];
}

testInBrowser('the page has the rows of diff and a differential flame graph, for time, calls and allocations', () => {
  const kinds = [['CPU time', '--cpu', 'changed', 'steady'], ['Calls', '--calls', 'grow', 'keep'], ['Allocations', '--allocs', 'Grown', 'Kept']].map(([title, flag, ...names]) => [title, old.json('diff', changed.file, flag), old.text('diff', changed.file, flag).split('\n')[1], ...names]);
  return inBrowser(pageOfDiff(old.file, changed.file, '--allocs'), async (page) => {
    const overview = await page.locator('main .page').textContent();
    assert.match(overview.replace(/.*?Changes: /, ''), /^Allocated bytes/);
    for (const [title, report, heading, moved, same] of kinds) {
      assert.ok(overview.includes(heading), heading);
      await press(page, '3');
      await page.getByRole('button', { name: title, exact: true }).click();
      const rows = await namedRowsOf(page, 'Functions');
      report.rows.slice(0, 20).forEach((row, i) => {
        assert.ok(row.name.endsWith(rows[i].Function), row.name);
        for (const column of ['Change', 'Old', 'New', ...(report.noise > 0 ? ['Noise'] : [])]) assertShows(rows[i][column], row[column.toLowerCase()], 1);
      });
      await press(page, '2');
      const [color, text] = await boxOf(page, moved);
      assert.deepEqual([color, (await boxOf(page, same))[0]], ['red', 'grey'], title);
      assertShows(/· (?:Calls )?(.*)/.exec(text)[1], report.rows[0].change, report.rows[0].change / 20);
    }
    await press(page, 'c', '3');
    assert.deepEqual(Object.keys((await namedRowsOf(page, 'Functions'))[0]).slice(0, 2), ['Self', 'Total']);
    await press(page, 'c');
    await page.getByRole('button', { name: 'main', exact: true }).click();
    await page.getByText('Only whole runs are compared').waitFor();
  });
});

testInBrowser("the page judges boxes by the spread of several runs, shows what is gone, and has every run's warnings", async () => {
  const runs = (counts, more) => counts.map((count) => fileWith(`main;a ${count}\nmain;b 5000\n${more}\n`));
  const steady = runs([9900, 10_000, 10_100], 'main;removed 3000\nno count');
  for (const [counts, expected] of [[[11_900, 12_000, 12_100], 'red'], [[8000, 12_000, 16_000], 'grey']]) {
    await inBrowser(pageOfDiff('--old', ...steady, '--new', ...runs(counts, '')), async (page) => {
      assert.equal(await page.getByText(/: skipped 1 line/).count(), 3);
      await press(page, '2');
      const [color, text] = await boxOf(page, 'a');
      assert.deepEqual([color, /· (.*?), from/.exec(text)[1]], [expected, '+2,000 (+20.0%)']);
      await page.getByRole('button', { name: 'Old widths' }).click();
      assert.match((await boxOf(page, 'removed')).join(), /^blue,removed: 3,000.*gone/);
    }, inOne);
  }
});

test('a page can be made from a pipe', () => {
  const file = path.join(scratch(), 'diff.html');
  succeed([binary, 'diff', '-', fileWith('main;a 9\n'), '-o', file], { input: 'main;a 5\n' });
  assert.match(fs.readFileSync(file, 'utf8'), /<title>jitscope/);
});
