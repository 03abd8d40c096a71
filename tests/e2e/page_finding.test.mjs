// The page takes the user to what they look for, and back.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { inBrowser, inOne, testInBrowser } from './browser.mjs';
import { assertAtLeast, assertNear, fileWith, lineOf, node, program, record, Recording, scratch } from './harness.mjs';
import { assertShows, hashOf, namedRowsOf, pageOf, press, region, status } from './page.mjs';

const ROW = 19;
const chain = (depth) => Array.from({ length: depth }, (_, i) => `f${i}`).join(';');
const deepPage = pageOf(new Recording(fileWith(`main;${chain(900)};needle 5000\nmain;wide 4000\nmain;other;needle 1000\nmain;wide;tiny;needle 1\n`)));

const flames = (page) => page.getByRole('application');
const focused = (page) => page.evaluate(() => document.activeElement.textContent);

/** Checks that the chosen box is at that depth, and on the screen. */
async function assertInSight(page, depth, text) {
  assert.match(await status(page), text);
  const [top, height] = await flames(page).evaluate((element) => [element.scrollTop, element.clientHeight]);
  assert.ok(depth * ROW >= top && (depth + 1) * ROW <= top + height, `row ${depth} is not within ${top} + ${height}`);
}

async function search(page, text) {
  await press(page, '/');
  await page.keyboard.type(text);
}

testInBrowser('search goes from match to match, and a link, Back and inverting keep a box in sight', () =>
  inBrowser(deepPage, async (page) => {
    await page.waitForFunction((least) => document.querySelector('.flames')?.scrollHeight >= least, 903 * ROW);
    await search(page, 'needle');
    await press(page, 'Enter');
    await assertInSight(page, 902, /^needle: 5,000/);
    assert.match(await page.locator('.matches').textContent(), /^Matches: 6,001, 60\.0%.*1 of 3$/);
    await press(page, 'Enter');
    await assertInSight(page, 3, /^needle: 1,000/);
    // This one is a tenth of a pixel wide without a zoom.
    await press(page, 'Enter');
    await assertInSight(page, 4, /^needle: 1,/);
    await press(page, 'ArrowDown', 'g', 'ArrowUp');
    await assertInSight(page, 901, /^f899/);

    await page.reload();
    await assertInSight(page, 901, /^f899/);
    await press(page, 'Enter', 'F');
    assert.equal(await page.locator('aside h1').textContent(), 'f899');
    await press(page, 't');
    await page.evaluate('history.back()');
    await assertInSight(page, 901, /^f899/);
    assert.equal((await hashOf(page)).theme, 'dark');

    await flames(page).hover({ position: { x: 100, y: 100 } });
    await page.getByRole('tooltip').waitFor();
    await flames(page).evaluate((element) => (element.scrollTop -= 50));
    await page.getByRole('tooltip').waitFor({ state: 'hidden' });
    await press(page, 'i');
    await assertInSight(page, 0, /^all/);
  }, { hash: '#view=flame' }),
);

const filler = Array.from({ length: 120 }, (_, i) => `  if (n === ${-1 - i}) sum += ${i};`).join('\n');
const script = fileWith(`const { burn } = require(${JSON.stringify(program('burn.cjs'))});
class Parcel { a = 1; }
function first(n = 0) {
  let sum = 0;
${filler}
  for (let i = 0; i < 1e5; i++) sum = (Math.imul(sum, 33) + i) | 0; // hot
${filler}
  return sum;
}
const text = JSON.stringify(Array.from({ length: 3000 }, (_, i) => ({ i })));
function secondWithAVeryLongName() { return JSON.parse(text); }
function pack() { globalThis.last = new Parcel(); }
function fickle(o) {
  let sum = 0, n = 0;
${filler}
  return o.x; // fails
}
for (let i = 0; i < 6; i++) { %PrepareFunctionForOptimization(fickle); %ClearFunctionFeedback(fickle); fickle({ x: 1 }); %OptimizeFunctionOnNextCall(fickle); fickle({ x: 1 }); fickle({ y: 1, x: 1 }); }
for (const [name, work] of [['a', first], ['b', secondWithAVeryLongName], ['c', first]]) { performance.mark(name); burn(250, work); }
performance.mark('d');
for (let i = 0; i < 2e5; i++) pack();`, 'phases.cjs');
const phases = record([node, '--allow-natives-syntax', '--no-turbo-inlining', '--no-maglev-inlining', script], { flags: ['--allocs=16k'] });
const phasesPage = pageOf(phases);
const marks = Object.fromEntries(phases.json('markers').rows.map(({ name, start_ns }) => [name, Math.round(start_ns / 1000)]));

