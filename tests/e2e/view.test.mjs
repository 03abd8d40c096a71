// The page must show the numbers of the reports.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { inBrowser, inOne, testInBrowser } from './browser.mjs';
import { assertAtLeast, assertNear, binary, eventually, fileWith, host, node, program, record, Recording, root, run, scratch, succeed } from './harness.mjs';
import { assertShows, card, hashOf, pageOf, percent, press, region, rowsOf, status } from './page.mjs';

const split = record([node, '--no-turbo-inlining', '--no-maglev-inlining', program('split.cjs'), '5']);
const splitPage = pageOf(split);

testInBrowser('the overview and the table show the numbers of top, and the page asks for nothing', () =>
  inBrowser(splitPage, async (page, requests) => {
    const top = split.top();
    assertShows(await card(page, 'CPU time'), top.total);
    const hottest = await rowsOf(page, 'Hottest functions');
    assert.deepEqual(hottest.slice(0, 3).map((cells) => cells[2]), ['sixty', 'thirty', 'ten']);
    assert.ok(hottest[0][0].endsWith(percent(top.row('sixty').own, top.total)));

    await page.getByRole('cell', { name: 'thirty', exact: true }).click();
    const rows = await rowsOf(page, 'Functions');
    for (const name of ['sixty', 'thirty', 'ten']) ['own', 'self', 'total'].forEach((key, i) => assertShows(rows.find((cells) => cells[3] === name)[i], top.row(name)[key]));
    assert.match((await rowsOf(page, 'Callers'))[0][1], /burn/);
    const line = split.top('--lines').rows.find(({ name, line }) => name === 'thirty' && line === 13);
    const shown = (await rowsOf(page, 'Hot lines')).find((cells) => cells[2] === '13');
    assertShows(shown[1], line.total);
    assert.match(shown[3], /Math\.imul\(sum, 35\)/);

    await page.getByRole('button', { name: 'Function', exact: true }).click();
    const names = (await rowsOf(page, 'Functions')).map((cells) => cells[3]);
    assert.deepEqual(names.filter((name) => /^(sixty|thirty|ten)$/.test(name)), ['sixty', 'ten', 'thirty']);
    assert.deepEqual(requests, []);
  }),
);

testInBrowser('a dragged range and a thread filter the views as --from, --to and --thread do, and a link restores them', async () => {
  let link, before;
  await inBrowser(splitPage, async (page) => {
    const { x, y, width } = await page.locator('.track canvas').first().boundingBox();
    await page.mouse.move(x + 0.3 * width, y + 5);
    await page.mouse.down();
    await page.mouse.move(x + 0.6 * width, y + 5, { steps: 3 });
    await page.mouse.up();
    await page.getByRole('button', { name: 'main', exact: true }).click();
    const { from, to } = await hashOf(page);
    assertNear((1000 * (to - from)) / split.json('info').duration_ns, 0.3, 0.01);
    const top = split.top('--from', `${from}us`, '--to', `${to}us`, '--thread', 'main');
    assertShows(await card(page, 'CPU time'), top.total);
    await press(page, '3', 'ArrowDown', 't');
    before = [await rowsOf(page, 'Functions'), await page.locator('h1').textContent()];
    assertShows(before[0].find((cells) => cells[3] === 'sixty')[1], top.row('sixty').self);
    assert.equal(before[1], before[0][1][3]);
    link = new URL(page.url()).hash;
    await press(page, 'Escape', '1');
    assertShows(await card(page, 'CPU time'), split.top().total);
  });
  await inBrowser(splitPage, async (page) => {
    assert.deepEqual([await rowsOf(page, 'Functions'), await page.locator('h1').textContent()], before);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), 'rgb(21, 23, 28)');
  }, { hash: link });
});

testInBrowser('the flame graph inverts, zooms, searches and explains, by keyboard and mouse', () =>
  inBrowser(splitPage, async (page) => {
    const top = split.top();
    const share = (name) => percent(top.row(name).total, top.total);
    await press(page, '2', 'i', 'ArrowDown');
    assert.match(await status(page), new RegExp(`^sixty: .*, ${share('sixty')} .*split.cjs:5`));
    await press(page, 'ArrowRight', 'Enter', 'ArrowDown');
    assert.match(await status(page), new RegExp(`burn: .*, ${share('thirty')}`));

    const canvas = page.getByRole('application').locator('canvas');
    const { width } = await canvas.boundingBox();
    const hover = async () => {
      await canvas.hover({ position: { x: 0.05 * width, y: 10 } });
      await canvas.hover({ position: { x: 0.1 * width, y: 28 } });
      return page.getByRole('tooltip').textContent();
    };
    assert.match(await hover(), new RegExp(`^thirty.*${share('thirty')}.*(turbofan|maglev)`));
    await page.goBack();
    assert.match(await hover(), /^sixty/);
    const colorAt = (x) => canvas.evaluate((element, at) => [...element.getContext('2d').getImageData(at, 21, 1, 1).data].join(), x * width);
    const colored = await colorAt(0.4);
    await press(page, '/');
    await page.keyboard.type('^(ten|thirty)$');
    assert.match(await page.locator('.matches').textContent(), new RegExp(`Matches: .*, ${percent(top.row('ten').total + top.row('thirty').total, top.total)}`));
    assert.notEqual(await colorAt(0.4), colored);
    await press(page, 'Escape', 'i', 'n', 'ArrowDown');
    assert.match(await status(page), /^(_start|__libc|main)/);
  }),
);

