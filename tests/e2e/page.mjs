// Makes the viewer's page, and reads what it shows.
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { assertNear, scratch } from './harness.mjs';

export function pageOf(recording, ...flags) {
  const file = path.join(scratch(), 'page.html');
  recording.text('view', '-o', file, '--no-open', ...flags);
  return file;
}

/** The heaps in a page's data, with rows in place of columns. */
export function heapsIn(file) {
  const bytes = zlib.gunzipSync(Buffer.from(/id="data">([^<]*)/.exec(fs.readFileSync(file, 'utf8'))[1], 'base64'));
  const { heap } = JSON.parse(bytes.subarray(bytes.readDoubleLE(bytes.length - 8), -8));
  const rows = (table) => table.type.map((_, i) => Object.fromEntries(Object.entries(table).map(([key, values]) => [key, ['edge', 'type', 'name'].includes(key) ? heap.texts[values[i]] : values[i]])));
  return { ...heap, snapshots: heap.snapshots.map((each, i) => ({ ...each, types: rows(each.types), tree: rows(each.tree), paths: rows(heap.paths[i]) })) };
}

export const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
const UNITS = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9, B: 1, kB: 1e3, MB: 1e6, GB: 1e9 };

/** Checks the amount at the start of a text, to the digits that it has. */
export function assertShows(text, expected, slack = 0) {
  const [, sign, digits, fraction = '', unit] = /^(?:about |≈)?([+-]?)([\d,]+)(?:\.(\d+))?(?: (\w+|µs)\b(?<!\d))?/.exec(text);
  const scale = UNITS[unit] ?? 1;
  assertNear(Number(`${sign}${digits.replaceAll(',', '')}.${fraction}`) * scale, expected, 0.501 * scale * 10 ** -fraction.length + slack, text);
}

export const region = (page, name) => page.getByRole('region', { name, exact: true });

/** The cells of each row of a region's table. */
export async function rowsOf(page, name) {
  await region(page, name).waitFor();
  return region(page, name).evaluate((element) => [...element.querySelectorAll('tbody tr')].map((row) => [...row.cells].map((cell) => cell.textContent)));
}

/** The same, with each row as an object by the titles of the columns. */
export async function namedRowsOf(page, name) {
  const rows = await rowsOf(page, name);
  const titles = await region(page, name).locator('th').allTextContents();
  return rows.map((cells) => Object.fromEntries(cells.map((cell, i) => [titles[i], cell])));
}

export const card = (page, name) => page.getByRole('group', { name, exact: true }).locator('b').textContent();
export const status = (page) => page.getByRole('status').textContent();
export const hashOf = async (page) => Object.fromEntries(new URLSearchParams(await page.evaluate('location.hash.slice(1)')));

export async function press(page, ...keys) {
  await page.locator('nav').waitFor();
  for (const key of keys) await page.keyboard.press(key);
}