/** The marked line of the source pane, if it is in sight. */
const openingLine = (page) =>
  page.locator('[data-opening]').evaluate((line) => {
    const [inner, outer] = [line, line.closest('.source')].map((element) => element.getBoundingClientRect());
    return inner.top >= outer.top && inner.bottom <= outer.bottom && Number(line.querySelector('.line').textContent);
  });

testInBrowser('the flame chart has the calls in the order of time', () =>
  inBrowser(phasesPage, async (page) => {
    // A busy machine can part a call into several boxes, so this goes on until it has seen each phase.
    for (const [name, phasesOf] of [['first', [['a', 'b'], ['c', 'd']]], ['secondWithAVeryLongName', [['b', 'c']]]]) {
      await search(page, `^${name}$`);
      await press(page, 'Enter');
      const [, covered, boxes] = /Matches: (.*?),.* of (?:the largest )?(\d+)$/.exec(await page.locator('.matches').textContent());
      assertShows(covered, phases.top('--thread', 'main').row(name).total);
      const seen = new Set();
      for (let i = 0; i < boxes && seen.size < phasesOf.length; i++, await press(page, 'Enter')) {
        const [, from, unit, to] = /· ([\d.]+) (m?s) to ([\d.]+)/.exec(await status(page));
        const middle = ((Number(from) + Number(to)) / 2) * (unit === 's' ? 1e6 : 1e3);
        seen.add(phasesOf.findIndex(([start, end]) => marks[start] - 2000 < middle && middle < marks[end] + 2000));
      }
      assert.deepEqual([...seen].sort(), [...phasesOf.keys()]);
      await press(page, 'Escape');
    }
  }, { hash: '#view=chart' }),
);

testInBrowser('a link opens its function on its line, with the focus, even if it has no samples there', () =>
  inBrowser(phasesPage, async (page) => {
    await region(page, 'Worth a look').getByRole('button', { name: 'fickle' }).click();
    assert.equal(await page.locator('aside h1').textContent(), 'fickle');
    assert.equal(await openingLine(page), lineOf(script, '// fails'));
    await press(page, '1');
    await region(page, 'Hottest functions').getByRole('cell', { name: 'first', exact: true }).click();
    assert.equal(await openingLine(page), lineOf(script, '// hot'));
    assert.match(await focused(page), /first/);

    const { row } = await hashOf(page);
    await page.evaluate(`location.hash = 'view=functions&row=${row}&from=${marks.b + 5000}&to=${marks.b + 5400}'`);
    await page.getByText('It has no samples in this selection.').waitFor();
    assert.equal(await page.locator('aside h1').textContent(), 'first');
    const [, from, to] = /^([\d.]+) m?s to ([\d.]+)/.exec(await page.locator('.range').textContent());
    assert.ok(Number(from) < Number(to));
  }),
);

testInBrowser('self means the same in a box, in the table and in the tree of top', () => {
  const name = 'secondWithAVeryLongName';
  const row = phases.top().row(name);
  assertAtLeast(row.own, 2 * row.self);
  const nodes = phases.top('--tree').tree.filter((each) => each.name === name);
  assert.deepEqual(['self', 'own'].map((key) => nodes.reduce((sum, each) => sum + each[key], 0)), [row.self, row.own]);
  const [, own] = new RegExp(`([\\d.]+)% +\\S.*?${name}`).exec(phases.text('top', '--tree').replace(/^ *[\d.]+% +/gm, ''));
  assertNear(Number(own), (100 * row.own) / phases.top().total, 0.5);
  return inBrowser(phasesPage, async (page) => {
    await search(page, name);
    await press(page, 'Enter', 'ArrowDown', 'Enter');
    const depth = (await hashOf(page)).zoom.split('.').length;
    await flames(page).hover({ position: { x: 100, y: (depth + 0.5) * ROW - (await flames(page).evaluate((element) => element.scrollTop)) } });
    const [, shownOwn, shownSelf] = /from \d+ samplesown (.*) · self (.*)/.exec(await page.getByRole('tooltip').textContent());
    // A few stacks may not reach the root, and are in other boxes.
    const elsewhere = row.total * 0.02;
    assertShows(shownOwn, row.own, elsewhere);
    assertShows(shownSelf, row.self, elsewhere);
    await press(page, 'f');
    const cells = (await namedRowsOf(page, 'Functions')).find((each) => each.Function === name);
    assertShows(cells.Own, row.own);
    assertShows(cells.Self, row.self);
  }, { ...inOne, hash: '#view=flame' });
});

