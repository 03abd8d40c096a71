// The page's heap view. Its figures must be those of `heap --json` and `diff --json`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { inBrowser, testInBrowser } from './browser.mjs';
import { Recording, assembly, assertAtLeast, binary, dart, fileWith, gjs, node, onPath, program, record, recordServer, root, run, scratch, succeed, testsAll, testWith } from './harness.mjs';
import { assertShows, hashOf, heapsIn, pageOf, press, region, rowsOf } from './page.mjs';

const script = program('known_heap.cjs');
// For a case that draws nothing that the others do not.
const QUICK = testsAll ? {} : { browsers: ['Chromium'] };

/** The rows that `heap --tree` shows. */
function largeRows(tree, index = 0, depth = 0) {
  const { type, count, retained, largestId: id } = tree[index];
  const children = [...tree.keys()].filter((child) => child > 0 && tree[child].parent === index && depth < 12 && tree[child].retained > Math.floor(tree[0].retained / 100));
  return [{ depth, type, count, retained, id }, ...children.flatMap((child) => largeRows(tree, child, depth + 1))];
}

function assertEqualsReports(snapshot, recording, ...flags) {
  const heap = recording.json('heap', '--tree', ...flags);
  assert.equal(snapshot.bytes, heap.reachable);
  assert.deepEqual(snapshot.types, heap.rows);
  assert.deepEqual(largeRows(snapshot.tree), heap.tree);
}

const aside = (page) => page.locator('aside');
const heading = (page) => aside(page).locator('h1').textContent();
const chosenRow = (page) => page.locator('tr[aria-current=true] td').last().textContent();
const linkTo = (page, name) => aside(page).getByRole('button', { name }).first();

/** The edges of the first path: those in sight, and all. */
async function firstPath(page) {
  const edges = (selector) => page.locator('.path').first().locator(selector).allTextContents();
  await page.locator('.path').first().waitFor();
  return { shown: await edges(':scope > ol .edge'), all: await edges('.edge') };
}

/** The type table, and the path of its first row, must be those of a diff. */
async function assertShowsDiff(page, diff) {
  const expected = diff.rows.filter(({ type }) => type !== '(synthetic)');
  const rows = await rowsOf(page, 'Heap types');
  assertShows(/changed by (\S+ \w+)/.exec(await region(page, 'Snapshot').textContent())[1], diff.change);
  assert.equal(rows.length, Math.min(expected.length, 300));
  for (const [change, countChange, , self, count, type] of rows) {
    const row = expected.find((each) => each.type === type);
    [[change, row.self_change], [countChange, row.count_change], [self, row.self], [count, row.count]].forEach(([text, value]) => assertShows(text, value));
  }
  const largest = expected.find(({ type }) => type === rows[0].at(-1));
  assert.equal(Math.abs(largest.self_change), Math.max(...expected.map((row) => Math.abs(row.self_change))));
  if (largest.self_change > 0) assert.deepEqual((await firstPath(page)).all, largest.path.map(({ edge }) => edge));
}

