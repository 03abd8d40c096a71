// For each kind of recording, the page has the figures, the advice and the warnings of the reports.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { inBrowser, inOne, testInBrowser } from './browser.mjs';
import { binary, fileWith, host, node, program, record, Recording, root, run, scratch } from './harness.mjs';
import { assertShows, card, namedRowsOf, pageOf, percent, region } from './page.mjs';

const ROWS = 8;

/** The reports that the file has, each as its JSON, and all that they warn of. */
function reportsOn(recording, flags) {
  const commands = { top: ['top'], calls: ['calls'], allocs: ['allocs', '--by', 'function'], native: ['allocs', '--by', 'function', '--native'], lifetimes: ['lifetimes', '--by', 'type'], leaks: ['lifetimes', '--leaks'], nativeLeaks: ['lifetimes', '--leaks', '--native'], gc: ['gc'] };
  const reports = { warnings: new Set() };
  for (const [name, words] of Object.entries(commands)) {
    const { status, stdout, stderr } = run([binary, ...words, recording.file, '--json', ...flags]);
    if (status === 0) reports[name] = JSON.parse(stdout);
    for (const [, text] of stderr.matchAll(/^jitscope: warning: (.*)/gm)) reports.warnings.add(text);
  }
  if (reports.calls) for (const [, text] of run([binary, 'calls', recording.file, ...flags]).stderr.matchAll(/^jitscope: (not traced: .*|.* had no .*)/gm)) reports.warnings.add(text);
  const advice = recording.text('top', ...flags).split('Worth a look\n')[1] ?? '';
  return { ...reports, advice: [...advice.matchAll(/^ {2,8}([\d.]+(?:%|x| m?s)) {2}/gm)].map(([, lead]) => lead.replace('x', '×')) };
}

/** Checks that a table has the largest `rows` by the first of `keys`, and each of their figures. */
async function assertTable(page, name, rows, keys, nameColumn = 'Function') {
  const [[, rank]] = Object.entries(keys);
  const expected = rows.filter((row) => row[rank] > 0).sort((a, b) => b[rank] - a[rank]).slice(0, ROWS);
  if (expected.length === 0) return;
  const shown = await namedRowsOf(page, name);
  expected.forEach((row, i) => {
    assertShows(shown[i][Object.keys(keys)[0]], row[rank], 1);
    // Rows of one size can come in any order.
    if (rows.some((other) => other !== row && Math.abs(other[rank] - row[rank]) <= 1)) return;
    assert.ok((nameColumn === 'Type' ? row.type : row.name).endsWith(shown[i][nameColumn]), `${name}: row ${i} is ${shown[i][nameColumn]}`);
    for (const [title, key] of Object.entries(keys)) {
      if (row[key] === null) assert.equal(shown[i][title], 'alive');
      else assertShows(shown[i][title], row[key], key.startsWith('p50') ? row[key] / 25 : 1);
    }
  });
}

async function assertMemory(page, report, cardName, tableName, noun) {
  const isEstimate = report.interval !== null || report.probability < 1;
  const text = await page.getByRole('group', { name: cardName, exact: true }).textContent();
  assertShows(await card(page, cardName), report.bytes, 1);
  assert.equal(text.includes('about'), isEstimate, text);
  if (isEstimate) assert.ok(text.includes(`estimated from ${report.samples.toLocaleString('en')} sample`), text);
  await assertTable(page, tableName, report.rows, { Bytes: 'bytes', [noun]: 'count', ...(isEstimate && { Samples: 'samples' }) });
}

