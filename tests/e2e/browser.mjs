// Debian's Chromium and Firefox, for the viewer and for the consumers of exports that are pages.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium, firefox } from 'playwright-core';
import { onPath, testsAll, testWith } from './harness.mjs';

const paths = {
  Chromium: process.env.JITSCOPE_CHROMIUM ?? onPath('chromium'),
  Firefox: process.env.JITSCOPE_FIREFOX ?? onPath('firefox-esr') ?? onPath('firefox'),
};
const launchers = {
  Chromium: () => chromium.launch({ executablePath: paths.Chromium, args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic', '--enable-unsafe-swiftshader', '--use-angle=swiftshader'] }),
  // This channel drives a stock Firefox, over WebDriver BiDi.
  Firefox: () => firefox.launch({ executablePath: paths.Firefox, channel: 'moz-firefox', args: ['--offline'] }),
};

const launched = {};
after(() => Promise.all(Object.values(launched).map(async (browser) => (await browser).close())));

export const testInBrowser = (name, body) => testWith(paths.Chromium && paths.Firefox, 'Chromium or Firefox', name, body);

/** An option for checks that no browser could change, such as sums. Only scripts/test-all repeats them in Firefox. */
export const inOne = testsAll ? {} : { browsers: ['Chromium'] };

async function show(name, address, use, options) {
  const browser = await (launched[name] ??= launchers[name]());
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, offline: true, ...options });
  const faults = [];
  const requests = [];
  try {
    const page = await context.newPage();
    page.setDefaultTimeout(Number(process.env.JITSCOPE_PAGE_TIMEOUT_MS ?? 90_000));
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => request.url() !== address.split('#')[0] && requests.push(request.url()));
    await page.goto(address);
    await use(page, requests);
  } finally {
    await context.close();
    assert.deepEqual(faults, []);
  }
  assert.deepEqual(requests.filter((url) => !/^(file|blob|data):/.test(url)), []);
}

/** In each browser in turn, gives `use` a page that shows the file, and its other requests. It must log no error, and ask for nothing but files. */
export async function inBrowser(file, use, { hash = '', browsers = Object.keys(paths), ...options } = {}) {
  for (const name of browsers) {
    await show(name, pathToFileURL(file) + hash, use, options).catch((error) => {
      error.message = `In ${name}: ${error.message}`;
      throw error;
    });
  }
}