testInBrowser('a leak, collections, calls, allocations and lifetimes show as in their reports', () => {
  const server = record([node, '--expose-gc', program('leaky_server.cjs'), 'leak'], { flags: ['--allocs=4k', '--calls=audit,handle'] });
  return inBrowser(pageOf(server), async (page) => {
    assert.match(await page.getByRole('region', { name: 'Worth a look' }).getByRole('listitem').first().textContent(), /Audit from audit keeps growing/);
    assertShows(await card(page, 'Calls'), server.json('calls').calls);
    await page.locator('.track', { hasText: 'Live heap' }).locator('canvas').hover();
    assert.match(await page.getByRole('tooltip').textContent(), /Live heap: [\d.]+ MB/);

    await press(page, '3', 'm');
    const handle = server.json('calls').rows.find(({ name }) => name === 'handle');
    const traced = (await rowsOf(page, 'Functions')).find((cells) => cells[3] === 'handle');
    [handle.self_ns, handle.total_ns, 6000].forEach((value, i) => assertShows(traced[i], value));
    await press(page, '2', 'ArrowDown', 'ArrowDown');
    assertShows((await status(page)).replace('audit: ', ''), handle.callees[0].total_ns, handle.callees[0].total_ns / 100);

    await press(page, 'm', 'i', 'ArrowDown');
    const types = server.json('lifetimes', '--by', 'type').rows;
    assertShows((await status(page)).replace(`${types[0].type}: `, ''), types[0].bytes);
    await press(page, '5');
    for (const row of types.filter(({ type }) => type === 'Audit' || type === 'Answer')) {
      const cells = (await rowsOf(page, 'Types')).find((each) => each[6] === row.type);
      [row.bytes, row.count, row.samples, row.alive].forEach((value, i) => assertShows(cells[i], value, 1));
      if (row.p50_ns === null) assert.equal(cells[4], 'alive');
      else assertShows(cells[4], row.p50_ns, row.p50_ns / 25);
    }
    await region(page, 'Types').getByRole('cell', { name: 'Answer', exact: true }).click();
    const bars = await page.getByRole('region', { name: 'Age at death' }).locator('rect title').allTextContents();
    assertNear(bars.reduce((sum, text) => sum + parseInt(text.replaceAll(',', '')), 0), types.find(({ type }) => type === 'Answer').count, bars.length);
    assert.equal(await page.getByRole('region', { name: 'Survival' }).locator('path').count(), 6);
  });
});

testInBrowser('the flame graph of calls has only paths that ran, and says which widths are estimates', () => {
  const script = fileWith(`
    function spin(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }
    function each(visit) { visit(); }
    function parse() { spin(600); }
    function check() { spin(200); }
    function reading() { each(parse); }
    function checking() { each(check); }
    reading();
    checking();`, 'shared.cjs');
  return inBrowser(pageOf(record([node, script], { flags: ['--calls'] })), async (page) => {
    const after = (...keys) => press(page, ...keys).then(() => status(page));
    assert.match(await after('2', 'm', 'ArrowDown'), /^reading: \d/);
    assert.match(await after('ArrowDown'), /^each: \d/);
    assert.match(await after('ArrowDown'), /^parse: about \d/);
    assert.match(await after('ArrowRight'), /^check: about \d/);
    assert.match(await after('ArrowUp', 'ArrowUp'), /^checking: \d/);
    assert.match(await page.locator('.flame .legend').textContent(), /interpreter|baseline|maglev|turbofan/);
    assert.match(await after('i', 'ArrowDown', 'ArrowDown'), /^parse: \d/);
    assert.match(await after('ArrowDown', 'ArrowDown'), /^reading: about \d/);
    assert.match(await after('ArrowRight'), /^checking: about \d/);
  });
});