testInBrowser('search prefers names to paths, and finds hidden native frames and types', () =>
  inBrowser(phasesPage, async (page) => {
    const names = async () => (await namedRowsOf(page, 'Functions')).map((row) => row.Function);
    // From the overview, the letters must not act as keys.
    await search(page, 'first');
    assert.deepEqual(await hashOf(page), { view: 'functions', search: 'first' });
    await page.getByRole('searchbox').fill('burn');
    assert.deepEqual((await names()).filter((name) => !/burn/i.test(name)), []);
    await page.getByRole('searchbox').fill('phases.cjs');
    assert.ok((await names()).includes('first'));
    await press(page, 'Enter');
    assert.match(await focused(page), /phases\.cjs/);

    await page.getByRole('searchbox').fill('JsonParser');
    await page.getByText(/hidden native functions? match/).waitFor();
    await page.getByRole('button', { name: 'Flame graph' }).click();
    await press(page, 'g');
    assert.match(await status(page), /JsonParser/);

    const site = phases.json('allocs').rows.find(({ type }) => type === 'Parcel');
    const assertSite = async () => {
      const [shown] = await namedRowsOf(page, 'Allocated by');
      assert.equal(shown.Function, site.name);
      [['Bytes', site.bytes], ['Objects', site.count], ['Samples', site.samples]].forEach(([title, value]) => assertShows(shown[title], value, 1));
    };
    await press(page, 'm', 'i');
    await page.getByRole('searchbox').fill('^Parcel$');
    await press(page, 'Enter');
    await page.getByRole('status').getByRole('button').click();
    await assertSite();
    await page.getByRole('button', { name: 'Lifetimes of this type' }).click();
    await assertSite();
    const colorOf = (type) => page.locator('aside .swatch', { hasText: type }).locator('i').getAttribute('style');
    const color = await colorOf('Parcel');
    await region(page, 'Types').getByRole('cell', { name: 'Object', exact: true }).click();
    assert.equal(await colorOf('Parcel'), color);
    await press(page, '3');
    await page.getByRole('searchbox').fill('^Parcel$');
    await assertSite();
  }),
);

testInBrowser('names and numbers fit in narrow windows, and the overview scrolls by keyboard', () =>
  inBrowser(phasesPage, async (page) => {
    await press(page, 'PageDown');
    await page.waitForFunction(() => document.querySelector('main .page').scrollTop > 0);
    for (const width of [1100, 960, 860, 500, 390]) {
      await page.setViewportSize({ width, height: 800 });
      for (const [key, name] of [['3', 'secondWithAVeryLongName'], ['5', 'Parcel']]) {
        await press(page, key);
        const cut = await page.locator('.split > div tr', { has: page.getByText(name, { exact: true }) }).evaluate((row) =>
          [...row.cells].filter((cell) => !cell.matches('.place') && (cell.scrollWidth > cell.clientWidth || cell.getBoundingClientRect().right > row.closest('.scroll').getBoundingClientRect().right)).map((cell) => cell.textContent),
        );
        assert.deepEqual(cut, [], `at ${width} px`);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      }
    }
  }, { hash: '#native=true', viewport: { width: 1400, height: 600 } }),
);

testInBrowser('a hundred processes are all there, with the busiest first and its exit status', () => {
  const worker = 'i=0; while [ $i -lt $1 ]; do i=$((i + 1)); done';
  // A shell is recorded only under another name.
  const shell = path.join(scratch(), 'counter');
  fs.copyFileSync('/bin/sh', shell);
  const recording = record([shell, '-c', 'for n in $(seq 100); do "$0" -c "$1" sh $((n == 70 ? 200000 : 1000)); done; exit 42', shell, worker], { status: 42, flags: ['--program', 'counter'] });
  const { processes } = recording.json('info');
  const [busiest] = processes.toSorted((a, b) => b.total - a.total);
  return inBrowser(pageOf(recording), async (page) => {
    const rows = await namedRowsOf(page, 'Processes');
    assertAtLeast(rows.length, 100);
    assert.deepEqual([rows.length, rows[0].Pid], [processes.length, `${busiest.pid}`]);
    assert.equal(rows.find(({ Pid }) => Pid === `${processes[0].pid}`).Ending, 'exited with status 42');
    assert.deepEqual([processes[0].ending, processes[0].failure_status], ['exited', 42]);
    assert.equal(await page.locator('.track.process button').first().textContent(), `Process ${busiest.pid}`);
    await region(page, 'Processes').getByRole('cell', { name: `${busiest.pid}`, exact: true }).click();
    assertShows(await page.locator('.card b').first().textContent(), busiest.total);
  }, inOne);
});