async function assertAgrees(page, { top, calls, allocs, native, lifetimes, leaks, nativeLeaks, gc, warnings, advice }, { isSelected = false } = {}) {
  const overview = await page.locator('main .page').textContent();
  // The leak check is of the whole page, and says so when a part is selected.
  if (!isSelected) assert.deepEqual([...warnings].filter((text) => !overview.includes(text)), []);
  const leads = await page.locator('.findings b').allTextContents();
  assert.deepEqual(leads.filter((lead) => /%| m?s$/.test(lead)).sort(), advice.filter((lead) => !lead.endsWith('×')).sort());
  assert.equal(leads.find((lead) => lead.endsWith('×')), advice.find((lead) => lead.endsWith('×')));

  assertShows(await page.locator('.card b').first().textContent(), top.total);
  if (top.tiers.gc) assert.equal(await card(page, 'Garbage collection'), percent(top.tiers.gc, top.total));
  await assertTable(page, 'Hottest functions', top.rows.filter(({ kind }) => kind === 'managed'), { Own: 'own', Total: 'total' });
  await assertTable(page, 'Runtime and native code', top.rows.filter(({ kind }) => kind !== 'managed'), { Self: 'self', Total: 'total' });
  await assertTable(page, 'Pauses for collection', (gc?.summary ?? []).filter(({ kind }) => kind !== 'all').map((row) => ({ ...row, name: row.kind })), { Total: 'total_ns', Longest: 'max_ns', Count: 'count' }, 'Kind');
  if (calls) await assertTable(page, calls.counts_only ? 'Most called' : 'Traced calls', calls.rows, { ...(!calls.counts_only && { Self: 'self_ns' }), Calls: 'calls' });
  if (allocs?.memory === 'managed') await assertMemory(page, allocs, 'Allocated', 'Who allocates', 'Objects');
  if (native) await assertMemory(page, native, 'From malloc', 'Who calls malloc', 'Blocks');
  for (const [report, name] of [[leaks?.memory === 'managed' && leaks, 'Growing sites'], [nativeLeaks, 'Growing native memory']]) {
    if (!report || isSelected) continue;
    const shown = await namedRowsOf(page, name);
    assert.deepEqual(shown.map((row) => [row.Type, row.Function]), report.rows.slice(0, 10).map((row) => [row.type, row.name]));
    shown.forEach((row, i) => assertShows(row.Live, report.rows[i].alive_bytes, 1));
    assert.equal(/could not be judged/.test(await region(page, name).textContent()), report.rows.length === 0 && report.rules_out_bytes === null);
  }
  if (!lifetimes) return;
  await page.getByRole('button', { name: lifetimes.precision === 'free' ? 'Native lifetimes' : 'Lifetimes', exact: true }).click();
  await assertTable(page, 'Types', lifetimes.rows, { Allocated: 'bytes', Objects: 'count', Alive: 'alive', Median: lifetimes.unit ? 'p50_allocations' : 'p50_ns' }, 'Type');
}

function assertOneTruth(recording, flags = [], options = inOne) {
  const reports = reportsOn(recording, flags);
  // Redaction would change some names and warnings.
  return inBrowser(pageOf(recording, '--include-sensitive', ...flags), (page) => assertAgrees(page, reports), options).then(() => reports);
}

const fixture = (name) => new Recording(path.join(root, 'tests/fixtures', `${name}.jitscope`));
const server = record([node, '--expose-gc', program('leaky_server.cjs'), 'leak'], { flags: ['--allocs=4k', '--calls=audit,handle'] });

testInBrowser('samples, calls, allocations and a leak', async () => {
  const { leaks, calls } = await assertOneTruth(server, [], {});
  assert.deepEqual([leaks.rows[0].type, calls.rows.length], ['Audit', 2]);
});

