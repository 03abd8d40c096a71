// The resident size of every recording, and native blocks on the page.
import assert from 'node:assert/strict';
import test from 'node:test';
import { inBrowser, testInBrowser } from './browser.mjs';
import { assertAtLeast, assertNear, eventually, host, node, program, record, recordServer } from './harness.mjs';
import { pageOf } from './page.mjs';

test('a plain recording follows the resident size that the program itself reads', async (context) => {
  const script = 'console.log(process.pid); process.stdin.on("data", () => { globalThis.kept = Buffer.alloc(2e8, 1); console.log(process.memoryUsage.rss()); })';
  const server = await recordServer(context, { command: [node, '-e', script] });
  server.recorder.stdin.write('\n');
  const own = Number(await server.nextLine());
  const readings = () => server.json('info').processes[0]?.resident ?? [];
  await eventually(() => readings().at(-1)?.bytes > own - 1e7);
  assert.equal(await server.finish(), 0);
  assertNear(Math.max(...readings().map(({ bytes }) => bytes)), own, 1e7);
  assert.ok(readings()[0].bytes < own - 1.5e8);
  assert.match(server.text('info'), /resident size up to 2\d\d(\.\d)? MB/);
});

testInBrowser('the timeline has the resident size of each process', () => {
  const recording = record([node, '-e', 'child_process.execFileSync(process.execPath, ["-e", "globalThis.kept = Buffer.alloc(3e8, 1); setTimeout(() => {}, 1500)"])']);
  return inBrowser(pageOf(recording), async (page) => {
    const tracks = page.locator('.track', { hasText: 'Resident size' }).locator('canvas');
    await tracks.nth(1).waitFor();
    assert.equal(await tracks.count(), 2);
    const { duration_ns: length, processes: [, { resident }] } = recording.json('info');
    const peak = resident.find(({ bytes }) => bytes > 3e8);
    const { width } = await tracks.nth(1).boundingBox();
    await tracks.nth(1).hover({ position: { x: (width * peak.time_ns) / length + 3, y: 9 } });
    assertAtLeast(Number(/Resident size: ([\d.]+) MB/.exec(await page.locator('body').textContent())[1]), 300);
  });
});

testInBrowser('the page shows native blocks beside the objects, with their leak and their lifetimes', () => {
  const recording = record([node, program('native_memory/blocks.cjs'), host('libmalloc_addon.so')], { flags: ['--allocs=32k', '--native-allocs=32k'] });
  return inBrowser(pageOf(recording), async (page) => {
    for (const [name, flags] of [['From malloc', ['--native']], ['Allocated', []]]) {
      const [number, unit] = (await page.getByRole('group', { name, exact: true }).locator('b').textContent()).replace('about ', '').split(' ');
      assertNear((number * { kB: 1e3, MB: 1e6 }[unit]) / recording.json('allocs', ...flags).bytes, 1, 0.05, name);
    }
    const firstRow = (name) => page.getByRole('region', { name, exact: true }).locator('tbody tr').first().textContent();
    assert.match(await firstRow('Growing native memory'), /lose_block.*lose/);
    assert.match(await firstRow('Who calls malloc'), /borrow/);
    await page.getByRole('button', { name: 'Native lifetimes' }).click();
    assert.match(await firstRow('Types'), /borrow_block/);
    await page.getByRole('button', { name: 'Lifetimes', exact: true }).click();
    await page.getByText('A life ends at the collection').waitFor();
    assert.doesNotMatch(await page.locator('main').textContent(), /borrow_block/);
  });
});