for (const [label, needed, command, start] of [
  ['Node', true, () => [node, script], 'registry'],
  ['Mono', onPath('mcs'), () => ['mono', assembly('KnownHeap')], 'KnownHeap.registry'],
  ['gjs', gjs, () => [gjs, '-m', program('gjs/known_heap.js')], 'registry'],
  ['Dart', dart, () => [dart, 'run', program('dart/known_heap.dart')], 'registry'],
]) {
  testWith(needed, label, `each snapshot and their difference show as in the reports, from the program's own field on, on ${label}`, async (context) => {
    const server = await recordServer(context, { command: [...command(), 'serve'] });
    succeed([binary, 'snapshot', `${server.pid}`]);
    await server.work('grow', 0);
    succeed([binary, 'snapshot', `${server.pid}`]);
    assert.equal(await server.finish(), 0);
    const file = pageOf(server, '--include-sensitive');
    const { snapshots } = heapsIn(file);
    assert.equal(snapshots.length, 2);
    snapshots.forEach((snapshot, i) => assertEqualsReports(snapshot, server, '--snapshot', `${i + 1}`));
    const [why] = server.json('heap', '--why', 'Session').rows;
    const [grown, shrunk] = ['1,2', '2,1'].map((pair) => server.json('diff', '--snapshots', pair));

    await inBrowser(file, async (page) => {
      const [title] = await aside(page).locator('h2').allTextContents();
      assertShows(title, why.retained);
      assert.match(title, new RegExp(` by ${why.count.toLocaleString('en')} of 2,234,`));
      const { shown, all } = await firstPath(page);
      assert.deepEqual(all, why.path.map(({ edge }) => edge));
      assert.deepEqual(shown.slice(0, 2), [start, 'forgotten']);

      await page.getByLabel('Compare with').selectOption('1');
      assert.match(await aside(page).locator('h2').first().textContent(), /\(\+1,000 objects\) is held/);
      await page.getByRole('button', { name: 'Types' }).click();
      await assertShowsDiff(page, grown);
      await page.getByLabel('Show', { exact: true }).selectOption('1');
      await page.getByLabel('Compare with').selectOption('2');
      await assertShowsDiff(page, shrunk);
      assert.match(await aside(page).locator('h2').first().textContent(), /^-.* was held/);
    }, { hash: '#view=heap&row=type+Session', ...(label !== 'Node' && QUICK) });
  });
}

test('a snapshot of the first format version shows as in its report', () => {
  const recording = new Recording(path.join(root, 'tests/fixtures/version-1-heap.jitscope'));
  assertEqualsReports(heapsIn(pageOf(recording)).snapshots.at(-1), recording);
});

testInBrowser("a worker's snapshot can be picked", () => {
  const recording = record([node, script, 'worker'], { flags: ['--heap'] });
  const worker = `${recording.json('info').snapshots.find(({ main }) => !main).number}`;
  const file = pageOf(recording);
  assertEqualsReports(heapsIn(file).snapshots[worker - 1], recording, '--snapshot', worker);
  return inBrowser(file, async (page) => {
    await aside(page).getByText('no reachable object of this type').waitFor();
    assert.match(await page.getByLabel('Show', { exact: true }).locator(`optgroup:has([value="${worker}"])`).getAttribute('label'), /^worker/);
    await page.getByLabel('Show', { exact: true }).selectOption(worker);
    await aside(page).getByText(/^77 objects:/).waitFor();
  }, { hash: '#view=heap&row=type+InWorker', ...QUICK });
});

/** A V8 snapshot file. Each object is [type, bytes, [[field, index of its target], ...]], and the first is the root. */
function snapshotOf(objects, name = 'heap.heapsnapshot') {
  const strings = new Map();
  const text = (string) => strings.get(string) ?? strings.set(string, strings.size).get(string);
  const nodes = objects.flatMap(([type, bytes, edges = []], i) => [i === 0 ? 1 : 0, text(type), 2 * i + 1, bytes, edges.length]);
  const edges = objects.flatMap(([, , own = []]) => own.flatMap(([field, target]) => (typeof field === 'number' ? [1, field, 5 * target] : [0, text(field), 5 * target])));
  const meta = { node_fields: ['type', 'name', 'id', 'self_size', 'edge_count'], node_types: [['object', 'synthetic']], edge_fields: ['type', 'name_or_index', 'to_node'], edge_types: [['property', 'element']] };
  return fileWith(JSON.stringify({ snapshot: { meta, node_count: objects.length, edge_count: edges.length / 3 }, nodes, edges, strings: [...strings.keys()] }), name);
}

/** A Store (@3) with an Array (@5) of Items that all refer to one Config (@7), and a list of Links that ends in a Tail. */
function store(items, links = 1) {
  const range = (length, make) => Array.from({ length }, (_, i) => make(i));
  const firstLink = 4 + items;
  return [
    ['', 0, [[0, 1]]],
    ['Store', 10, [['items', 2], ['first', firstLink]]],
    ['Array', 20, range(items, (i) => [i, 4 + i])],
    ['Config', 30],
    ...range(items, () => ['Item', 100, [['config', 3]]]),
    ...range(links, (i) => ['Link', 1, [['next', firstLink + i + 1]]]),
    ['<img src=x onerror=alert(1)>Tail', 50],
  ];
}