testInBrowser('a filtered page says so, and a selection in the page gives the figures of that filter', async () => {
  // The page rounds ages, so the range ends well away from any collection.
  const length = server.json('info').duration_ns;
  const gaps = server.json('gc').rows.map(({ start_ns, duration_ns }, i, all) => [start_ns + duration_ns, all[i + 1]?.start_ns ?? length]);
  const [start, end] = gaps.filter(([time]) => time > length / 2).sort((a, b) => b[1] - b[0] - (a[1] - a[0]))[0];
  const [from, to] = [length / 4, start + (end - start) / 4].map((time) => Math.round(time / 1000));
  const flags = ['--from', `${from}us`, '--to', `${to}us`, '--thread', 'main'];
  const reports = reportsOn(server, flags);
  assert.ok([...reports.warnings].some((text) => text.includes('once a second')));
  await inBrowser(pageOf(server, '--include-sensitive', ...flags), async (page) => {
    const share = percent(reports.top.total, server.top().total);
    assert.match(await page.getByRole('note').textContent(), new RegExp(`^Filtered by --thread main --from ${from / 1e6} --to ${to / 1e6}, which keeps ${share}`));
    await assertAgrees(page, reports);
  }, inOne);
  await inBrowser(pageOf(server, '--include-sensitive'), async (page) => {
    await page.getByRole('button', { name: 'main', exact: true }).click();
    assert.equal(await page.getByRole('note').count(), 0);
    await assertAgrees(page, reports, { isSelected: true });
  }, { ...inOne, hash: `#from=${from}&to=${to}` });
});

testInBrowser('advice on slow code, stalls and deopts, in wall time, with growth that cannot be judged', async () => {
  const script = fileWith(`
    const shapes = Array.from({ length: 50 }, (_, i) => ({ ['k' + i]: i, x: i }));
    function read() { let sum = 0; for (const shape of shapes) sum += shape.x; return sum; }
    require(${JSON.stringify(program('deopt.cjs'))});
    setImmediate(() => require(${JSON.stringify(program('burn.cjs'))}).burn(400, () => { for (let i = 0; i < 2000; i++) read(); }));`, 'slow.cjs');
  const recording = record([node, '--allow-natives-syntax', script], { flags: ['--wall', '--allocs=1k'] });
  const { warnings, advice } = await assertOneTruth(recording, ['--thread', 'main']);
  assert.ok([...warnings].some((text) => text.includes('no full collection ran')));
  assert.ok(advice.some((lead) => lead.endsWith('%')) && advice.some((lead) => lead.endsWith('s')), advice.join());

  const main = reportsOn(recording, ['--thread', 'main']);
  await inBrowser(pageOf(recording, '--include-sensitive'), async (page) => {
    assert.match(await page.getByRole('group', { name: 'Wall time' }).textContent(), new RegExp(`summed over ${recording.top().threads.length} threads`));
    await page.getByRole('button', { name: 'main', exact: true }).click();
    await assertAgrees(page, main, { isSelected: true });
  }, inOne);
});

testInBrowser('native allocations beside objects', async () => {
  const { nativeLeaks } = await assertOneTruth(record([node, program('native_memory/blocks.cjs'), host('libmalloc_addon.so')], { flags: ['--allocs=32k', '--native-allocs=32k'] }));
  assert.equal(nativeLeaks.rows[0].type, 'lose_block');
});

testInBrowser('calls that are only counted, code that is not traced, and a file that is cut short', async () => {
  const command = [node, program('calls/sloppy.cjs')];
  assert.ok((await assertOneTruth(record(command, { flags: ['--calls', '--counts-only'] }))).calls.counts_only);
  const warningsOf = async (recording) => [...(await assertOneTruth(recording)).warnings].join('\n');
  assert.match(await warningsOf(record(command, { flags: ['--calls'] })), /not traced: .*sloppy/);
  assert.match(await warningsOf(new Recording(fileWith(fs.readFileSync(server.file).subarray(0, -1)))), /the file is cut/);
});

testInBrowser('exact lifetimes, and the file of another tool', async () => {
  const script = 'class Mine {}; globalThis.kept = []; for (let i = 0; i < 2e4; i++) kept[i % 100] = new Mine()';
  assert.equal((await assertOneTruth(record([node, '-e', script], { flags: ['--exact-lifetimes'] }))).lifetimes.precision, 'exact');
  const file = path.join(scratch(), 'server.cpuprofile');
  server.text('export', '--format', 'cpuprofile', '-o', file);
  await assertOneTruth(new Recording(file), ['--sample-index', 'wall']);
});

