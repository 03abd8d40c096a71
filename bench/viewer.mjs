// Measures the page of a million samples beside speedscope, and the reading of a large jitdump.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { readCommandLine } from './command_line.mjs';
import { interleave, locate, printMachine, scratchFolder, summarize, timed } from './measure.mjs';
import { jitscope, root, samplesIn, workload } from './product.mjs';

/** @type {Record<string, () => void | Promise<void>>} */
const suites = { page, jitdump };
const { counts: { rounds }, paths, suites: chosen } = readCommandLine('bench-viewer', { counts: { rounds: 5 }, paths: { file: '' }, suites: Object.keys(suites) });
const scratch = scratchFolder();
const SAMPLES = 1e6;
const SHOWN = 'new Promise((done) => { const look = () => (document.querySelector("main > *") ? done() : setTimeout(look)); look(); })';

/** @param {...string} words */
const run = (...words) => execFileSync(jitscope, words, { encoding: 'utf8', maxBuffer: 1 << 30, stdio: ['ignore', 'pipe', 'ignore'] });

/** Runs of the TypeScript compiler, whose stacks are deep and varied. */
function recordMillion() {
  const file = path.join(scratch, 'tsc.jitscope');
  /** @param {number} runs */
  const record = (runs) => {
    run('record', '-o', file, '--hz', '10000', '--', 'sh', '-c', `for i in $(seq ${runs}); do "$@"; done`, 'sh', process.execPath, workload('tsc.cjs'));
    return samplesIn(file);
  };
  record(Math.ceil((1.1 * SAMPLES) / record(1)));
  return file;
}

/** @typedef {import('playwright-core').Page} Page */

/** @param {Page} page */
const painted = (page) => page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))');

/**
 * Milliseconds until what `act` has changed is painted.
 * @param {Page} page
 * @param {() => Promise<unknown>} act
 */
async function timeOf(page, act) {
  const start = performance.now();
  await act();
  await painted(page);
  return performance.now() - start;
}

async function page() {
  const file = path.resolve(paths.file || recordMillion());
  const [html, exported] = ['page.html', 'page.cpuprofile'].map((name) => path.join(scratch, name));
  const { wall } = timed([jitscope, 'view', file, '-o', html, '--no-open'], scratch);
  // The smallest of the formats that speedscope reads, since it shares stacks.
  run('export', file, '--format', 'cpuprofile', '-o', exported);
  console.log(`\n${samplesIn(file).toLocaleString('en')} samples; view took ${wall.toFixed(1)} s and wrote ${(fs.statSync(html).size / 1e6).toFixed(1)} MB; ${rounds} rounds`);

  const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic', '--enable-unsafe-swiftshader'];
  const browser = await chromium.launch({ executablePath: locate('chromium'), args });
  /** @type {Record<string, number[]>} */
  const times = {};
  let crashes = 0;
  /** @type {(name: string, tab: Page, act: () => Promise<unknown>) => Promise<unknown>} */
  const measure = async (name, tab, act) => {
    const time = await timeOf(tab, act);
    return (times[name] ??= []).push(time);
  };
  /** @type {(tab: Page, hash: string) => Promise<unknown>} */
  const open = (tab, hash) => tab.goto(pathToFileURL(html) + hash).then(() => tab.evaluate(SHOWN));
  /** @type {((tab: Page) => Promise<unknown>)[]} */
  const trials = [
    async (tab) => {
      await measure('the overview', tab, () => open(tab, ''));
      (times['its first picture, with the timeline'] ??= []).push(await tab.evaluate('performance.getEntriesByName("first-contentful-paint")[0].startTime'));
    },
    (tab) => measure('the overview again', tab, () => open(tab, '')),
    async (tab) => {
      await measure('the flame graph', tab, () => open(tab, '#view=flame'));
      const { x, y } = (await tab.locator('.flames').boundingBox()) ?? { x: 0, y: 0 };
      await measure('zoom in', tab, () => tab.mouse.click(x + 20, y + 12 * 19 + 9));
      await measure('zoom out', tab, () => tab.keyboard.press('Escape'));
      await measure('invert', tab, () => tab.keyboard.press('i'));
      await tab.mouse.move(400, 50);
      await tab.mouse.down();
      await tab.mouse.move(1000, 50);
      await measure('pick a range', tab, () => tab.mouse.up());
    },
    async (tab) => {
      await tab.goto(String(pathToFileURL(path.join(root, 'node_modules/speedscope/dist/release/index.html'))));
      const load = () => tab.setInputFiles('input[type=file]', exported).then(() => tab.waitForFunction('document.title !== "speedscope"'));
      await measure('speedscope, on the cpuprofile export', tab, load).catch((error) => {
        if (!/crashed/.test(error.message)) throw error;
        crashes++;
      });
    },
  ];
  for (let round = 0; round < rounds; round++) {
    for (let i = 0; i < trials.length; i++) {
      const tab = await browser.newPage({ viewport: { width: 1400, height: 900 } });
      tab.setDefaultTimeout(300_000);
      await trials[(i + round) % trials.length](tab);
      await tab.close();
    }
  }
  await browser.close();
  console.log('\n| | milliseconds |\n|---|---|');
  for (const [name, own] of Object.entries(times)) console.log(`| ${name} | ${summarize(own, 0)} |`);
  if (crashes > 0) console.log(`speedscope's tab crashed in ${crashes} of ${rounds} rounds`);
}

function jitdump() {
  const RECORDS = 200_000;
  const [map, dump] = ['code.map', 'code.dump'].map((name) => path.join(scratch, name));
  const line = (/** @type {number} */ i) => `${(0x7f0000000000 + i * 256).toString(16)} ${(64 + (i % 190)).toString(16)} JS:*function${(i * 7919) % RECORDS} /srv/app/module${i % 900}.js:${i % 700}\n`;
  fs.writeFileSync(map, Array.from({ length: RECORDS }, (_, i) => line(i)).join(''));
  run('export', map, '--format', 'jitdump', '-o', dump);
  const report = [jitscope, 'jit', dump];
  const runs = interleave({ '`jit`': report, '`jit` again': report, '`jit`, on the same as a perf map': [jitscope, 'jit', map] }, rounds, scratch);
  console.log(`\nA jitdump of ${RECORDS.toLocaleString('en')} records, each with another name, ${rounds} rounds\n\n| | seconds |\n|---|---|`);
  for (const [name, own] of Object.entries(runs)) console.log(`| ${name} | ${summarize(own.map(({ wall }) => wall), 2)} |`);
}

printMachine();
for (const name of chosen) await suites[name]();