testInBrowser('a large heap makes a small page, which counts exactly what it leaves out', () => {
  const heap = new Recording(snapshotOf(store(100_000, 100_000)));
  const file = pageOf(heap);
  assert.ok(fs.statSync(file).size < 400_000);
  assertEqualsReports(heapsIn(file).snapshots[0], heap);
  return inBrowser(file, async (page) => {
    const [rest, ...listed] = (await rowsOf(page, 'References')).reverse();
    assert.equal(rest.at(-1), `${(100_000 - listed.length).toLocaleString('en')} more references`);
    assertShows(rest[0], 100 * (100_000 - listed.length));

    await page.getByRole('button', { name: 'Types' }).click();
    await region(page, 'Heap types').getByText('alert(1)>Tail').click();
    await region(page, 'Objects').locator('tbody tr').click();
    await region(page, 'A shortest path').getByText('99,972 more steps').waitFor();

    await page.getByRole('searchbox').fill('@7');
    await page.getByRole('button', { name: 'The chosen row' }).waitFor();
    const retainers = await rowsOf(page, 'Retainers');
    assert.equal(retainers.at(-1).at(-1), `${(100_001 - retainers.length).toLocaleString('en')} more retainers`);
    await page.getByRole('searchbox').fill('@100001');
    await aside(page).getByText(/not in the page.*jitscope heap .* --why @100001/).waitFor();
  }, { hash: '#view=heap&object=5', ...QUICK });
});

testInBrowser('the keyboard walks the dominator tree and the retainers, and a link or Back returns there', () =>
  inBrowser(pageOf(new Recording(snapshotOf(store(50))), '--include-sensitive'), async (page) => {
    await press(page, '2');
    assert.equal(await chosenRow(page), 'Item');
    await press(page, 'ArrowLeft');
    assert.match(await chosenRow(page), /Array$/);
    const names = async () => (await rowsOf(page, 'Dominators')).map((cells) => cells.at(-1).replace(/.*: /, ''));
    await press(page, 'ArrowLeft');
    assert.deepEqual(await names(), ['(root)', 'Store', 'Array', 'Link']);
    await press(page, 'ArrowRight', 'ArrowRight', 'ArrowDown');
    assert.deepEqual(await names(), ['(root)', 'Store', 'Array', 'Item', 'Config', 'Link']);
    assert.equal(await heading(page), 'Config @7');

    await region(page, 'Retainers').locator('tbody tr').first().focus();
    await press(page, 'ArrowRight', 'ArrowRight');
    assert.match((await rowsOf(page, 'Retainers')).slice(0, 2).join('|'), /config in Item @9\|.*\[0\] in Array @5$/);
    await press(page, 'Enter');
    assert.equal(await heading(page), 'Array @5');
    assert.equal(await page.evaluate('document.activeElement.textContent'), 'Array @5');
    await page.reload();
    assert.equal(await heading(page), 'Array @5');
    await page.evaluate('history.back()');
    await aside(page).getByRole('heading', { name: 'Config @7' }).waitFor();
    assert.match(await chosenRow(page), /Config$/);

    await page.getByRole('searchbox').fill('Tail');
    assert.deepEqual(await names(), ['(root)', 'Store', 'Link', '<img src=x onerror=alert(1)>Tail']);
  }, { hash: '#view=overview' }));