testInBrowser('exact lifetimes of one process and sampled ones of another are both there', () => {
  // With this option, Node has no heap trace.
  const script = '"$1" "$2" && "$3" --harmony-struct -e "class Mine {}; for (let i = 0; i < 3e5; i++) globalThis.last = new Mine()"; true';
  const recording = record(['sh', '-c', script, 'sh', host('example/tiny_jit'), path.join(root, 'examples/tiny_jit/objects.tiny'), node], { flags: ['--exact-lifetimes', '--allocs=4k'] });
  const [exact, sampled] = recording.json('info').processes.map(({ pid }) => recording.json('lifetimes', '--by', 'type', '--pid', `${pid}`));
  assert.deepEqual([exact.precision, exact.rows.length > 0, sampled.precision], ['exact', true, 'gc']);
  return inBrowser(pageOf(recording), async (page) => {
    await assertTable(page, 'Types', exact.rows, { Allocated: 'bytes', Objects: 'count', Alive: 'alive' }, 'Type');
    await page.getByRole('button', { name: 'Sampled, in time' }).click();
    await assertTable(page, 'Types', sampled.rows, { Allocated: 'bytes', Objects: 'count', Samples: 'samples', Median: 'p50_ns' }, 'Type');
  }, { ...inOne, hash: '#view=lifetimes' });
});

testInBrowser('separate runs are not added up in silence, and the files of a series are one run', async () => {
  const [one, other] = ['version-1', 'version-2'].map((name) => fixture(name).file);
  const file = path.join(scratch(), 'sum.html');
  const view = (...files) => run([binary, 'view', ...files, '-o', file, '--no-open']).stderr;
  assert.doesNotMatch(view(fixture('version-1-series.000001').file, fixture('version-1-series.000002').file), /separate runs/);
  const [, warning] = /warning: (every figure is the sum of 2 separate runs .*jitscope diff.*)/.exec(view(one, other));
  await inBrowser(file, async (page) => {
    assert.equal(await page.locator('.warnings li').first().textContent(), warning);
    assert.equal(await page.locator('header code').textContent(), `${one} + ${other}`);
  }, inOne);
});

testInBrowser('a type of which most objects are alive has no median, in the terminal or the page', () => {
  // The objects are so large that each is sampled. The one that dies is the oldest.
  const script = `class Rare { ${Array.from({ length: 240 }, (_, i) => `f${i} = 0;`).join('')} }
    globalThis.kept = [new Rare()]; Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500); kept = []; gc();
    for (let i = 0; i < 21; i++) kept.push(new Rare());`;
  const recording = record([node, '--expose-gc', '-e', script], { flags: ['--allocs=128'] });
  const row = recording.json('lifetimes', '--by', 'type').rows.find(({ type }) => type === 'Rare');
  assert.deepEqual([row.count, row.alive, row.p50_ns, row.p50_collections], [22, 21, null, null]);
  return inBrowser(pageOf(recording), async (page) => {
    const [{ Objects, Alive, Median }] = await namedRowsOf(page, 'Types');
    assert.deepEqual([Objects, Alive, Median], ['≈22', '≈21', 'alive']);
  }, { ...inOne, hash: '#view=lifetimes&search=^Rare$' });
});

testInBrowser('a page that is cut short says so, and so does a page without samples', async () => {
  const bytes = fs.readFileSync(pageOf(server));
  await inBrowser(fileWith(bytes.subarray(0, bytes.length / 2), 'half.html'), async (page) => assert.match(await page.locator('#unread').textContent(), /cut short/));
  await inBrowser(pageOf(server, '--focus', '^nothing$'), (page) => page.getByText('No samples.').waitFor(), inOne);
});
