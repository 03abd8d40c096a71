// Debian's Chromium, for the viewer and for the consumers of exports that are pages.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { onPath, testWith } from './harness.mjs';

const executablePath = process.env.JITSCOPE_CHROMIUM ?? onPath('chromium');
const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic', '--enable-unsafe-swiftshader', '--use-angle=swiftshader'];

let browser;
after(async () => (await browser)?.close());

export const testInBrowser = (name, body) => testWith(executablePath, 'Chromium', name, body);

/** Gives `use` a page that shows the file. It must log no error, and ask for nothing but files. */
export async function inBrowser(file, use, { hash = '', ...options } = {}) {
  browser ??= chromium.launch({ executablePath, args });
  const context = await (await browser).newContext({ viewport: { width: 1400, height: 900 }, offline: true, ...options });
  const faults = [];
  const requests = [];
  try {
    const page = await context.newPage();
    page.setDefaultTimeout(90_000);
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(file) + hash);
    await use(page, requests);
  } finally {
    await context.close();
    assert.deepEqual(faults, []);
  }
  assert.deepEqual(requests.filter((url) => !/^(file|blob|data):/.test(url)), []);
}