testInBrowser('two snapshot files open as a comparison, from view and from diff', async () => {
  const [before, after] = [snapshotOf(store(50, 900), 'old.heapsnapshot'), snapshotOf(store(80), 'new.heapsnapshot')];
  const diff = new Recording(before).json('diff', after);
  const pages = ['view', 'diff'].map((command) => {
    const file = path.join(scratch(), 'page.html');
    succeed([binary, command, before, after, '-o', file, '--include-sensitive'], { env: { BROWSER: 'true' } });
    return file;
  });
  assert.deepEqual(heapsIn(pages[0]), heapsIn(pages[1]));
  assert.equal(run([binary, 'diff', before, after, '-o', pages[1], '--include-sensitive', '--fail-above', '1']).status, 3);
  await inBrowser(pages[1], async (page) => {
    await assertShowsDiff(page, diff);
    await page.getByRole('button', { name: 'Dominators' }).click();
    assert.deepEqual((await rowsOf(page, 'Dominators')).map(([change]) => change), ['+2 kB', '+2 kB', '+3 kB', '+3 kB', '0', '-899 B']);
    for (const name of ['Dominators', 'Types']) {
      await page.getByRole('button', { name }).click();
      const { x, width } = await page.locator('tr[aria-current=true] td.name').boundingBox();
      assert.ok(width > 250 && x + width <= 390, `${name} has names from ${x} to ${x + width}`);
      assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 390);
    }
  }, { viewport: { width: 390, height: 800 } });
});

testWith(onPath('mcs'), 'Mono', 'of very many snapshots, the page has the first, the last, the named ones and a spread of the others', async (context) => {
  const server = await recordServer(context, { command: ['mono', assembly('KnownHeap'), 'serve'] });
  for (let i = 0; i < 40; i++) succeed([binary, 'snapshot', `${server.pid}`]);
  assert.equal(await server.finish(), 0);
  const opened = (file) => {
    const { snapshots, leftOut, since, opening } = heapsIn(file);
    const numbers = snapshots.map(({ taken }) => taken.number);
    assert.deepEqual([numbers.length, leftOut, numbers[0], numbers.at(-1)], [30, 10, 1, 40]);
    assert.ok(numbers.slice(1).every((number, i) => number - numbers[i] <= 2), numbers.join());
    return [numbers[since], numbers[opening]];
  };
  assert.deepEqual(opened(pageOf(server)), [undefined, 40]);
  assert.deepEqual(opened(pageOf(server, '--snapshot', '38')), [undefined, 38]);
  const file = path.join(scratch(), 'diff.html');
  server.text('diff', '-o', file);
  assert.deepEqual(opened(file), [1, 40]);
  server.text('diff', '-o', file, '--snapshots', '38,36');
  assert.deepEqual(opened(file), [38, 36]);
});

testInBrowser("the tutorial's leak leads from the overview to its holder, to where it is allocated, and back", () => {
  const source = fs.readFileSync(path.join(root, 'examples/tutorials/sessions.mjs'), 'utf8').replace('sleep(10)', 'sleep(0)');
  const recording = record([node, fileWith(source, 'sessions.mjs')], { flags: ['--allocs=16k', '--heap'] });
  return inBrowser(pageOf(recording), async (page) => {
    await page.getByRole('button', { name: 'Heap', exact: true }).click();
    assert.equal(await heading(page), 'Session');
    assert.deepEqual((await firstPath(page)).shown, ['settings', '_events', '(key)', '[0]', 'bound_this']);
    const { length } = await rowsOf(page, 'Dominators');
    await region(page, 'Dominators').getByText('smaller types').last().click();
    assertAtLeast((await rowsOf(page, 'Dominators')).length, length + 2);
    await page.getByRole('button', { name: 'Overview' }).click();
    await region(page, 'What holds the heap').getByText('(array)').click();
    assert.deepEqual((await firstPath(page)).shown.slice(-3), ['bound_this', 'history', 'elements']);
    await region(page, 'Allocated by').getByText('Session', { exact: true }).click();
    assert.deepEqual([(await hashOf(page)).view, await heading(page)], ['functions', 'Session']);
    await aside(page).getByText('(elements)').first().click();
    await linkTo(page, 'What holds (array)').click();
    assert.equal(await chosenRow(page), '(array)');
    assertAtLeast((await rowsOf(page, 'Objects')).length, 1);
  });
});