testInBrowser('threads that do next to nothing have tracks on request', () => {
  const script = `for (const rounds of [2000, 4000, 8000, 16000]) require('crypto').pbkdf2('a', 'b', rounds, 64, 'sha512', () => {});
    require(${JSON.stringify(program('burn.cjs'))}).burn(2000, Math.random);`;
  return inBrowser(pageOf(record([node, '-e', script])), async (page) => {
    const tracks = page.locator('.track:visible');
    const button = page.getByRole('button', { name: /quiet thread/ });
    const quiet = parseInt(await button.textContent());
    const busy = await tracks.allTextContents();
    assert.deepEqual(busy.slice(0, 2), ['Resident size', 'main']);
    await button.click();
    assert.equal(await tracks.count(), busy.length + quiet);
  });
});

testInBrowser('exact lifetimes show as in their report', () => {
  const recording = new Recording(path.join(root, 'tests/fixtures/version-1-heap.jitscope'));
  return inBrowser(pageOf(recording), async (page) => {
    await page.getByRole('button', { name: 'Lifetimes' }).click();
    const [row] = recording.json('lifetimes', '--by', 'type').rows;
    const [cells] = await rowsOf(page, 'Types');
    [row.bytes, row.count, row.alive].forEach((value, i) => assertShows(cells[i], value));
    assert.equal(cells[3], row.p50_allocations === null ? 'alive' : row.p50_allocations.toLocaleString('en'));
    assert.match(await page.locator('aside').textContent(), /Lifetimes are exact/);
  });
});

testInBrowser('names stay text, and a loss is said first', async () => {
  const names = ['</script><script>alert(1)</script>', '<img src=x onerror=alert(2)>', '<!--'];
  await inBrowser(pageOf(new Recording(fileWith(`${names.map((name, i) => `main;${name} ${9 - i}\n`).join('')}no count\n`))), async (page) => {
    assert.deepEqual((await rowsOf(page, 'Hottest functions')).map((cells) => cells[2]), names);
    assert.match(await page.locator('main .page > :first-child').textContent(), /skipped 1 line/);
    await press(page, '2', 'ArrowDown', 'ArrowDown');
    assert.equal(await status(page), `${names[0]}: 9, 37.5% `);
  });
  await inBrowser(pageOf(record([node, program('names.mjs')])), async (page) => {
    const shown = (await rowsOf(page, 'Functions')).map((cells) => cells[3]);
    for (const name of ['</script>', 'new\\nline', '\\u001b[31mred', '日本😀']) assert.ok(shown.includes(name), name);
  }, { hash: '#view=functions' });
});

testInBrowser('every view of every kind of file draws, whatever the link says', async () => {
  const heapsnapshot = path.join(scratch(), 'snapshot');
  succeed([node, '-e', 'v8.writeHeapSnapshot(process.argv[1])', heapsnapshot]);
  const files = [record([node, program('family.cjs')], { flags: ['--wall'] }), record([host('example/tiny_jit'), program('small.tiny')], { flags: ['--calls'] }), record(['sh', '-c', 'exit 0'], { status: 125 }), new Recording(heapsnapshot)];
  for (const recording of files) {
    for (const hash of ['', '#from=9e15&to=1e16&threads=99.x&zoom=7.7.q&row=-3&sort=none&search=(&measure=nope&view=flame&closeUp=true&theme=dark']) {
      await inBrowser(pageOf(recording), async (page) => {
        await press(page, '?', 'Escape');
        for (const tab of await page.locator('nav button').all()) {
          await tab.click();
          await press(page, 'ArrowDown', 'm', 'i');
          assertAtLeast((await page.locator('main').textContent()).length, 10);
        }
      }, { ...(recording !== files[0] && inOne), hash });
    }
  }
});

testInBrowser('--no-source leaves the source out', () =>
  inBrowser(pageOf(split, '--no-source'), async (page) => assert.deepEqual([...new Set((await rowsOf(page, 'Hot lines')).map((cells) => cells[3]))], ['']), { ...inOne, hash: '#view=functions' }),
);

test('the page gets a name of its own, spares a stranger of that name, and opens where there is a browser', async () => {
  const cwd = scratch();
  const browser = fileWith('#!/bin/sh\necho "$1" > opened\n');
  fs.chmodSync(browser, 0o755);
  assert.match(succeed([binary, 'view', split.file], { cwd, env: { BROWSER: '', DISPLAY: '', WAYLAND_DISPLAY: '' } }).stderr, /wrote test\.html .*\n.*open it in a browser/);
  succeed([binary, 'view', split.file], { cwd, env: { BROWSER: browser } });
  await eventually(() => fs.existsSync(path.join(cwd, 'opened')) && fs.readFileSync(path.join(cwd, 'opened'), 'utf8') === `${cwd}/test.html\n`);

  fs.writeFileSync(path.join(cwd, 'test.html'), 'mine');
  assert.match(run([binary, 'view', split.file], { cwd }).stderr, /test\.html exists/);
  assert.equal(fs.readFileSync(path.join(cwd, 'test.html'), 'utf8'), 'mine');
});
